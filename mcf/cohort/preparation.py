"""What is learnt from the training rows before any selector sees them: kept features, gap filling, logs, curves."""

from dataclasses import dataclass

import numpy as np

from mcf.arrays import Flags, Floats, Ints, Matrix, binary_columns, compact, count_where, dense_blocks
from mcf.cohort.curve import Curve, logged
from mcf.errors import InputError
from mcf.settings.question import Preparation

MAX_LEVELS = 30


@dataclass(frozen=True)
class Prepared:
    """A fitted preparation of the features at `columns`.

    A gap becomes `fill`, and a value beyond an unstated limit `below` or `above`. Where `floor` is positive, x then
    becomes log2(max(x, floor) / floor), which keeps zeros zero. Last come the `curves`, each with its place
    among `columns`.
    """

    columns: Ints
    fill: Floats
    floor: Floats
    below: Floats
    above: Floats
    curves: tuple[tuple[int, Curve], ...] = ()

    def subset(self, kept: Ints) -> "Prepared":
        known = dict(self.curves)
        curves = tuple((new, known[old]) for new, old in enumerate(np.asarray(kept).tolist()) if old in known)
        each = self.fill, self.floor, self.below, self.above
        fill, floor, below, above = (values[kept] for values in each)
        return Prepared(self.columns[kept], fill, floor, below, above, curves)

    def apply(self, X: Matrix, keep_gaps: bool = False) -> Matrix:
        X = X.copy() if np.array_equal(self.columns, np.arange(X.shape[1])) else compact(X[:, self.columns])
        cells, at = (X, slice(None)) if isinstance(X, np.ndarray) else (X.data, X.indices)
        if not np.isfinite(cells).all():
            np.copyto(cells, self.below[at], where=cells == -np.inf)
            np.copyto(cells, self.above[at], where=cells == np.inf)
            if not keep_gaps:
                np.copyto(cells, self.fill[at], where=np.isnan(cells))
        if self.floor.any():
            cells[...] = logged(cells, self.floor[at])
        for place, curve in self.curves:
            own = (slice(None), place) if isinstance(X, np.ndarray) else X.indices == place
            cells[own] = curve.at(cells[own], self.floor[place])
        if not isinstance(X, np.ndarray):
            X.eliminate_zeros()
        return X


def fit_preparation(X: Matrix, sources: Ints, settings: Preparation, y: Flags | None = None) -> Prepared:
    """Learn from training rows `X`. Features that share a number in `sources` are the levels of one category.

    Only curves look at the rows' outcome `y`, and without it there are none.
    """
    # Numba is slow to import, and reading a table or scoring a patient has no use for it.
    from mcf.cohort.shapes import CurveSearch, TwoClasses, curve_points, log_floors

    known, ones = X.shape[0] - count_where(X, np.isnan), count_where(X, lambda cells: cells == 1)
    full_enough = (known > 0) & ((X.shape[0] - known) / X.shape[0] <= settings.max_missing)
    columns = np.flatnonzero(full_enough & _common_levels(ones, sources))
    if len(columns) == 0:
        raise InputError("Every feature has too many gaps. Raise the limit on gaps, or use fuller columns.")
    # A 0/1 feature's gap takes the commoner value, so that the feature stays 0/1.
    fill, binary = (2 * ones > known).astype(float), binary_columns(X)
    floor, below, above = np.zeros(X.shape[1]), np.zeros(X.shape[1]), np.ones(X.shape[1])
    search = CurveSearch(TwoClasses(y)) if settings.shapes and y is not None else None
    for at, block in dense_blocks(X, columns[~binary[columns]]):
        values = np.ascontiguousarray(block.T)
        ordered = np.sort(values)
        below[at], above[at] = _ends(ordered)
        if np.isinf(ordered).any():
            values = np.where(np.isinf(values), _limit_values(values, below[at], above[at]), values)
            ordered = np.sort(values)
        fill[at] = _median(ordered, known[at]) if settings.impute == "median" else below[at]
        if settings.log or settings.shapes:
            floor[at] = np.maximum(below[at], 0) if settings.log else log_floors(ordered, known[at], below[at])
        if search:
            search.add(at, values, curve_points(ordered, known[at]), floor[at])
    curves = tuple(search.curves().items()) if search else ()
    return Prepared(np.arange(X.shape[1]), fill, floor, below, above, curves).subset(columns)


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


def _common_levels(ones: Ints, sources: Ints) -> Flags:
    """True for numbers, and for each category's commonest levels. Ties go to the earlier name."""
    order = np.lexsort((-ones, sources))
    kept = np.empty(len(sources), dtype=bool)
    kept[order] = np.arange(len(order)) - sources[order].searchsorted(sources[order]) < MAX_LEVELS
    return kept


def _median(ordered: Floats, known: Ints) -> Floats:
    """The median of each sorted row, whose gaps come last."""
    rows = np.arange(len(ordered))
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
