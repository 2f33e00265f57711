"""A finished column seen as numbers, labels or dates, by the same rules as a file's cells."""

from collections.abc import Iterable
from dataclasses import replace
from difflib import get_close_matches

import numpy as np
import pandas as pd
import pyarrow as pa

from mcf.errors import InputError
from mcf.tables import dates
from mcf.tables.cells import Cells, Kind, classify, gap_kinds, guess_decimal
from mcf.tables.grid import TEXT, Codes, matches, number_text, text_words
from mcf.tables.labels import blanked, label_gaps, merge_spellings, text_column
from mcf.tables.numbers import number_block, without_unit
from mcf.tables.wording import listed, quoted


def as_numbers(column: pd.Series) -> pd.Series:
    """The column in float64, with NaN for what is no finite number. Dates count days from 1970."""
    if column.dtype.kind == "M":
        column = as_dates(column) - pd.Timestamp(0).as_unit("s")
    if column.dtype.kind == "m":
        column = column / pd.Timedelta(days=1)
    if column.dtype.kind in "biuf":
        values = column.to_numpy(np.float64, na_value=np.nan)
        return pd.Series(np.where(np.isfinite(values), values, np.nan), column.index, name=column.name)
    positions, cells = _cells(column)
    if found := without_unit(cells):
        cells, _ = found
    truths = [matches(cells.words.text, "true"), matches(cells.words.text, "false")]
    cells = replace(cells, values=np.select(truths, [1.0, 0.0], cells.values))
    return pd.Series(number_block(positions[:, None], cells)[0], column.index, name=column.name)


def as_labels(column: pd.Series) -> pd.Series:
    """The column as trimmed text, with NaN for gaps: 1.0 is "1", and "yes " joins a commoner "Yes"."""
    positions, text = _distinct(column)
    if column.dtype.kind not in "biuf":
        text = text_words(text).text
        text = blanked(text, label_gaps(text, gap_kinds(text)))
        text, _ = merge_spellings(text, np.bincount(positions, minlength=len(text)), column.name)
    return pd.Series(text_column(text, positions), column.index, name=column.name)


def as_dates(column: pd.Series) -> pd.Series | None:
    """The column as dates without a zone, or None if it holds something else."""
    if column.dtype.kind == "M":
        return column.dt.tz_convert(None) if column.dt.tz else column
    if column.dtype.kind != "O":
        return None
    positions, cells = _cells(column)
    is_date = cells.kinds == Kind.DATE
    if is_date.sum() <= np.count_nonzero(cells.kinds & (Kind.NUMERIC | Kind.TEXT)):
        return None
    written = cells.words.text.filter(is_date)
    day_first = dates.day_comes_first(written)
    if day_first is None and dates.order_matters(written):
        raise InputError(
            f"The dates in {quoted(column.name)}, such as {quoted(written[0])}, could have the day or the month "
            "first. Write them as year-month-day."
        )
    parsed = dates.parse_dates(cells.words.text, is_date, bool(day_first))
    return pd.Series(parsed[positions], column.index, name=column.name)


def require_columns(table: pd.DataFrame, names: Iterable[str | None], owner: str = "The table") -> None:
    for name in names:
        if name is not None and name not in table:
            known = {str(own).casefold(): own for own in table.columns[:5000]}
            close = [known[own] for own in get_close_matches(name.casefold(), known, cutoff=0.6)]
            hint = f"Did you mean {listed(close)}?" if close else f"Choose from {listed(table.columns, 8)}."
            raise InputError(f"{owner} has no column {quoted(name)}. {hint}")


def _cells(column: pd.Series) -> tuple[Codes, Cells]:
    positions, text = _distinct(column)
    words = text_words(text)
    return positions, classify(words, guess_decimal(words.text))


def _distinct(column: pd.Series) -> tuple[Codes, pa.Array]:
    """Each cell's position in a list of texts, which ends with the gap."""
    positions, distinct = pd.factorize(column)
    values = pd.Index(np.asarray(distinct)) if isinstance(distinct.dtype, pd.CategoricalDtype) else distinct
    if values.dtype.kind == "f":
        text = number_text(values.to_numpy(np.float64))
    elif values.dtype == object:
        text = pa.array([_written(value) for value in values], TEXT)
    else:
        text = pa.array(values.astype("str").tolist(), TEXT)
    return np.where(positions < 0, len(text), positions), pa.concat_arrays([text, pa.nulls(1, TEXT)])


def _written(value: object) -> str:
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)
