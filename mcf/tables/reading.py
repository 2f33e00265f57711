"""What goes into the reader, and what comes out."""

import re
from dataclasses import dataclass, field

import pandas as pd

from mcf.errors import InputError
from mcf.findings import Finding


@dataclass(frozen=True)
class ReadOptions:
    """Overrides for the reader's guesses. None means "guess"."""

    # A sheet of a workbook, or a member of a zip.
    sheet: str | None = None
    encoding: str | None = None
    # One character; " " stands for any run of spaces.
    separator: str | None = None
    # "." or ","; the other one then marks thousands.
    decimal: str | None = None
    # Counted from 1, as a spreadsheet shows it; 0 for a table with no header.
    header_row: int | None = None
    # How many rows the header takes, with any units or sub-headings.
    header_depth: int | None = None
    # The last row of the table, counted like the header row; 0 to read to the end.
    last_row: int | None = None
    samples_in_columns: bool | None = None
    # The sheet that holds display names; "" for none.
    names_sheet: str | None = None
    # Whether 01/02/2024 is the first of February.
    day_first: bool | None = None
    # More spellings of a gap, such as "999".
    gaps: tuple[str, ...] = ()
    # Columns to keep as text, exactly as written but for spaces around it.
    text_columns: tuple[str, ...] = ()

    # Whether evident codes, such as -99 among positive values, are gaps.
    guess_gaps: bool = True

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise InputError(f"{self.decimal!r} is not a decimal mark. Choose a point or a comma.")
        if self.separator is not None and not re.fullmatch(r"[\t !#-~]", self.separator):
            raise InputError(f"{self.separator!r} cannot be the separator. Give one character, such as ;")
        if min(self.header_row or 0, self.header_depth or 0, self.last_row or 0) < 0:
            raise InputError("A row number cannot be negative. Count rows from 1.")
        for name in ("gaps", "text_columns"):
            given = getattr(self, name)
            object.__setattr__(self, name, (given,) if isinstance(given, str) else tuple(map(str, given)))


@dataclass(frozen=True, eq=False)
class Reading:
    """A typed table, one row per sample, with the story of how it was read."""

    table: pd.DataFrame
    name: str
    description: str
    options: ReadOptions = field(default_factory=ReadOptions)
    sheets: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()
