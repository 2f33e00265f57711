"""New cells read under a column that is already known. No cell's value depends on another's."""

import hashlib
import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa

from mcf.arrays import Flags, Floats
from mcf.errors import InputError
from mcf.tables.annotations import with_annotations
from mcf.tables.cells import Cells, DecimalMark, Kind, classify, other_mark
from mcf.tables.column import Column, columns_of
from mcf.tables.columns import distinct_texts, pair_part, require_columns
from mcf.tables.gap_codes import as_written, is_evident
from mcf.tables.grid import TEXT, text_words
from mcf.tables.labels import label_key
from mcf.tables.marks import two_way, values_under
from mcf.tables.spellings import spelling_key
from mcf.tables.synonyms import meaning, sure_meaning
from mcf.tables.units import is_imperial, is_unit, suits_bare_numbers, unit_in, unit_key
from mcf.tables.vocabulary import says_unknown
from mcf.tables.wording import listed, quoted
from mcf.tables.written import Written, as_grades, with_answers

_DIGEST = "sha256:"


@dataclass(frozen=True, eq=False)
class KnownCells:
    """Numbers, or places among the levels. NaN where a cell is `blank`, or holds something else and is `unread`."""

    values: Floats
    blank: Flags
    # Where a remark beside a number was passed over, and the file's unit if that is not the column's.
    remarked: Flags | bool = False
    other_unit: str = ""

    @property
    def unread(self) -> Flags:
        return np.isnan(self.values) & ~self.blank


def for_a_model(column: Column) -> Column:
    """Without text from cells beyond its levels. A phrase for a gap may be about a patient, so its digest is kept."""
    is_code = _gap_numbers(column).notna()
    gaps = (gap if code else _digest(gap) for gap, code in zip(column.gaps, is_code, strict=True))
    levels = set(map(label_key, column.levels))
    spellings = (pair for pair in column.spellings if not levels or levels.intersection(map(label_key, pair)))
    return replace(column, gaps=tuple(gaps), spellings=tuple(spellings))


def _gap_numbers(column: Column) -> pd.Series:
    """NaN for each gap that is a phrase."""
    return pd.to_numeric(pd.Series(column.gaps, dtype=object), errors="coerce")


def _digest(phrase: str) -> str:
    return _DIGEST + hashlib.sha256(phrase.strip().lower().encode()).hexdigest()


def _aliases(column: Column) -> list[str]:
    return [name for name in (column.name, column.label, column.part_of) if name]


def name_keys(columns: Sequence[Column]) -> set[str]:
    """The `label_key` of every name that a file may have for one of these columns."""
    return {label_key(alias) for column in columns for alias in _aliases(column)}


def find_columns(table: pd.DataFrame, columns: Sequence[Column]) -> dict[str, str]:
    """For each column, the table's name for it: its own, its label, or either in another case."""
    names, taken = [str(name) for name in table.columns], {column.name for column in columns}
    loosely: dict[str, list[str]] = {}
    if not taken <= set(names):
        for column in (column for column in columns_of(table).values() if column.name not in taken):
            for key in {label_key(column.name), label_key(column.shown)}:
                loosely.setdefault(key, []).append(column.name)
    found = {column.name: _matches(column, names, loosely) for column in columns}
    missing = [name for name, matched in found.items() if not matched]
    if len(missing) > 1:
        raise InputError(f"The table lacks the model's columns {listed(missing, 50)}. Add them, under these names.")
    require_columns(table, missing)
    if repeated := [name for name, matched in found.items() if len(matched) > 1]:
        raise InputError(f"Several columns are named {listed(repeated)}. Keep one of each.")
    return {name: matched[0] for name, matched in found.items()}


def _matches(column: Column, names: list[str], loosely: dict[str, list[str]]) -> list[str]:
    if column.name in names:
        return [name for name in names if name == column.name]
    return next(filter(None, (loosely.get(label_key(alias)) for alias in _aliases(column))), [])


def read_cells(cells: pd.Series, column: Column, written: Column) -> KnownCells:
    """`written` is what the new table's own reader made of these cells."""
    if cells.dtype.kind in "iuf":
        # These have been read already, so 1.234 has no thousands.
        column, written = replace(column, decimal=".", marks=()), replace(written, decimal=".")
    cells = as_written(cells)
    if column.part_of and cells.dtype.kind == "O":
        cells = pair_part(cells, column.part).astype(object).fillna(cells)
    other_unit = written.unit if unit_key(written.unit) != unit_key(column.unit) and not column.levels else ""
    if cells.dtype.kind in "iuf" and not column.levels:
        values = cells.to_numpy(float, na_value=np.nan)
        read = _without_codes(_in_unit(values, written.unit, column), np.isnan(values), column)
        return replace(read, other_unit=other_unit)
    positions, text = distinct_texts(cells)
    words = _read(text, column.decimal, column.gaps)
    read = _levels(words, column, written) if column.levels else _numbers(words, column, written)
    is_remark = np.array(
        [unit_key(note) not in (unit_key(unit_in(note)), unit_key(column.unit)) for note in words.notes]
    )
    remarked = is_remark & ~np.isnan(read.values) & (not column.levels)
    return KnownCells(read.values[positions], read.blank[positions], remarked[positions], other_unit)


def _read(text: pa.Array, mark: str, gaps: Sequence[str] = ()) -> Cells:
    decimal, words = DecimalMark(mark, settled=True), text_words(text)
    if digests := {gap for gap in gaps if gap.startswith(_DIGEST)}:
        gaps = [*gaps, *(phrase for phrase in words.text.to_pylist() if _digest(phrase) in digests)]
    return with_annotations(classify(words, decimal, gaps), decimal)


def _numbers(words: Cells, column: Column, written: Column) -> KnownCells:
    """By the reader's own steps, with what training decided in place of a look at the other cells."""
    read = Written(column.name, np.arange(len(words.kinds)), replace(words, values=_by_marks(words, column, written)))
    read = as_grades(read) if column.graded else read
    read = with_answers(read) if column.low == 0 and column.high == 1 else read
    values, units = read.cells.values, np.array([unit_in(note) or written.unit for note in read.cells.notes], object)
    _require_one_unit(units, column)
    for unit in set(units) - {""}:
        values[units == unit] = _in_unit(values[units == unit], unit, column)
    codes = {label_key(label): code for code, label in (*written.spellings, *column.spellings)}
    for at, key in enumerate(map(label_key, words.words.text.to_pylist()) if codes else ()):
        if key in codes:
            values[at] = pd.to_numeric(codes[key], errors="coerce")
    return _without_codes(values, (words.kinds & Kind.ABSENT > 0) & np.isnan(values), column)


def _require_one_unit(notes: np.ndarray, column: Column) -> None:
    units = {unit_key(note): note for note in notes if is_unit(note)}
    if len(units) > 1 and not column.unit:
        raise InputError(
            f"{quoted(column.name)} is in more than one unit ({listed(units.values())}), and the training table "
            "did not state its own. Convert the column to that unit."
        )


def _by_marks(words: Cells, column: Column, written: Column) -> Floats:
    """1,975 is read as in training, or else as in its file, unless only the other reading suits the training range."""
    values = words.values.copy()
    for mark in ",.":
        if (which := two_way(words, mark)).any():
            under = dict(column.marks).get(mark, written.decimal)
            usual, other = (values_under(words, each)[which] for each in (under, other_mark(under)))
            is_unsure = "," in (mark, under, column.decimal, written.decimal)
            values[which] = np.where(is_unsure & _in_range(other, column) & ~_in_range(usual, column), other, usual)
    return values


def _in_range(values: Floats, column: Column) -> Flags:
    if column.low is None or column.high is None:
        return np.zeros(len(values), bool)
    return (values >= min(column.low / 4, 4 * column.low)) & (values <= max(column.high / 4, 4 * column.high))


def _in_unit(values: Floats, unit: str, column: Column) -> Floats:
    """NaN for numbers in another unit than the column's."""
    if not unit or unit_key(unit) == unit_key(column.unit):
        return values
    if column.unit or not suits_bare_numbers(unit, column.name):
        return np.full(len(values), np.nan)
    if is_imperial(unit) and column.low is not None and column.high is not None:
        return np.where((values >= column.low) & (values <= column.high), values, np.nan)
    return values / 100 if unit == "%" and column.high is not None and column.high <= 1 else values


def _without_codes(values: Floats, blank: Flags, column: Column) -> KnownCells:
    is_code = np.isin(values, _gap_numbers(column))
    if column.low is not None and column.high is not None:
        is_code |= is_evident(values, column.low, column.high)
    return KnownCells(np.where(is_code, np.nan, values), blank | is_code)


def _levels(words: Cells, column: Column, written: Column) -> KnownCells:
    levels, labels, trained = column.levels, dict(written.spellings), dict(column.spellings)
    codes = {label: code for code, label in written.spellings}
    amounts = _read(pa.array(levels, TEXT), column.decimal).values
    lookups = [_unique(levels), _unique(list(map(label_key, levels))), _unique(amounts.tolist())]
    lookups[1] |= {label_key(word): levels.index(level) for word, level in column.synonyms if level in levels}
    # Letter case tells Aa from AA, but ii is II unless another level could be meant.
    lookups.append(_unique([level.casefold() for level in levels]))
    spelt = {spelling_key(word): levels.index(level) for word, level in column.synonyms if level in levels}
    lookups.append(spelt | _unique(list(map(spelling_key, levels))))
    truths = _unique([meaning(label_key(level)) for level in levels] if len(levels) > 1 else ["yes"])

    def place(text: str, amount: float) -> float:
        # A file's own label outranks its code, which another file may use for something else.
        for word in filter(
            None, [labels[text], text] if text in labels else [text, trained.get(text), codes.get(text)]
        ):
            keys: tuple[Hashable, ...] = (
                word,
                label_key(word),
                amount if word == text else None,
                word.casefold(),
                spelling_key(word),
                sure_meaning(word),
            )
            for key, lookup in zip(keys, [*lookups, truths], strict=True):
                if key in lookup:
                    return lookup[key]
        return _abbreviated(labels.get(text, text), levels)

    texts = words.words.text.to_pylist()
    values = np.array([place(text, amount) for text, amount in zip(texts, words.values.tolist(), strict=True)], float)
    is_unticked = np.array([len(levels) == 1 and sure_meaning(text) == "no" for text in texts])
    return KnownCells(values, np.isnan(values) & (is_unticked | (words.kinds & (Kind.GAP | Kind.DASH) > 0)))


def _unique(keys: Sequence[Hashable]) -> dict[Hashable, int]:
    """The place of each key that only one level has."""
    kept = pd.Series(keys, dtype=object).dropna().drop_duplicates(keep=False)
    return dict(zip(kept.tolist(), kept.index.tolist(), strict=True))


def _abbreviated(text: str, levels: Sequence[str]) -> float:
    """M for Male, or Male for M. Among more than two levels, or Roman numerals, a shared start proves nothing."""
    word, keys = label_key(text), list(map(label_key, levels))
    if (
        len(keys) != 2
        or not word.isalpha()
        or says_unknown(word)
        or any(re.fullmatch("[ivx]+[abc]?", key) for key in keys)
    ):
        return np.nan
    fits = [key.startswith(word) or (len(key) == 1 and len(word) > 2 and word.startswith(key)) for key in keys]
    return fits.index(True) if sum(fits) == 1 else np.nan
