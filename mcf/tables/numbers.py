"""Number columns, built many at a time, and what should be said about them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike, NDArray

from mcf.arrays import Ints
from mcf.findings import Finding, Wording, private
from mcf.tables.cells import Cells, DecimalMark, Kind, Kinds
from mcf.tables.grid import Codes, matches, pick, slabs
from mcf.tables.names import names_an_id
from mcf.tables.units import is_unit
from mcf.tables.wording import cited, column_findings, quoted

# Smaller tables keep int64, so that arithmetic on them in Python cannot overflow.
SMALL_INTEGERS_FROM_CELLS = 10_000_000
_MIN_DAY_NUMBERS = 10


def column_kinds(codes: Codes, kinds: Kinds) -> Kinds:
    """All the flags that occur in each column."""
    if codes.strides[0] < codes.strides[1] and len(codes) > codes.shape[1]:
        return np.array([np.bitwise_or.reduce(kinds.take(column)) for column in codes.T], np.uint32)
    found = np.zeros(codes.shape[1], np.uint32)
    for rows in slabs(codes):
        found |= np.bitwise_or.reduce(kinds.take(codes[rows]), axis=0)
    return found


def number_types(held: Kinds, cells_in_table: int) -> NDArray[np.str_]:
    needs_float = held & (Kind.ABSENT | Kind.FRACTION | Kind.LOW | Kind.HIGH | Kind.TEXT | Kind.DATE) > 0
    needs_int64 = (held & Kind.OVER_INT32 > 0) | (cells_in_table < SMALL_INTEGERS_FROM_CELLS)
    needs = [needs_float, needs_int64, held & Kind.OVER_INT16 > 0, held & Kind.OVER_INT8 > 0]
    return np.select(needs, ["float64", "int64", "int32", "int16"], "int8")


def number_block(codes: Codes, cells: Cells, columns: Ints | None = None, dtype: DTypeLike = np.float64) -> NDArray:
    """The values of those columns, one column to a row."""
    columns = np.arange(codes.shape[1]) if columns is None else columns
    if dtype == cells.values.dtype and (run := _whole_columns(codes, cells, columns)):
        return cells.values[run].reshape(len(columns), len(codes))
    block = np.empty((len(columns), len(codes)), dtype)
    with np.errstate(invalid="ignore"):
        # Whichever are fewer are converted: the words, or the cells.
        values = cells.values if block.size < len(cells.values) else cells.values.astype(dtype, copy=False)
        if codes.strides[0] < codes.strides[1]:
            for row, column in zip(block, columns.tolist(), strict=True):
                row[:] = values.take(codes[:, column])
        else:
            for rows in slabs(codes):
                block[:, rows] = values.take(pick(codes[rows], columns, axis=1)).T
    return block


def _whole_columns(codes: Codes, cells: Cells, columns: Ints) -> slice | None:
    """Where the columns lie among the values, if they lie there whole and side by side, and so need no copy."""
    if len(codes) < 2 or not len(columns) or (start := int(codes[0, columns[0]])) < len(cells.words.text):
        return None
    firsts = start + len(codes) * np.arange(len(columns))
    fits = (codes[0, columns] == firsts) & (codes[-1, columns] == firsts + len(codes) - 1)
    return slice(start, start + len(codes) * len(columns)) if fits.all() else None


@dataclass(frozen=True)
class NumberColumns:
    """The columns of `codes` at `positions`, which are read as numbers. `held` has each column's flags."""

    names: Sequence[str]
    codes: Codes
    cells: Cells
    held: Kinds
    positions: Ints

    def findings(self, decimal: DecimalMark) -> list[Finding]:
        said = self.remarks(decimal)
        return [found for code, columns, say in said for found in column_findings(code, self.names, columns, say)]

    def remarks(self, decimal: DecimalMark) -> Sequence[tuple[str, list[int], Callable[[int], str | Wording]]]:
        """Each code, the columns that it concerns, and what to say after such a column's name."""
        return (
            ("typos", self._holding(Kind.TEXT | Kind.DATE), self._typos),
            ("detection-limits", self._holding(Kind.CENSORED), self._limits),
            ("words-as-gaps", self._holding(Kind.NO_VALUE), self._words),
            ("rounded-ids", [j for j in self._holding(Kind.OVER_INT32) if self._is_rounded_id(j)], self._rounded),
            ("possible-dates", self._like_day_numbers(), self._days),
            ("annotations", [j for j in self._holding(Kind.ANNOTATED) if self._is_flagged(j)], self._annotations),
            ("percentages", self._holding(Kind.PERCENT), self._percentages),
            ("mixed-decimals", self._holding(Kind.OTHER_MARK), self._other_mark),
            ("ambiguous-number", [] if decimal.strict else self._holding(Kind.AMBIGUOUS), self._ambiguous),
        )

    def _holding(self, kind: int) -> list[int]:
        return self.positions[self.held[self.positions] & kind > 0].tolist()

    def _codes(self, column: int, kind: int) -> Codes:
        codes = self.codes[:, column]
        return codes[self.cells.kinds[codes] & kind > 0]

    def _cited(self, column: int, kind: int) -> Wording:
        codes = self._codes(column, kind)
        return cited(len(codes), self.cells.words.at(codes[:1000]))

    def _example(self, column: int, kind: int) -> Wording:
        code = self._codes(column, kind)[:1]
        return private(f": {quoted(self.cells.words.at(code)[0])} was read as {self.cells.values[code[0]]:.12g}")

    def _is_flagged(self, column: int) -> bool:
        return not all(map(is_unit, self.cells.notes[self._codes(column, Kind.ANNOTATED)]))

    def _like_day_numbers(self) -> list[int]:
        fits = self.held[self.positions] & (Kind.NUMBER | Kind.FRACTION | Kind.NO_RECENT_DAY) == Kind.NUMBER
        return [
            j
            for j in self.positions[fits].tolist()
            if len(self._codes(j, Kind.NUMBER)) >= _MIN_DAY_NUMBERS and not names_an_id(self.names[j])
        ]

    def _days(self, column: int) -> str:
        return "may be dates that a spreadsheet wrote as day numbers. If so, leave it out or rename it as a date."

    def _is_rounded_id(self, column: int) -> bool:
        if not names_an_id(self.names[column]):
            return False
        return bool(matches(self.cells.words.take(self.codes[:, column]).text, r".*e\+\d+").any())

    def _rounded(self, column: int) -> str:
        return "has IDs that a spreadsheet rounded, as in 1.23E+17, so some may now be equal. Export them as text."

    def _typos(self, column: int) -> Wording:
        cells = self._cited(column, Kind.TEXT | Kind.DATE)
        return "is numbers but for " + cells + ", read as gaps. Correct the file if a value was meant."

    def _limits(self, column: int) -> Wording:
        return (
            "has "
            + self._cited(column, Kind.CENSORED)
            + " beyond a limit, kept as low or high values: <x is half of x, "
            ">x is one unit of its last digit above x, and a limit with no number is filled from training patients."
        )

    def _words(self, column: int) -> Wording:
        cells = self._cited(column, Kind.NO_VALUE)
        advice = private(" If that means zero or too low, write 0 or <LOD.")
        return "has " + cells + " among its numbers, read as missing." + advice

    def _annotations(self, column: int) -> Wording:
        return "has numbers with flags or in a laboratory's notation" + self._example(column, Kind.ANNOTATED) + "."

    def _percentages(self, column: int) -> Wording:
        return "holds percentages" + self._example(column, Kind.PERCENT) + "."

    def _other_mark(self, column: int) -> Wording:
        return "does not use the decimal mark of the other numbers" + self._example(column, Kind.OTHER_MARK) + "."

    def _ambiguous(self, column: int) -> Wording:
        example = self._example(column, Kind.AMBIGUOUS) + private(", but such a mark", ": the mark in its numbers")
        return "is ambiguous" + example + " can mean decimals or thousands. Set the decimal mark."
