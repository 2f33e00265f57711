"""Follow-up times: how they are read from a table, and put into words."""

import re

import numpy as np
import pandas as pd

from mcf.arrays import Floats
from mcf.errors import InputError
from mcf.tables.column import Column
from mcf.tables.columns import as_dates, as_numbers, require_columns
from mcf.tables.names import words
from mcf.tables.wording import quoted

UNITS = {
    "hours": re.compile(r"hours?|hrs?|stunden|heures|horas"),
    "days": re.compile(r"(fu)?days?|tage|jours|d[ií]as|giorni|dagen|天数?"),
    "weeks": re.compile(r"weeks?|wks?|wochen|semaines|semanas"),
    "months": re.compile(r"months?|mos|monate|mois|meses|mesi|月"),
    "years": re.compile(r"years?|yrs?|jahre|ans|años|anni"),
}


def time_unit(column: Column) -> str:
    """In the plural, or "" where neither the cells nor the name say. Between two dates, days are counted."""
    said = [*words(column.unit), *words(column.label), *words(column.name)]
    named = (unit for word in said for unit, pattern in UNITS.items() if pattern.fullmatch(word))
    return "days" if column.kind == "date" else next(named, "")


def time_text(time: float, unit: str) -> str:
    """To follow "by": "1,825 days", or with no unit "time 1,825"."""
    return length_text(time, unit) if unit else f"time {length_text(time, unit)}"


def length_text(time: float, unit: str) -> str:
    number = f"{float(f'{time:.6g}'):,.12g}"
    return f"{number} {unit.removesuffix('s') if time == 1 else unit}" if unit else number


def read_times(table: pd.DataFrame, time: str, start: str | None = None) -> Floats:
    """Each row's time, NaN where it has none. From a `start` date, and for durations, it is in days."""
    require_columns(table, [time, start or None])
    cells = table[time]
    if start:
        cells = _dates(cells) - _dates(table[start])
    if cells.dtype.kind == "m":
        return as_numbers(cells).to_numpy()
    if as_dates(cells) is not None:
        raise InputError(f"{quoted(time)} holds dates. Also give the date on which follow-up starts.")
    values = as_numbers(cells).to_numpy(float, na_value=np.nan)
    if np.isfinite(values).sum() < max(1, cells.notna().sum() / 2) or cells.dtype.kind == "b":
        raise InputError(f"{quoted(time)} cannot be the time, because it holds no numbers. Choose another column.")
    return np.where(np.isfinite(values), values, np.nan)


def _dates(cells: pd.Series) -> pd.Series:
    if (dates := as_dates(cells)) is None:
        raise InputError(
            f"{quoted(cells.name)} holds no dates. With time_from, both it and the time are columns of dates."
        )
    return dates
