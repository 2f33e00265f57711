"""How files become a table."""

import re
from dataclasses import MISSING, dataclass

from mcf.errors import InputError
from mcf.fields import Settings, setting

REPLICATES = ("first", "last", "mean")
SUMMARIES = ("presence", "count", "last")


@dataclass(frozen=True)
class ReadOptions(Settings):
    """Overrides for the reader's guesses. None means "guess"."""

    title = "reading (each is guessed unless given)"

    sheet: str | None = setting(None, "a workbook's sheet, or a zip's member", "NAME")
    encoding: str | None = setting(None, "such as utf-8, gbk or cp1252", "NAME")
    separator: str | None = setting(None, "\\t is a tab, and a space is any run of spaces", "CHARACTER")
    decimal: str | None = setting(None, "the decimal mark", "MARK", choices=(".", ","))
    header_row: int | None = setting(None, "counted from 1; 0 for no header", low=0)
    header_depth: int | None = setting(None, "how many rows the header takes, with any units", low=0)
    last_row: int | None = setting(None, "the table's last row; 0 for the end of the file", low=0)
    samples_in_columns: bool | None = setting(None, "each column is a patient")
    sample_columns: str | None = setting(
        None, "which columns are patients: S1..S20, or a pattern such as Area*", "TEXT"
    )
    names_column: str | None = setting(None, "with patients in columns, the one that names the features", "COLUMN")
    samples_sheet: str | None = setting(None, "the sheet about the samples, to join; '' for none", "NAME")
    names_sheet: str | None = setting(None, "the sheet with display names; '' for none", "NAME")
    long_sample: str | None = setting(None, "in a long table, the column that names the sample", "COLUMN")
    long_test: str | None = setting(None, "the one that names the test; '' keeps the rows as they are", "COLUMN")
    long_value: str | None = setting(None, "the one with the results", "COLUMN")
    replicates: str | None = setting(None, "which of a sample's results for one test", choices=REPLICATES)
    day_first: bool | None = setting(None, "01/02/2024 is the first of February")
    gaps: tuple[str, ...] = setting((), "another spelling of a gap, such as 999", "TEXT")
    text_columns: tuple[str, ...] = setting((), "keep these columns as written", "COLUMN")
    guess_gaps: bool = setting(True, "read evident codes, such as -99, as gaps")
    read_as: str | None = setting(None, "an export's format, such as geo or maxquant; plain for none", "FORMAT")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.separator == "\\t":
            object.__setattr__(self, "separator", "\t")
        if self.separator is not None and not re.fullmatch(r"[\t !#-~]", self.separator):
            raise InputError(f"{self.separator!r} cannot be the separator. Give one character, such as ;")


@dataclass(frozen=True)
class JoinOptions(Settings):
    title = "further files (give the others once for all, or once for each)"

    join: tuple[str, ...] = setting((), "add this file's columns, matching rows by ID", "FILE")
    join_sheet: tuple[str, ...] = setting((), "its sheet", "NAME")
    on: tuple[str, ...] = setting((), "the ID column", "COLUMN", unset="'?', the one that the files share")
    join_on: tuple[str, ...] = setting((), "the joined file's ID column, if its name differs", "COLUMN")


@dataclass(frozen=True)
class LogOptions(Settings):
    title = "the logs (their columns are guessed; give one for all logs, or one for each)"

    log_patient: tuple[str, ...] = setting((), "the ID column, if it is not --patient", "COLUMN")
    time: tuple[str, ...] = setting((), "dates, or numeric offsets", "COLUMN")
    code: tuple[str, ...] = setting((), "what happened; '' for visits with a column for each test", "COLUMN")
    value: tuple[str, ...] = setting((), "the measured value; '' for none", "COLUMN")
    unit: tuple[str, ...] = setting((), "each value's unit; '' for none", "COLUMN")
    test: tuple[str, ...] = setting((), "for visits, the tests to use", "COLUMN", unset="all")
    patients: str | None = setting(None, "a row for each patient", "FILE", unset="their columns are in the first log")


@dataclass(frozen=True)
class EventSettings(Settings):
    """Columns of the patients table, and durations.

    An event counts if `cutoff - gap - look_back <= time <= cutoff - gap`.
    """

    title = "the patients and their window (in days for dates, else in the times' own unit)"

    patient: str = setting(MISSING, "the ID column of every file", "COLUMN", unset="guessed")
    outcome: str = setting(MISSING, "what to predict", "COLUMN")
    cutoff: str | None = setting(None, "each patient's cut-off time, such as the date of diagnosis", "COLUMN")
    after_entry: float | None = setting(None, "the cut-off of patients who have none of their own", "TIME", low=0)
    entry: str | None = setting(None, "when observation began", "COLUMN", unset="time 0, or the first dated event")
    end: str | None = setting(None, "when it ended; patients gone before their cut-off are left out", "COLUMN")
    follow_up: bool = setting(False, "add the time from the cut-off to the end, for a time to an event")
    look_back: float | None = setting(None, "how far back events count", "TIME", unset="no limit", low=0)
    gap: float = setting(0.0, "ignore this long before the cut-off", "TIME", low=0)
    summary: str = setting("presence", "for each code", choices=SUMMARIES)
    carry: tuple[str, ...] = setting((), "copy these columns to the table", "COLUMN")
    # The reading option of this name sets it, for a test's values.
    guess_gaps: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.cutoff is None and self.after_entry is None:
            raise InputError("There is no cut-off. Choose a cut-off column, a fixed time after entry, or both.")
        if self.follow_up and not self.end:
            raise InputError("A follow-up time needs an end: the column with the time of the event or the last visit.")
        if self.follow_up and (self.end == self.cutoff or (self.cutoff and self.after_entry is not None)):
            raise InputError(
                "Follow-up must start by one rule for all patients, and before its end. "
                "Choose either a cut-off column, such as the date of surgery, or a fixed time after entry."
            )
        if self.patient == self.outcome:
            raise InputError("The patient and the outcome are the same column. Choose another for one of them.")

    @property
    def columns(self) -> list[str]:
        named = (self.patient, self.outcome, self.cutoff, self.entry, self.end, *self.carry)
        return list(dict.fromkeys(name for name in named if name is not None))
