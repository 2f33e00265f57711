"""What the user asks of a table, and how its values are prepared."""

from dataclasses import MISSING, dataclass, replace
from functools import cached_property

from mcf.errors import InputError
from mcf.fields import Settings, options_of, setting

IMPUTATIONS = {"median": "Median", "half-minimum": "Half the minimum"}
NORMALISATIONS = {"total": "By its total", "quotient": "Probabilistic quotient"}


@dataclass(frozen=True)
class Question(Settings):
    """The outcome to predict, and which columns may predict it.

    With no `negative`, every other class is negative, but not unknown outcomes or quality-control samples.
    """

    title = "the question"

    outcome: str = setting(MISSING, "what to predict", "COLUMN")
    positive: tuple[str, ...] = setting((), "the class to detect, unless it is 1, yes or true", "VALUE")
    negative: tuple[str, ...] = setting((), "the class to compare with", "VALUE", unset="all others")
    time: str | None = setting(None, "time to the event or to the last follow-up, for a time to an event", "COLUMN")
    time_from: str | None = setting(None, "if the time is a date: the date on which follow-up starts", "COLUMN")
    event_time: str | None = setting(
        None, "the event's own date or time, beside the last follow-up; '' for none", "COLUMN", unset="an evident one"
    )
    horizon: float | None = setting(None, "the time that risks are for", "T", unset="from the follow-up", above=0)
    drop: tuple[str, ...] = setting((), "leave these columns out", "COLUMN")
    keep: tuple[str, ...] = setting((), "use these columns although the checks leave them out", "COLUMN")
    group: str | None = setting(None, "the patient column; '' for none", "COLUMN", unset="an evident one")
    numbers: tuple[str, ...] = setting((), "treat these columns as numbers", "COLUMN")
    categories: tuple[str, ...] = setting((), "treat these columns as categories", "COLUMN")
    only: tuple[str, ...] = setting((), "use these columns and no others", "COLUMN")
    known: tuple[str, ...] = setting((), "queried, but known at prediction time", "COLUMN")
    validate_by: str | None = setting(None, "a site or date column that sets rows aside for validation", "COLUMN")
    validate_on: tuple[str, ...] = setting((), "set aside the rows with this value in that column", "VALUE")
    validate_from: str | None = setting(None, "or those from this date (2021-06-30) or number on", "START")
    split_by: str | None = setting(None, "a site or batch column: hold out whole sites in every split", "COLUMN")
    find_qc: bool = setting(True, "recognise QC and blank samples by their type or name, and filter by them")
    max_rsd: float = setting(0.2, "highest relative SD in pooled QC samples; 0 for no filter", "SHARE", low=0)
    normalise: str | None = setting(None, "even out the samples' dilution", choices=NORMALISATIONS)
    normalise_by: str | None = setting(None, "or divide the measurements by this one, such as creatinine", "COLUMN")
    as_recorded: tuple[str, ...] = setting((), "do not normalise these columns", "COLUMN")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.normalise and self.normalise_by:
            raise InputError("Samples are normalised in one way. Give normalise or normalise_by, not both.")

    @property
    def sets_aside(self) -> bool:
        return bool(self.validate_by or self.validate_on or self.validate_from)

    @property
    def time_columns(self) -> tuple[str | None, ...]:
        return self.time, self.time_from, self.event_time

    def undivided(self) -> "Question":
        """The same question of every row."""
        return replace(self, validate_by=None, validate_on=(), validate_from=None)

    def offers(self, column: str) -> bool:
        """Whether the user lets this column be a feature."""
        dropped, only = self._sets
        return (
            column not in (*self.time_columns, self.validate_by, self.split_by, self.normalise_by)
            and column not in dropped
            and (not only or column in only)
        )

    @cached_property
    def _sets(self) -> tuple[frozenset[str], frozenset[str]]:
        return frozenset(self.drop), frozenset(self.only)

    def named_columns(self) -> list[str]:
        single = filter(None, [*self.time_columns, self.group, self.split_by, self.normalise_by])
        return [self.outcome, *single, *(column for name in COLUMN_LISTS for column in getattr(self, name))]


COLUMN_LISTS = tuple(option.name for option in options_of(Question) if option.several)


@dataclass(frozen=True)
class Preparation(Settings):
    title = "preparation, fitted inside each fold"

    log: bool = setting(False, "take logs of numbers that have no negative value")
    pareto: bool = setting(False, "Pareto scaling instead of standardising")
    impute: str = setting("median", "how to fill gaps", choices=IMPUTATIONS)
    max_missing: float = setting(1.0, "remove features with more gaps than this", "SHARE", low=0, high=1)
    shapes: bool | None = setting(
        None, "log skewed numbers, and give a curve to those that clearly need one", unset="only for a panel"
    )
