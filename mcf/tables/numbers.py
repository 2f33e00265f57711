"""Number columns, built many at a time, and what should be said about them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow.compute as pc
from numpy.typing import DTypeLike, NDArray

from mcf.arrays import Floats, Ints
from mcf.findings import Finding
from mcf.tables.cells import Cells, DecimalMark, Kind, Kinds, classify, guess_decimal
from mcf.tables.grid import Codes, Words, matches, pick, slabs
from mcf.tables.names import names_an_id
from mcf.tables.wording import column_findings, counted, listed, quoted

# Smaller tables keep int64, so that arithmetic on them in Python cannot overflow.
SMALL_INTEGERS_FROM_CELLS = 10_000_000
_MIN_DAY_NUMBERS = 10

UNIT_PATTERN = (
    r"[mµμunpkdc]?(g|l|m|mol|iu|u|eq)(/[\w.²^ ]+)+|[mµμnpkdc]?g|[mµμdf]l|[mck]m[23²³]?|mm ?hg|kpa|bpm|lbs?|°[cf]"
    r"|ms|secs?|mins?|minutes?|hrs?|hours?|days?|weeks?|months?|y|yrs?|years?|岁|天"
)


def column_kinds(codes: Codes, kinds: Kinds) -> Kinds:
    """All the flags that occur in each column."""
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
    with np.errstate(invalid="ignore"):
        values = cells.values.astype(dtype, copy=False)
    block = np.empty((len(columns), len(codes)), dtype)
    for rows in slabs(codes):
        block[:, rows] = values.take(pick(codes[rows], columns, axis=1)).T
    if block.dtype.kind == "f" and (cells.kinds & (Kind.LOW | Kind.HIGH)).any():
        _place_bare_limits(block, pick(codes, columns, axis=1).T, cells.kinds)
    return block


def _place_bare_limits(block: Floats, codes: Codes, kinds: Kinds) -> None:
    """<LOD is 0, or the smallest value if that is negative. >ULOQ is the largest value."""
    lowest, highest = np.fmin.reduce(block, axis=1, initial=0.0), np.fmax.reduce(block, axis=1)
    np.copyto(block, lowest[:, None], where=(kinds & Kind.LOW > 0)[codes])
    np.copyto(block, highest[:, None], where=(kinds & Kind.HIGH > 0)[codes])


def without_unit(cells: Cells) -> tuple[Cells, str] | None:
    """One column's words read again without their unit, if all its texts are numbers in the same one."""
    is_text = cells.kinds == Kind.TEXT
    text = cells.words.text.filter(is_text)
    if not len(text) or not text[0].as_py().lstrip("<>-≤≥= ")[:1].isdigit():
        return None
    if not matches(text, rf"[<>≤≥]?=? ?-?[\d.,]+ ?({UNIT_PATTERN})").all():
        return None
    units = pc.unique(pc.replace_substring_regex(text, r"^[<>≤≥= \d.,-]+", "")).to_pylist()
    if len({unit.lower().removesuffix("s") for unit in units}) > 1:
        return None
    bare = pc.replace_substring_regex(cells.words.text, r"^([<>≤≥= \d.,-]*\d).*", r"\1")
    words = Words(pc.if_else(is_text, bare, cells.words.text), cells.words.stored)
    return reread(replace(cells, words=words), guess_decimal(words.text)), units[0]


def reread(cells: Cells, decimal: DecimalMark) -> Cells:
    """Classify again, keeping the gaps that the user declared."""
    again, is_gap = classify(cells.words, decimal), cells.kinds == Kind.GAP
    again.kinds[is_gap], again.values[is_gap] = Kind.GAP, np.nan
    return again


@dataclass(frozen=True)
class NumberColumns:
    """The columns of `codes` at `positions`, which are read as numbers. `held` has each column's flags."""

    names: Sequence[str]
    codes: Codes
    cells: Cells
    held: Kinds
    positions: Ints

    def findings(self, decimal: DecimalMark) -> list[Finding]:
        unclear = self._holding(Kind.AMBIGUOUS)
        if decimal.settled:
            # Among fractions, a lone 1,234 may be a slip for 1.234.
            unclear = [] if decimal.strict else [j for j in unclear if self._is_out_of_scale(j)]
        said = (
            ("typos", self._holding(Kind.TEXT | Kind.DATE), self._typos),
            ("detection-limits", self._holding(Kind.CENSORED), self._limits),
            ("words-as-gaps", self._holding(Kind.NO_VALUE), self._words),
            ("rounded-ids", [j for j in self._holding(Kind.OVER_INT32) if self._is_rounded_id(j)], self._rounded),
            ("possible-dates", self._like_day_numbers(), self._days),
            ("percentages", self._holding(Kind.PERCENT), self._percentages),
            ("mixed-decimals", self._holding(Kind.OTHER_MARK), self._other_mark),
            ("ambiguous-number", unclear, self._ambiguous),
            ("possible-gap-code", [j for j in self._holding(Kind.NINES) if self._nines_stand_apart(j)], self._nines),
        )
        return [found for code, columns, say in said for found in column_findings(code, self.names, columns, say)]

    def _holding(self, kind: int) -> list[int]:
        return self.positions[self.held[self.positions] & kind > 0].tolist()

    def _codes(self, column: int, kind: int) -> Codes:
        codes = self.codes[:, column]
        return codes[self.cells.kinds[codes] & kind > 0]

    def _cited(self, column: int, kind: int) -> str:
        codes = self._codes(column, kind)
        return f"{counted(len(codes), 'cell')} ({listed(self.cells.words.at(codes[:1000]))})"

    def _example(self, column: int, kind: int) -> str:
        code = self._codes(column, kind)[:1]
        return f"{quoted(self.cells.words.at(code)[0])} was read as {self.cells.values[code[0]]:.12g}"

    def _split(self, column: int, kind: int) -> tuple[Floats, Floats]:
        """The numbers of that kind, and the others."""
        codes = self._codes(column, Kind.NUMBER)
        values, chosen = self.cells.values[codes], self.cells.kinds[codes] & kind > 0
        return values[chosen], values[~chosen]

    def _is_out_of_scale(self, column: int) -> bool:
        large, others = self._split(column, Kind.AMBIGUOUS)
        return bool(len(large) and len(others) and np.abs(large).min() > 30 * np.abs(others).max())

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
        return bool(matches(self.cells.words.text.take(self.codes[:, column]), r".*e\+\d+").any())

    def _rounded(self, column: int) -> str:
        return "has IDs that a spreadsheet rounded, as in 1.23E+17, so some may now be equal. Export them as text."

    def _nines_stand_apart(self, column: int) -> bool:
        nines, others = self._split(column, Kind.NINES)
        if not len(nines) or not len(others):
            return False
        return bool(nines.min() < 0 <= others.min() or np.abs(nines).min() > 3 * np.abs(others).max())

    def _typos(self, column: int) -> str:
        cells = self._cited(column, Kind.TEXT | Kind.DATE)
        return f"is numbers but for {cells}, read as missing. Correct the file if a value was meant."

    def _limits(self, column: int) -> str:
        return (
            f"has {self._cited(column, Kind.CENSORED)} beyond a limit, kept as low or high values: <x is half of x, "
            ">x is one unit of its last digit above x, <LOD is 0 (or the smallest value, if that is negative) "
            "and >ULOQ is the largest value."
        )

    def _words(self, column: int) -> str:
        cells = self._cited(column, Kind.NO_VALUE)
        return f"has {cells} among its numbers, read as missing. If that means zero or too low, write 0 or <LOD."

    def _percentages(self, column: int) -> str:
        return f"holds percentages: {self._example(column, Kind.PERCENT)}."

    def _other_mark(self, column: int) -> str:
        return f"does not use the decimal mark of the other numbers: {self._example(column, Kind.OTHER_MARK)}."

    def _ambiguous(self, column: int) -> str:
        example = self._example(column, Kind.AMBIGUOUS)
        return f"is ambiguous: {example}, but such a mark can mean decimals or thousands. Set the decimal mark."

    def _nines(self, column: int) -> str:
        cells = self._cited(column, Kind.NINES)
        return f"has {cells} far from its other values, kept as written. If that means missing, add it to the gaps."
