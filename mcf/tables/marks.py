"""Whether 1,234 has thousands or decimals. Its own column has the first say, and the file the last."""

from dataclasses import replace

import numpy as np

from mcf.arrays import Flags, Floats
from mcf.tables.annotations import with_annotations
from mcf.tables.cells import Cells, DecimalMark, Kind, Kinds, classify, guess_decimal, other_mark
from mcf.tables.grid import Codes, matches
from mcf.tables.numbers import column_kinds
from mcf.tables.written import Written

# Thousands that start within this many times the column's largest other number carry on from it.
NEAR = 30
MIN_WITNESSES = 3


def may_have_own_marks(codes: Codes, cells: Cells, held: Kinds, decimal: DecimalMark) -> Flags:
    """Which columns' values could overrule the file's mark. That clears nearly all of a table with three decimals."""
    is_two_way = held & Kind.TWO_WAY > 0
    if decimal.strict or not is_two_way.any():
        return np.zeros(len(held), bool)
    # A stored fraction has no mark to show.
    kinds = np.where(np.isnan(cells.words.stored), cells.kinds, Kind.NUMBER)
    shown = column_kinds(codes, np.where(_witnesses(cells), kinds, 0))
    has_other_mark = (held & Kind.OTHER_MARK > 0) | (decimal.settled & (held & Kind.AMBIGUOUS > 0))
    return is_two_way & (has_other_mark | (shown & (Kind.NUMBER | Kind.FRACTION) == Kind.NUMBER))


def _witnesses(cells: Cells) -> Flags:
    return (cells.kinds & (Kind.NUMBER | Kind.TWO_WAY) == Kind.NUMBER) & (cells.values != 0)


def two_way(cells: Cells, mark: str) -> Flags:
    """The words such as 1,234 that have this mark."""
    return (cells.kinds & Kind.TWO_WAY > 0) & matches(cells.words.text, rf"\D*\d+[{mark}]\d{{3}}.*")


def values_under(cells: Cells, mark: str) -> Floats:
    decimal = DecimalMark(mark, settled=True)
    return with_annotations(classify(cells.words, decimal), decimal).values


def with_own_marks(column: Written, decimal: DecimalMark) -> tuple[Written, dict[str, str]]:
    """The column, and for each mark that could go either way the decimal mark under which it was read."""
    if decimal.strict or not column.count(Kind.TWO_WAY):
        return column, {}
    cells = replace(column.cells, kinds=column.cells.kinds.copy(), values=column.cells.values.copy())
    column, is_witness, read_under = replace(column, cells=cells), _witnesses(cells), {}
    for mark in (decimal.mark, other_mark(decimal.mark)):
        if (which := two_way(cells, mark)).any():
            under, is_sure = _meant(column, which, is_witness, mark, decimal)
            cells.kinds[which] &= ~np.uint32(Kind.AMBIGUOUS)
            cells.kinds[which] |= (not is_sure) * Kind.AMBIGUOUS | (under != decimal.mark) * Kind.OTHER_MARK
            if under != decimal.mark:
                cells.values[which] = values_under(cells, under)[which]
                cells.kinds[which] |= Kind.FRACTION
            read_under[mark], is_witness = under, is_witness | which
    return column, read_under


def _meant(column: Written, which: Flags, is_witness: Flags, mark: str, decimal: DecimalMark) -> tuple[str, bool]:
    """The decimal mark under which to read those words, and whether that is beyond doubt."""
    cells, as_file = column.cells, (decimal.mark, decimal.settled and mark == decimal.mark)
    marked = cells.words.text.filter(~column.has(Kind.TWO_WAY) & column.has(Kind.NUMERIC))
    voted = guess_decimal(marked).mark if matches(marked, r"\D*\d*[.,]\d.*").any() else None
    if voted == mark:
        return mark, True
    others = np.abs(cells.values[is_witness]).repeat(column.counts[is_witness])
    if not len(others):
        return as_file
    sizes = np.abs(cells.values[which]) / (1 if mark == decimal.mark else 1000)
    has_three_decimals = not np.allclose(others, others.round(2), rtol=0, atol=1e-9)
    if 1000 * sizes.min() > NEAR * others.max():
        if has_three_decimals:
            return mark, as_file[1]
        return as_file if len(others) <= column.counts[which].sum() or mark == "." else (decimal.mark, False)
    if voted:
        return voted, True
    if has_three_decimals or len(np.unique(others)) < MIN_WITNESSES:
        return decimal.mark, decimal.settled
    # Three decimals would be out of place here, unless a program filled gaps with a mean, or with one low value.
    is_filled_in = np.median(sizes) >= np.quantile(others, 0.25) or (mark == "." and len(sizes) == 1)
    if is_filled_in and mark == decimal.mark:
        return mark, False
    return other_mark(mark), True
