"""What is known of a column. It is learnt once, travels with its table, and is saved with a model."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from typing import Any, Literal, TypeAlias

import pandas as pd

ColumnKind: TypeAlias = Literal["number", "category", "date", "text"]
Role: TypeAlias = Literal["feature", "outcome", "time", "patient", "left out"]

_ATTRIBUTE = "mcf.columns"


@dataclass(frozen=True, slots=True)
class Column:
    """The reader fills in how the cells are written, the cohort the levels and the role, and a model the range."""

    name: str
    kind: ColumnKind = "number"
    # A longer name to show, from the file.
    label: str = ""
    # As written beside the numbers. "%" also gives the scale: 30% is 30.
    unit: str = ""
    decimal: str = "."
    # Where the column had numbers such as 1,234: their mark, and the decimal mark under which they were read.
    marks: tuple[tuple[str, str], ...] = ()
    # Whether its numbers are a few grades or codes, among which 3+ and "1 (probable)" are no numbers.
    graded: bool = False
    # Codes and words that stand for no value, beyond those that always do.
    gaps: tuple[str, ...] = ()
    # The file's codes, each with its label: two ways to write one level or number.
    spellings: tuple[tuple[str, str], ...] = ()
    # For one of the two numbers in cells such as 120/80: the file's column, and 0 or 1.
    part_of: str = ""
    part: int = 0
    # For a test from a long table: the file's column with its values.
    values_in: str = ""
    levels: tuple[str, ...] = ()
    # Other ways in which a level was written, each with that level.
    synonyms: tuple[tuple[str, str], ...] = ()
    # About the range in training, and what a value beyond an unstated limit (<LOD, >ULOQ) counts as.
    low: float | None = None
    high: float | None = None
    below: float | None = None
    above: float | None = None
    # Whether every number in training was a whole one, as in a count or a grade.
    whole: bool = False
    role: Role = "feature"
    # The code of the finding that decided the role or queries it, or "user".
    reason: str = ""

    @property
    def shown(self) -> str:
        return self.label or self.name

    @property
    def shown_with_unit(self) -> str:
        return f"{self.shown} ({self.unit})" if self.unit else self.shown


_DEFAULTS = {field.name: field.default for field in fields(Column)}


def described(table: pd.DataFrame, columns: Iterable[Column]) -> pd.DataFrame:
    """The table, carrying these descriptions. As JSON, pandas copies them for nothing and can save them."""
    table = table.copy(deep=False)
    table.attrs[_ATTRIBUTE] = json.dumps(list(map(_changed_fields, columns)))
    return table


def is_described(table: pd.DataFrame) -> bool:
    return _ATTRIBUTE in table.attrs


def descriptions(table: pd.DataFrame) -> dict[str, Column]:
    """Those that the table carries. A plain column of numbers needs none."""
    return {entry["name"]: _column(entry) for entry in json.loads(table.attrs.get(_ATTRIBUTE, "[]"))}


def columns_of(table: pd.DataFrame) -> dict[str, Column]:
    """Every column's description. Its type has the last word on the kind, since a user may have converted it."""
    known, dtypes = descriptions(table), table.dtypes.tolist()
    kinds = {dtype: _kind(dtype) for dtype in set(dtypes)}
    return {
        name: _of_kind(known.get(name), name, kinds[dtype])
        for name, dtype in zip(map(str, table.columns.tolist()), dtypes, strict=True)
    }


def _kind(dtype: Any) -> ColumnKind:
    return "date" if dtype.kind == "M" else "number" if dtype.kind in "biufm" else "category"


def _of_kind(column: Column | None, name: str, kind: ColumnKind) -> Column:
    if column is None:
        return Column(name, kind)
    return column if kind == column.kind or (kind, column.kind) == ("category", "text") else replace(column, kind=kind)


def _changed_fields(column: Column) -> dict[str, Any]:
    return {name: value for name, default in _DEFAULTS.items() if (value := getattr(column, name)) != default}


def _column(entry: dict[str, Any]) -> Column:
    return Column(**{name: _frozen(value) for name, value in entry.items()})


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value
