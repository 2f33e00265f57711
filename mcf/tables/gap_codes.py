"""Numbers that stand for a gap, such as -99, and gaps that remember what was written."""

import json
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from mcf.arrays import Flags, Floats, column_slices

_NINES = [10**digits - less for digits in range(2, 10) for less in (1, 2, 3)]
_RUNS = [digit * (10**digits // 9) for digits in range(2, 7) for digit in (6, 7, 8)]
_LONG = [*_NINES, *_RUNS, 9.9, 9.99, 99.9, 99.99, 999.9, 999.99, 9999.9, 9999.99]
CODES: Floats = np.array([*_LONG, *np.negative(_LONG), 8, 9, -1, -7, -8, -9])
# These are evident even where one cell has them.
_UNMISTAKABLE = np.array([-9, -99, -99.9, *(sign * code for sign in (1, -1) for code in _NINES[3::3]), 999.9, -999.9])
_ATTRIBUTE = "mcf.set_aside"
_QUIET_NAN = np.uint64(0x7FF8 << 48)


def is_evident(values: Floats, low: float, high: float) -> Flags:
    """Which values can only be gap codes, for a measurement that runs from `low` to `high`."""
    is_apart = np.where(values < 0, (low >= 0) | (values < low - 3 * (high - low)), values > 3 * max(high, -low))
    return np.isin(values, _UNMISTAKABLE) & is_apart


def evident_codes(values: Floats) -> list[float]:
    """The usual codes that stand apart from a column's other values, at either end."""
    distinct, counts = np.unique(values[np.isfinite(values)], return_counts=True)
    is_usual = np.isin(distinct, CODES)
    if is_usual.all():
        return []
    plain = np.flatnonzero(~is_usual)
    # A code-like value that the others run up to, as 8 and 9 on a scale, is one of them.
    first, last = plain[0], plain[-1]
    step = (distinct[last] - distinct[first]) / max(last - first, 1)
    while last + 1 < len(distinct) and distinct[last + 1] - distinct[last] <= 3 * step:
        last += 1
    while first > 0 and distinct[first] < 0 and distinct[first] - distinct[first - 1] <= 3 * step:
        first -= 1
    others = distinct[first : last + 1]
    is_code = is_evident(distinct, others[0], others[-1]) | _repeats_apart(distinct, counts, others)
    # A column of 1 and 99 alone has two classes.
    return distinct[is_code].tolist() if len(others) > 1 else []


def _repeats_apart(distinct: Floats, counts: np.ndarray, others: Floats) -> Flags:
    """A measurement seldom hits one far value again and again, though a count may."""
    low, high = others[0], others[-1]
    is_negative = (distinct < 0) & (low >= 0) & ((distinct < -1) | (len(others) >= 10))
    is_far = (distinct - high > high - low) | (low - distinct > 2 * (high - low))
    return (counts >= np.where((distinct > 0) & (distinct < 10), 3, 2)) & (is_negative | is_far)


def coded_columns(table: pd.DataFrame) -> Iterator[tuple[str, list[float]]]:
    """Each column of numbers that has evident codes. A look at the extremes clears nearly all."""
    dtypes = table.dtypes
    for dtype in {dtype for dtype in set(dtypes) if isinstance(dtype, np.dtype) and dtype.kind in "iuf"}:
        positions = np.flatnonzero(dtypes == dtype)
        for part in column_slices((len(table), len(positions))) if len(table) else ():
            block = table.iloc[:, positions[part]].to_numpy()
            ends = np.stack([np.fmin.reduce(block), np.fmax.reduce(block)])
            for at in np.flatnonzero((np.isin(ends, CODES) | np.isinf(ends)).any(axis=0)):
                if codes := evident_codes(block[:, at].astype(float)):
                    yield table.columns[positions[part][at]], codes


def marked_gaps(places: np.ndarray) -> Floats:
    """NaNs that each hold a place in a list of words, as Stata's .a and .b do, and keep it when rows move."""
    return (_QUIET_NAN | (places + 1).astype(np.uint64)).view(np.float64)


def set_aside(table: pd.DataFrame | pd.Series) -> dict[str, list[str]]:
    """For each column, the words behind its marked gaps."""
    return json.loads(table.attrs.get(_ATTRIBUTE, "{}"))


def remember(table: pd.DataFrame, words: Mapping[str, Sequence[str]]) -> None:
    table.attrs[_ATTRIBUTE] = json.dumps(words)


def as_written(column: pd.Series) -> pd.Series:
    """The column with the words that the reader made gaps of, since a model may know them as values."""
    words = set_aside(column).get(str(column.name))
    if not words or column.dtype != np.float64:
        return column
    places = np.where(column.isna(), np.ascontiguousarray(column).view(np.uint64) & np.uint64(0xFFFFFFFF), 0)
    is_marked = (places > 0) & (places <= len(words))
    cells = column.to_numpy(object, copy=True)
    cells[is_marked] = np.array(words, object)[places[is_marked] - 1]
    return pd.Series(cells, column.index, object, column.name)
