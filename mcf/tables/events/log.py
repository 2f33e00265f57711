"""Time-stamped records, and the rules for turning them into one row per patient."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import pandas as pd

from mcf.errors import InputError
from mcf.tables.columns import require_columns
from mcf.tables.names import names_an_id


@dataclass(frozen=True, eq=False)
class EventLog:
    """One row per event (`code`, and perhaps `value`) or, with no `code`, one row per visit."""

    table: pd.DataFrame
    patient: str
    time: str
    code: str | None = None
    value: str | None = None
    # Goes before this log's codes when there are several logs.
    name: str = ""
    # For visits, the columns to use. By default, all that can change from one visit to the next.
    tests: tuple[str, ...] = ()
    # The column with each value's unit; "" for none. By default it is found by its values.
    unit: str | None = None

    def __post_init__(self) -> None:
        named = [self.patient, self.time, self.code, self.value, self.unit or None, *self.tests]
        require_columns(self.table, named, "The log")
        if self.value is not None and self.code is None:
            raise InputError("A value column needs a code column that says what was measured. Choose one.")


@dataclass(frozen=True)
class LogColumns:
    """Guesses for a form. No `code` suggests one row per visit."""

    patient: str | None
    time: str | None
    code: str | None
    value: str | None


def suggest_log_columns(table: pd.DataFrame) -> LogColumns:
    head = table.iloc[:20_000, :200]
    ids = [name for name in head if names_an_id(name) and not head[name].is_unique]
    patient = _named(ids, "patient|subject|person|pat") or next(iter([*ids, *head]), None)
    rest = [name for name in head if name != patient and not names_an_id(name)]
    dates = [name for name in rest if head[name].dtype.kind == "M"]
    numbers = [name for name in rest if head[name].dtype.kind in "iuf"]
    # A time that is known to the recorder (entered, ordered) is safer than one that may be backdated.
    time = max(dates, key=lambda name: head[name].nunique(), default=None) or (
        _named(numbers, "(entered|order).*(offset|time)")
        or _named(numbers, "offset|time|da(y|te)|minute|hour|week|时间")
    )
    numbers = [name for name in numbers if not re.search("offset|time", str(name), re.IGNORECASE) and name != time]
    texts = [name for name in rest if head[name].dtype.kind == "O"]
    code = _named(texts, "string$|name$|value$") or _named([*texts, *numbers], r"code|event|item|^test$|concept")
    if len(numbers) <= 2:
        code = code or max(texts, key=lambda name: head[name].nunique(), default=None)
    elif len(numbers) > 8:
        code = None
    values = [name for name in (*numbers, *texts) if name != code]
    return LogColumns(patient, time, code, code and _named(values, r"(value(num)?|result)$|^val$"))


def _named(names: Iterable[str], pattern: str) -> str | None:
    return next((name for name in names if re.search(pattern, str(name), re.IGNORECASE)), None)


def written_columns(roles: Mapping[str, str | None]) -> list[str]:
    """The columns to read as text: 038.9 is not the code 38.9, and the values are those of many tests."""
    return list(dict.fromkeys(name for role in ("code", "value", "unit") if (name := roles.get(role))))


def log_name(file_name: str) -> str:
    """What goes before a log's codes: `diagnosis` for diagnosis.csv.gz."""
    return re.sub(r"(\.\w{2,8})?(\.gz|\.zip)?$", "", file_name)
