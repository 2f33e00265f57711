"""What is learnt from the training rows before any selector sees them: kept features, gap filling, logs, curves."""

from dataclasses import dataclass

import numpy as np

from mcf.arrays import Flags, Floats, Ints, Matrix, compact, count_where, dense_blocks
from mcf.cohort.beyond_limits import limit_values
from mcf.cohort.curve import Curve, take_logs
from mcf.errors import InputError
from mcf.settings.question import Preparation
from mcf.stats.target import Target, as_target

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
        """With `keep_gaps` there are no curves either: a test of the recorded values must not see a fit to them."""
        X = X.copy() if np.array_equal(self.columns, np.arange(X.shape[1])) else compact(X[:, self.columns])
        cells, at = (X, slice(None)) if isinstance(X, np.ndarray) else (X.data, X.indices)
        if not np.isfinite(cells).all():
            np.copyto(cells, self.below[at], where=cells == -np.inf)
            np.copyto(cells, self.above[at], where=cells == np.inf)
            if not keep_gaps:
                np.copyto(cells, self.fill[at], where=np.isnan(cells))
        if self.floor.any():
            take_logs(cells, self.floor[at])
        for place, curve in () if keep_gaps else self.curves:
            curved = (slice(None), place) if isinstance(X, np.ndarray) else X.indices == place
            cells[curved] = curve.at(cells[curved], self.floor[place])
        if not isinstance(X, np.ndarray):
            X.eliminate_zeros()
        return X


def fit_preparation(X: Matrix, sources: Ints, settings: Preparation, y: Target | Flags | None = None) -> Prepared:
    """Learn from training rows `X`. Features that share a number in `sources` are the levels of one category.

    Only curves look at the rows' outcome `y`, and without it there are none.
    """
    # Numba is slow to import, and reading a table or scoring a patient has no use for it.
    from mcf.cohort.shapes import CurveSearch, log_where_skewed
    from mcf.cohort.sorted_columns import cell_counts, sorted_columns

    gaps, ones, others = cell_counts(X)
    known = X.shape[0] - gaps
    columns = np.flatnonzero((known > 0) & (gaps / X.shape[0] <= settings.max_missing) & _common_levels(ones, sources))
    if len(columns) == 0:
        raise InputError("Every feature has too many gaps. Raise the limit on gaps, or use fuller columns.")
    # A 0/1 feature's gap takes the commoner value, so that the feature stays 0/1.
    fill = (2 * ones > known).astype(float)
    floor, below, above = np.zeros(X.shape[1]), np.zeros(X.shape[1]), np.ones(X.shape[1])
    search = CurveSearch(as_target(y)) if settings.shapes and y is not None else None
    for part in sorted_columns(X, columns[others[columns] > 0], known):
        at = part.features
        fill[at] = part.medians() if settings.impute == "median" else part.below
        below[at], above[at] = part.below, part.above
        if settings.log:
            floor[at] = np.maximum(part.below, 0)
            take_logs(part.values, floor[at, np.newaxis])
        elif settings.shapes:
            floor[at] = log_where_skewed(part)
        if search and not part.mostly_zero:
            search.add(part, floor[at])
    curves = tuple(search.curves().items()) if search else ()
    return Prepared(np.arange(X.shape[1]), fill, floor, below, above, curves).subset(columns)


def within_limits(X: Matrix) -> Matrix:
    """The matrix with its values beyond a limit filled from its own rows."""
    if not count_where(X, np.isinf).any():
        return X
    everything = np.arange(X.shape[1])
    below, above = np.zeros((2, X.shape[1]))
    for at, block in dense_blocks(X, everything):
        below[at], above[at] = limit_values(np.sort(block.T))
    return Prepared(everything, below, np.zeros(X.shape[1]), below, above).apply(X, keep_gaps=True)


def _common_levels(ones: Ints, sources: Ints) -> Flags:
    """True for numbers, and for each category's commonest levels. Ties go to the earlier name."""
    order = np.lexsort((-ones, sources))
    kept = np.empty(len(sources), dtype=bool)
    kept[order] = np.arange(len(order)) - sources[order].searchsorted(sources[order]) < MAX_LEVELS
    return kept
