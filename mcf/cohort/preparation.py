"""What is learnt from the training rows before any selector sees them: kept features, gap filling and logs."""

from dataclasses import dataclass

import numpy as np

from mcf.arrays import Flags, Floats, Ints, Matrix, binary_columns, compact, count_where, dense_blocks
from mcf.errors import InputError

MAX_LEVELS = 30
IMPUTATIONS = {"median": "Median", "half-minimum": "Half the minimum"}


@dataclass(frozen=True)
class Preparation:
    """`max_missing` is the largest share of gaps that a feature may have among the training rows."""

    log: bool = False
    pareto: bool = False
    impute: str = "median"
    max_missing: float = 1.0

    def __post_init__(self) -> None:
        if self.impute not in IMPUTATIONS:
            raise InputError(f"Unknown way to fill gaps '{self.impute}'. Choose from {', '.join(IMPUTATIONS)}.")
        if not 0 <= self.max_missing <= 1:
            raise InputError(f"The limit on gaps is a share from 0 to 1, not {self.max_missing}.")


@dataclass(frozen=True)
class Prepared:
    """A fitted preparation of the features at `columns`.

    A gap becomes `fill`. Where `floor` is positive, x then becomes log2(max(x, floor) / floor), which keeps zeros zero.
    """

    columns: Ints
    fill: Floats
    floor: Floats

    def subset(self, kept: Ints) -> "Prepared":
        return Prepared(self.columns[kept], self.fill[kept], self.floor[kept])

    def apply(self, X: Matrix, keep_gaps: bool = False) -> Matrix:
        X = X.copy() if np.array_equal(self.columns, np.arange(X.shape[1])) else compact(X[:, self.columns])
        cells, at = (X, slice(None)) if isinstance(X, np.ndarray) else (X.data, X.indices)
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
    for at, block in dense_blocks(X, columns[~binary[columns]]):
        ordered = np.sort(block.T)
        lowest = _half_minimum(ordered) if settings.log or settings.impute != "median" else ordered[:, 0]
        fill[at] = _median(ordered) if settings.impute == "median" else lowest
        floor[at] = np.maximum(lowest, 0) if settings.log else 0
    return Prepared(columns, fill[columns], floor[columns])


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


def _half_minimum(ordered: Floats) -> Floats:
    """Half the smallest positive value of each sorted row, or the smallest value where some are negative."""
    smallest_positive = ordered[np.arange(len(ordered)), (ordered > 0).argmax(axis=1)]
    return np.where(ordered[:, 0] < 0, ordered[:, 0], smallest_positive / 2)
