"""A table's numbers, sorted once for all that the preparation learns from them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mcf.arrays import SPARSE_BELOW, Flags, Floats, Ints, Matrix, count_where, distinct_counts
from mcf.cohort.beyond_limits import limit_values
from mcf.cohort.shape_kernels import dense_counts, gather

# Few enough that one block's memory is used again for the next, and enough to make the calls for each cheap.
BLOCK_CELLS = 120_000
# A number with fewer values is a grade or a code, whose logarithm or spline nobody could read.
FEWEST_VALUES = 10


@dataclass(frozen=True, eq=False)
class SortedColumns:
    """A row for each of `features`, with limits filled and gaps as NaN. `ordered` has its `known` values first.

    Where they are `mostly_zero`, a row holds only one of its zeros, and `zeros` counts the rest.
    """

    features: Ints
    values: Floats
    ordered: Floats
    known: Ints
    zeros: Ints
    below: Floats
    above: Floats

    @property
    def mostly_zero(self) -> bool:
        return bool(self.zeros.any())

    @property
    def are_grades(self) -> Flags:
        return distinct_counts(self.ordered.T) < FEWEST_VALUES

    def medians(self) -> Floats:
        rows = np.arange(len(self.ordered))
        middles = (self.ordered[rows, (self.known - 1) // 2] + self.ordered[rows, self.known // 2]) / 2
        return np.where(self.zeros > 0, 0, middles)


def cell_counts(X: Matrix) -> Ints:
    """Three rows, for each column's gaps, its ones, and its values that are neither 0 nor 1."""
    if isinstance(X, np.ndarray):
        return dense_counts(np.ascontiguousarray(X, dtype=float))
    gaps, ones = count_where(X, np.isnan), count_where(X, lambda cells: cells == 1)
    return np.array([gaps, ones, count_where(X, lambda cells: cells != 0) - gaps - ones])


def sorted_columns(X: Matrix, features: Ints, known: Ints) -> Iterator[SortedColumns]:
    """A few at a time. `known` counts the cells of each of the table's columns that are no gap."""
    if isinstance(X, np.ndarray):
        X = np.ascontiguousarray(X, dtype=float)
        yield from (_sorted(at, gather(X, at), known[at], 0) for at in _blocks(features, X.shape[0]))
    elif len(features):
        by_feature = X.T.tocsr()
        stored = np.diff(by_feature.indptr)
        rare = (stored + 1 < SPARSE_BELOW * known)[features]
        for at in _blocks(features[~rare], X.shape[0]):
            yield _sorted(at, by_feature[at].toarray(), known[at], 0)
        for at in _blocks(features[rare], width := stored[features[rare]].max(initial=0) + 1):
            values = np.full((len(at), width), np.nan)
            values[np.arange(width) < stored[at, np.newaxis]], values[:, -1] = by_feature[at].data, 0
            yield _sorted(at, values, known[at], X.shape[0] - stored[at] - 1)


def _blocks(features: Ints, height: int) -> Iterator[Ints]:
    width = max(16, BLOCK_CELLS // height)
    return (features[start : start + width] for start in range(0, len(features), width))


def _sorted(features: Ints, values: Floats, known: Ints, zeros: Ints | int) -> SortedColumns:
    ordered, held = np.sort(values), known - zeros
    below, above = limit_values(ordered)
    if np.isinf([ordered[:, 0], ordered[np.arange(len(held)), held - 1]]).any():
        values = np.where(np.isinf(values), np.where(values < 0, below[:, np.newaxis], above[:, np.newaxis]), values)
        ordered = np.sort(values)
    return SortedColumns(features, values, ordered, held, known - held, below, above)
