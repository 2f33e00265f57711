"""A column as it is written, and what its values say that it is. Its name only breaks ties."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from mcf.arrays import Flags, Floats, Ints
from mcf.tables.cells import Cells, Kind
from mcf.tables.grid import Codes
from mcf.tables.names import names_a_code
from mcf.tables.synonyms import sure_meaning
from mcf.tables.units import is_imperial, is_unit, suits_bare_numbers, unit_in, unit_key
from mcf.tables.vocabulary import says_unknown

MAX_TYPO_SHARE = 0.1
# More cells than this that look like V57, 3a or X make a column one of codes.
MAX_CODE_LIKE_TYPOS = 3
# Fewer whole numbers than this may be grades or codes.
MIN_MEASURED_VALUES = 7
MAX_REMARKS = 4
SUBGRADE = re.compile(r"\d[A-Za-z]\S{0,3}")
STRAY = Kind.TEXT | Kind.DATE


@dataclass(frozen=True)
class Written:
    """A column's distinct words, read with their annotations, and each cell's position among them."""

    name: str
    positions: Codes
    cells: Cells

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.positions, minlength=len(self.cells.kinds))

    @cached_property
    def text(self) -> pa.Array:
        return self.cells.words.written()

    def has(self, kind: int) -> Flags:
        return self.cells.kinds & kind > 0

    def count(self, kind: int) -> int:
        return int(self.counts[self.has(kind)].sum())

    def words(self, which: Flags) -> list[str]:
        return self.text.filter(which).to_pylist()

    def is_mostly(self, kind: int, strays: int) -> bool:
        fitting, odd = self.count(kind), self.count(strays)
        return fitting > 0 and odd <= max(MAX_TYPO_SHARE * (fitting + odd), min(2, fitting // 3))

    def with_kind(self, which: Flags, kind: int) -> "Written":
        """The column with those words as something other than numbers."""
        cells = self.cells
        kinds = np.where(which, cells.kinds & Kind.CODE_LIKE | kind, cells.kinds)
        values, notes = np.where(which, np.nan, cells.values), np.where(which, "", cells.notes)
        return replace(self, cells=Cells(cells.words, kinds, values, notes))

    @cached_property
    def numbers(self) -> Floats:
        return np.unique(self.cells.values[self.has(Kind.NUMBER)])

    @cached_property
    def is_measured(self) -> bool:
        """Whether its numbers are too many or too fine to be grades."""
        least = 2 if self.count(Kind.TITRE) else 3 if self.count(Kind.FRACTION) else MIN_MEASURED_VALUES
        return len(self.numbers) >= least

    @cached_property
    def notes(self) -> Counter[str]:
        """How many cells have each text after their number."""
        found: Counter[str] = Counter()
        noted = self.cells.notes != ""
        for note, count in zip(self.cells.notes[noted], self.counts[noted].tolist(), strict=True):
            found[note] += count
        return found


def as_grades(column: Written) -> Written:
    """Among a few grades, 3+ and a number with a remark are labels."""
    remarks = [note for note in column.notes if not is_unit(note)]
    return column.with_kind(pd.Index(column.cells.notes).isin(remarks) | column.has(Kind.GRADE), Kind.TEXT)


def with_answers(column: Written) -> Written:
    """Among 0 and 1, yes is 1 and no is 0."""
    said = np.array(
        [{"yes": 1, "no": 0}.get(sure_meaning(word or "") or "") for word in column.text.to_pylist()], float
    )
    is_answer, cells = column.has(Kind.TEXT | Kind.NO_VALUE) & ~np.isnan(said), column.cells
    kinds, values = np.where(is_answer, Kind.NUMBER, cells.kinds), np.where(is_answer, said, cells.values)
    return replace(column, cells=replace(cells, kinds=kinds, values=values))


def settled(column: Written) -> Written:
    """Decide the words that only their column can explain: 3+ is a grade, and 90+ an age."""
    column = column if column.is_measured else as_grades(column)
    # Many different words after numbers, as in addresses, make text of them.
    words = [note for note in column.notes if _is_a_word(note)]
    is_label = pd.Index(column.cells.notes).isin(words)
    are_many = column.counts[is_label].sum() > MAX_TYPO_SHARE * column.count(Kind.NUMERIC | STRAY)
    is_label &= are_many and len({*map(unit_key, words)}) > MAX_REMARKS
    if names_a_code(column.name):
        is_label = is_label | (column.has(Kind.ANNOTATED) & column.has(Kind.CODE_LIKE))
    column = column.with_kind(is_label, Kind.TEXT)
    is_unknown = column.has(Kind.TEXT)
    is_unknown[is_unknown] = list(map(says_unknown, column.words(is_unknown)))
    return column.with_kind(is_unknown, Kind.NO_VALUE)


def _is_a_word(note: str) -> bool:
    """Neither a known unit nor a remark in brackets, so it could be either."""
    return not unit_in(note) and not note.startswith(("(", "["))


def holds_numbers(column: Written) -> bool:
    """Numbers with a few slips, or a measurement with a few phrases in place of it, however often."""
    if not column.count(Kind.NUMBER | Kind.TITRE) or holds_codes(column):
        return False
    if column.is_mostly(Kind.NUMERIC, STRAY):
        return True
    phrases = {word.casefold() for word in column.words(column.has(STRAY))}
    are_words = not any(phrase[:1].isdigit() for phrase in phrases)
    return column.is_measured and are_words and len(phrases) <= max(3, len(column.numbers) / 3)


def holds_codes(column: Written) -> bool:
    is_named = names_a_code(column.name)
    if column.count(Kind.TEXT):
        is_code = column.has(Kind.CODE_LIKE) & column.has(Kind.TEXT)
        # One letter among decimals is a mark for "not done".
        is_mark = column.count(Kind.FRACTION) > column.count(Kind.NUMBER) / 2 and len({*column.words(is_code)}) == 1
        if is_named or _has_subgrades(column) or (column.counts[is_code].sum() > MAX_CODE_LIKE_TYPOS and not is_mark):
            return True
    if is_named:
        return bool(column.count(Kind.PADDED | Kind.LONG)) or _spells_a_number_twice(column)
    return bool(column.count(Kind.PADDED | Kind.LONG)) and _are_padded_codes(column)


def _has_subgrades(column: Written) -> bool:
    """Among a few one-digit grades, 3a is a grade too, however rare. Among 0 and 1 it is a slip."""
    are_grades = not column.is_measured and np.isin(column.numbers, range(10)).all()
    subgrades = {word for word in column.words(column.has(Kind.TEXT)) if SUBGRADE.fullmatch(word)} if are_grades else ()
    return bool(subgrades) and len(subgrades) + len(column.numbers) > 3


def _spells_a_number_twice(column: Written) -> bool:
    """As 250.1 and 250.10 are two diagnoses. An ID that is also written as 7.0 is still 7."""
    return bool(column.count(Kind.FRACTION)) and len({*column.words(column.has(Kind.NUMBER))}) > len(column.numbers)


def _are_padded_codes(column: Written) -> bool:
    words = column.words(column.has(Kind.NUMBER))
    if not all(map(str.isdigit, words)):
        return False
    if column.count(Kind.LONG):
        return True
    is_padded_throughout = len({*map(len, words)}) == 1 and len(words[0]) > 2
    is_padded = is_padded_throughout or column.count(Kind.PADDED) > MAX_TYPO_SHARE * column.count(Kind.NUMBER)
    return is_padded and not _is_spread_like_a_measurement(column)


def _is_spread_like_a_measurement(column: Written) -> bool:
    """Values that lie close together, repeat unevenly, and do not count the rows."""
    values = column.cells.values[column.positions]
    values, distinct = values[np.isfinite(values)], column.numbers
    if not column.is_measured or len(distinct) < 0.1 * (distinct[-1] - distinct[0]) or (np.diff(values) >= 0).all():
        return False
    repeats = np.unique(values, return_counts=True)[1]
    return bool(repeats.min() < repeats.max())


def holds_pairs(column: Written) -> bool:
    """Two measurements a cell, as in 120/80. A few such values, as in Gleason's 3+4, are labels."""
    is_pair, others = column.has(Kind.PAIR), column.has(Kind.NUMERIC | STRAY) & ~column.has(Kind.PAIR)
    pairs = {*column.words(is_pair)}
    is_many = len(pairs) > 12 or len(pairs) > max(3, column.count(Kind.PAIR) / 2)
    return is_many and len({*column.words(others)}) <= max(1, len(pairs) / 5) and not names_a_code(column.name)


def units_of(column: Written) -> list[str]:
    """The units of its numbers, commonest first. "" stands for bare numbers that cannot be in the written unit."""
    # Beside bare numbers, a word that is no unit is a remark, such as "haemolysed".
    has_bare = (column.has(Kind.NUMBER) & (column.cells.notes == "")).any()
    unit = {note: note if _is_a_word(note) and not has_bare else unit_in(note) for note in column.notes}
    stated = [note for note, _ in column.notes.most_common() if unit[note]]
    spelled: dict[str, str] = {}
    for note in stated:
        spelled.setdefault(unit_key(unit[note]), unit[note])
    units, is_bare = list(spelled.values()), column.has(Kind.NUMBER) & ~pd.Index(column.cells.notes).isin(stated)
    if len(units) != 1 or not is_bare.any():
        return units
    is_rarer = sum(map(column.notes.__getitem__, stated)) < column.counts[is_bare].sum()
    if _on_other_scales(column, is_bare, units[0]) or (is_rarer and not suits_bare_numbers(units[0], column.name)):
        return ["", *units] if is_rarer else [*units, ""]
    return units


def _on_other_scales(column: Written, is_bare: Flags, unit: str) -> bool:
    parts = (is_bare, column.has(Kind.NUMBER) & ~is_bare)
    sizes = [np.abs(column.cells.values[part]).repeat(column.counts[part]) for part in parts]
    if not all(size.any() for size in sizes):
        return False
    small, large = sorted((size[size > 0] for size in sizes), key=np.median)
    # Pounds are only 2.2 times kilograms, and a fever in Fahrenheit 2.6 times one in Celsius.
    if (is_imperial(unit) or unit == "°C") and np.median(large) > 1.5 * np.median(small):
        return True
    are_apart = large.min() > 3 * small.max()
    return bool(are_apart or (min(len(small), len(large)) >= 5 and np.median(large) > 3 * np.median(small)))
