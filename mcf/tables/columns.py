"""A finished column seen as numbers, labels or dates, by the same rules as a file's cells."""

from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mcf.arrays import Floats
from mcf.errors import InputError
from mcf.tables import dates
from mcf.tables.annotations import PAIR, with_annotations
from mcf.tables.cells import Cells, Kind, classify, gap_kinds, guess_decimal
from mcf.tables.grid import TEXT, Codes, matches, number_text, text_words
from mcf.tables.labels import blanked, label_gaps, merge_spellings, text_column
from mcf.tables.marks import with_own_marks
from mcf.tables.spellings import spelling_key
from mcf.tables.synonyms import pooled_levels
from mcf.tables.units import unit_in, unit_key
from mcf.tables.wording import listed, quoted
from mcf.tables.written import Written, units_of

LIMIT_NAMES = {-np.inf: "<LOD", np.inf: ">ULOQ"}
_GAP = pa.nulls(1, TEXT)


def as_numbers(column: pd.Series) -> pd.Series:
    """The column in float64. Dates count days from 1970. What is no number, or is in a rarer unit, is NaN."""
    if column.dtype.kind == "M":
        column = as_dates(column) - pd.Timestamp(0).as_unit("s")
    if column.dtype.kind == "m":
        column = column / pd.Timedelta(days=1)
    if column.dtype.kind in "biuf":
        return pd.Series(column.to_numpy(np.float64, na_value=np.nan), column.index, name=column.name)
    written = _annotated(column)
    written = with_own_marks(written, guess_decimal(written.cells.words.text))[0]
    values, units = _values(written.cells), units_of(written)
    if not written.is_measured:
        values[written.has(Kind.GRADE) & written.has(Kind.LOW)] = np.nan
    if len(units) > 1:
        others = set(map(unit_key, units[1:]))
        values[[unit_key(unit_in(note) or note) in others for note in written.cells.notes]] = np.nan
    return pd.Series(values[written.positions], column.index, name=column.name)


def as_quantities(column: pd.Series) -> pd.DataFrame:
    """Each cell on its own: its `value`, and its `unit` ("" if none is written)."""
    if column.dtype.kind != "O":
        return pd.DataFrame({"value": as_numbers(column), "unit": ""})
    written = _annotated(column)
    units = np.array(list(map(unit_in, written.cells.notes)), object)
    # "Negative" and 3+ are results of their own, unless the test is a measurement.
    values = np.where(written.has(Kind.GRADE), np.nan, _values(written.cells))
    return pd.DataFrame({"value": values[written.positions], "unit": units[written.positions]}, column.index)


def pair_part(column: pd.Series, part: int) -> pd.Series:
    """The first or second number of cells such as 120/80."""
    numbers = column.astype("str").str.extract(rf"(?i)^\s*{PAIR}\s*$")[part]
    return numbers.str.replace(",", ".").astype(float).rename(column.name)


def _annotated(column: pd.Series) -> Written:
    positions, cells = _cells(column)
    return Written(str(column.name), positions, with_annotations(cells, guess_decimal(cells.words.text)))


def _values(cells: Cells) -> Floats:
    return np.select([matches(cells.words.text, "true"), matches(cells.words.text, "false")], [1.0, 0.0], cells.values)


def as_labels(column: pd.Series) -> pd.Series:
    """The column as trimmed text, with NaN for gaps: 1.0 is "1", and "yes " joins a commoner "Yes"."""
    [(positions, text)] = coded_labels([column])
    return pd.Series(text_column(text, positions), column.index, name=column.name)


def as_levels(column: pd.Series) -> pd.Series:
    """Its labels as a feature has them, with M and Male as one."""
    labels = as_labels(column)
    return labels.replace(pooled_levels(labels.dropna().unique()))


def levels_spelt(column: pd.Series, spellings: Iterable[str]) -> dict[str, set[str]]:
    """The levels that each spelling stands for, whatever its case and punctuation."""
    labels, levels = as_labels(column).dropna().unique(), dict[str, set[str]]()
    usual = pooled_levels(labels)
    for label in labels:
        levels.setdefault(spelling_key(label).casefold(), set()).add(usual.get(label, label))
    return {spelling: levels.get(spelling_key(spelling).casefold(), set()) for spelling in spellings}


def coded_labels(columns: Sequence[pd.Series]) -> Iterator[tuple[Codes, pa.Array]]:
    """Each column's cells as positions in a list of labels, which may repeat. Many together are far quicker."""
    coded = list(map(distinct_texts, columns))
    words = text_words(pa.concat_arrays([text for _, text in coded])).text
    kinds, end = gap_kinds(words), 0
    for column, (positions, text) in zip(columns, coded, strict=True):
        part = slice(end, end := end + len(text))
        if column.dtype.kind not in "biuf":
            text = blanked(words[part], label_gaps(words[part], kinds[part]))
            text, _ = merge_spellings(text, np.bincount(positions, minlength=len(text)), column.name)
        yield positions, text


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
            known = {str(column).casefold(): column for column in table.columns[:5000]}
            close = [known[match] for match in get_close_matches(name.casefold(), known, cutoff=0.6)]
            hint = f"Did you mean {listed(close)}?" if close else f"Choose from {listed(table.columns, 8)}."
            raise InputError(f"{owner} has no column {quoted(name)}. {hint}")


def _cells(column: pd.Series) -> tuple[Codes, Cells]:
    positions, text = distinct_texts(column)
    words = text_words(text)
    return positions, classify(words, guess_decimal(words.text))


def distinct_texts(column: pd.Series) -> tuple[Codes, pa.Array]:
    """Each cell's position in a list of texts, which ends with the gap."""
    if isinstance(cells := column.array, pd.arrays.ArrowStringArray):
        encoded = cells.__arrow_array__().combine_chunks().dictionary_encode()
        places = encoded.indices.fill_null(len(encoded.dictionary)) if encoded.null_count else encoded.indices
        return places.to_numpy().astype(np.intp), pa.concat_arrays([encoded.dictionary, _GAP])
    positions, distinct = pd.factorize(column)
    values = pd.Index(np.asarray(distinct)) if isinstance(distinct.dtype, pd.CategoricalDtype) else distinct
    if values.dtype.kind == "f":
        text = _with_limits(values.to_numpy(np.float64))
    elif values.dtype == object:
        text = pa.array([_written(value) for value in values], TEXT)
    else:
        text = pa.array(values.astype("str").tolist(), TEXT)
    return np.where(positions < 0, len(text), positions), pa.concat_arrays([text, _GAP])


def _written(value: object) -> str:
    if isinstance(value, float):
        return LIMIT_NAMES.get(value) or str(int(value) if value.is_integer() else value)
    return str(value)


def _with_limits(numbers: Floats) -> pa.Array:
    text = number_text(numbers)
    for limit, name in LIMIT_NAMES.items():
        text = pc.if_else(numbers == limit, pa.scalar(name, TEXT), text)
    return text
