"""What is learnt from the training rows before any selector sees them: kept features, gap filling and logs."""

from dataclasses import dataclass

import numpy as np

from mcf.arrays import Flags, Floats, Ints, Matrix, binary_columns, compact, count_where, dense_blocks
from mcf.errors import InputError
from mcf.settings.question import Preparation

MAX_LEVELS = 30


@dataclass(frozen=True)
class Prepared:
    """A fitted preparation of the features at `columns`.

    A gap becomes `fill`, and a value beyond an unstated limit `below` or `above`. Where `floor` is positive, x then
    becomes log2(max(x, floor) / floor), which keeps zeros zero.
    """

    columns: Ints
    fill: Floats
    floor: Floats
    below: Floats
    above: Floats

    def subset(self, kept: Ints) -> "Prepared":
        return Prepared(self.columns[kept], self.fill[kept], self.floor[kept], self.below[kept], self.above[kept])

    def apply(self, X: Matrix, keep_gaps: bool = False) -> Matrix:
        X = X.copy() if np.array_equal(self.columns, np.arange(X.shape[1])) else compact(X[:, self.columns])
        cells, at = (X, slice(None)) if isinstance(X, np.ndarray) else (X.data, X.indices)
        if np.isinf(cells).any():
            np.copyto(cells, self.below[at], where=cells == -np.inf)
            np.copyto(cells, self.above[at], where=cells == np.inf)
        if not keep_gaps:
            np.copyto(cells, self.fill[at], where=np.isnan(cells))
        if self.floor.any():
            floor = self.floor[at]
            np.divide(np.maximum(cells, floor), floor, out=cells, where=floor > 0)
            np.log2(cells, out=cells, where=floor > 0)
        if not isinstance(X, np.ndarray):
            X.eliminate_zeros()
        return X


def fit_preparation(X: Matrix, sources: Ints, settings: Preparation) -> Prepared:
    """Learn from training rows `X`. Features that share a number in `sources` are the levels of one category."""
    missing = count_where(X, np.isnan) / X.shape[0]
    columns = np.flatnonzero((missing < 1) & (missing <= settings.max_missing) & _common_levels(X, sources))
    if len(columns) == 0:
        raise InputError("Every feature has too many gaps. Raise the limit on gaps, or use fuller columns.")
    fill, floor, binary = np.zeros(X.shape[1]), np.zeros(X.shape[1]), binary_columns(X)
    # A 0/1 feature's gap takes the commoner value, so that the feature stays 0/1.
    fill[binary] = (2 * count_where(X, lambda cells: cells == 1) > (1 - missing) * X.shape[0])[binary]
    below, above = np.zeros(X.shape[1]), np.ones(X.shape[1])
    for at, block in dense_blocks(X, columns[~binary[columns]]):
        ordered = np.sort(block.T)
        below[at], above[at] = _ends(ordered)
        if np.isinf(ordered).any():
            ordered = np.sort(np.where(np.isinf(ordered), _limit_values(ordered, below[at], above[at]), ordered))
        fill[at] = _median(ordered) if settings.impute == "median" else below[at]
        floor[at] = np.maximum(below[at], 0) if settings.log else 0
    return Prepared(columns, fill[columns], floor[columns], below[columns], above[columns])


def within_limits(X: Matrix) -> Matrix:
    """The matrix with its values beyond a limit filled from its own rows."""
    if not count_where(X, np.isinf).any():
        return X
    everything = np.arange(X.shape[1])
    below, above = np.zeros((2, X.shape[1]))
    for at, block in dense_blocks(X, everything):
        below[at], above[at] = _ends(np.sort(block.T))
    return Prepared(everything, below, np.zeros(X.shape[1]), below, above).apply(X, keep_gaps=True)


def _limit_values(ordered: Floats, below: Floats, above: Floats) -> Floats:
    return np.where(ordered < 0, below[:, np.newaxis], above[:, np.newaxis])


def _common_levels(X: Matrix, sources: Ints) -> Flags:
    """True for numbers, and for each category's commonest levels. Ties go to the earlier name."""
    order = np.lexsort((-count_where(X, lambda cells: cells == 1), sources))
    kept = np.empty(len(sources), dtype=bool)
    kept[order] = np.arange(len(order)) - sources[order].searchsorted(sources[order]) < MAX_LEVELS
    return kept


def _median(ordered: Floats) -> Floats:
    """The median of each sorted row, whose gaps come last."""
    rows, known = np.arange(len(ordered)), (~np.isnan(ordered)).sum(axis=1)
    return (ordered[rows, (known - 1) // 2] + ordered[rows, known // 2]) / 2


def _ends(ordered: Floats) -> tuple[Floats, Floats]:
    """For each sorted row, half its smallest positive value (its smallest, where that is negative), and its largest.

    A row with nothing but limits gets 0 and 1.
    """
    rows, finite = np.arange(len(ordered)), np.isfinite(ordered)
    first, count = finite.argmax(axis=1), finite.sum(axis=1)
    smallest, largest = ordered[rows, first], ordered[rows, first + count - 1]
    smallest_positive = np.minimum(ordered[rows, (ordered > 0).argmax(axis=1)], largest)
    low = np.where(smallest < 0, smallest, np.maximum(smallest_positive, 0) / 2)
    return np.where(count > 0, low, 0), np.where(count > 0, largest, 1)
