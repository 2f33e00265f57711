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
from mcf.tables.cells import Cells, DecimalMark, Kind, classify
from mcf.tables.column import Column, columns_of
from mcf.tables.columns import distinct_texts, pair_part, require_columns
from mcf.tables.gap_codes import as_written, is_evident
from mcf.tables.grid import TEXT, matches, text_words
from mcf.tables.labels import label_key
from mcf.tables.units import is_unit, suits_bare_numbers, unit_key
from mcf.tables.vocabulary import says_unknown
from mcf.tables.wording import listed, quoted

_DIGEST = "sha256:"
_TRUTHS = dict.fromkeys(["yes", "y", "true", "1", "ja", "oui", "sí", "si", "是"], 1.0) | dict.fromkeys(
    ["no", "n", "false", "0", "nein", "non", "否"], 0.0
)


@dataclass(frozen=True, eq=False)
class KnownCells:
    """Numbers, or places among the levels. NaN where a cell is `blank`, or holds something else and is `unread`."""

    values: Floats
    blank: Flags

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
    cells = as_written(cells)
    if column.part_of and cells.dtype.kind == "O":
        cells = pair_part(cells, column.part).astype(object).fillna(cells)
    if cells.dtype.kind in "iuf" and not column.levels:
        values = cells.to_numpy(float, na_value=np.nan)
        return _without_codes(_in_unit(values, written.unit, column), np.isnan(values), column)
    positions, text = distinct_texts(cells)
    words = _read(text, column.decimal, column.gaps)
    read = _levels(words, column, written) if column.levels else _numbers(words, column, written)
    return KnownCells(read.values[positions], read.blank[positions])


def _read(text: pa.Array, mark: str, gaps: Sequence[str] = ()) -> Cells:
    decimal, words = DecimalMark(mark, settled=True), text_words(text)
    if digests := {gap for gap in gaps if gap.startswith(_DIGEST)}:
        gaps = [*gaps, *(phrase for phrase in words.text.to_pylist() if _digest(phrase) in digests)]
    return with_annotations(classify(words, decimal, gaps), decimal)


def _numbers(words: Cells, column: Column, written: Column) -> KnownCells:
    texts, values = words.words.text.to_pylist(), _with_likelier_mark(words, column, written)
    notes = np.where(words.notes == "", written.unit, words.notes)
    _require_one_unit(notes, column)
    for note in set(notes) - {""}:
        values[notes == note] = _in_unit(values[notes == note], note, column)
    is_flag = column.low == 0 and column.high == 1
    codes = {label_key(label): code for code, label in (*written.spellings, *column.spellings)}
    for at, key in ((at, label_key(texts[at])) for at in range(len(texts)) if codes or np.isnan(values[at])):
        if key in codes:
            values[at] = pd.to_numeric(codes[key], errors="coerce")
        elif is_flag and key in _TRUTHS:
            values[at] = _TRUTHS[key]
    return _without_codes(values, (words.kinds & Kind.ABSENT > 0) & np.isnan(values), column)


def _require_one_unit(notes: np.ndarray, column: Column) -> None:
    units = {unit_key(note): note for note in notes if is_unit(note)}
    if len(units) > 1 and not column.unit:
        raise InputError(
            f"{quoted(column.name)} is in more than one unit ({listed(units.values())}), and the training table "
            "did not state its own. Convert the column to that unit."
        )


def _with_likelier_mark(words: Cells, column: Column, written: Column) -> Floats:
    """1,975 is a thousand times 1.975, so the training range nearly always tells which was meant."""
    text = words.words.text
    marks = ",." if "," in (column.decimal, written.decimal) else ","
    point, comma = (_read(text, mark, column.gaps).values for mark in ".,")
    as_file, other = (point, comma) if written.decimal == "." else (comma, point)
    is_unsure = matches(text, rf"\D*[1-9]\d?\d?[{marks}]\d{{3}}(\D.*)?")
    return np.where(is_unsure & _in_range(other, column) & ~_in_range(as_file, column), other, as_file)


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
    # Letter case tells Aa from AA, but ii is II unless another level could be meant.
    lookups.append(_unique([level.casefold() for level in levels]))
    truths = _unique([_TRUTHS.get(label_key(level)) for level in levels] if len(levels) > 1 else [1.0])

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
                _TRUTHS.get(label_key(word)),
            )
            for key, lookup in zip(keys, [*lookups, truths], strict=True):
                if key in lookup:
                    return lookup[key]
        return _abbreviated(labels.get(text, text), levels)

    texts = words.words.text.to_pylist()
    values = np.array([place(text, amount) for text, amount in zip(texts, words.values.tolist(), strict=True)], float)
    is_unticked = np.array([len(levels) == 1 and _TRUTHS.get(label_key(text)) == 0 for text in texts])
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
