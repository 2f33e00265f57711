"""How alike rows are, judged on a bounded number of columns, and which rows are near-copies."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mcf.arrays import Flags, Floats, Ints, Matrix, dense, distinct_counts
from mcf.cohort.copies import linked

SAMPLE_ROWS = 256
MAX_COLUMNS = 96
# Near-copies are sought within blocks of similar rows, so that time grows with the rows and not with their square.
BLOCK_ROWS = 400
CUTS = 10
MIN_FINE_COLUMNS, MIN_ROWS = 5, 24
# A row's neighbour is compared with the one of this rank, who is taken to be another patient.
FAR_RANK = 24
# How often unrelated rows may come so close: to say that a table has near-copies, and then to link them.
CHANCE_TO_DETECT, CHANCE_TO_LINK = 0.0005, 0.05
MIN_SHARE_OF_COPIES = 0.08


@dataclass(frozen=True, eq=False)
class Likeness:
    """Some columns of `X`, and what puts them on one scale.

    `order` is a shuffle of the rows that follows from their values, so that the file's order changes no sample.
    `fine` marks the columns that have many values and few gaps.
    """

    X: Matrix
    order: Ints
    columns: Ints
    centre: Floats
    spread: Floats
    fine: Flags

    @classmethod
    def of(cls, X: Matrix, order: Ints) -> "Likeness":
        offered = np.arange(0, X.shape[1], max(1, X.shape[1] // (4 * MAX_COLUMNS)))
        sample = cells(X, order[:SAMPLE_ROWS], offered)
        sample = np.sort(np.where(np.isfinite(sample), sample, np.nan), axis=0)
        filled, distinct = np.isfinite(sample).sum(axis=0), distinct_counts(sample)
        best = np.argsort(-distinct, kind="stable")[: min(MAX_COLUMNS, np.count_nonzero(distinct > 1))]
        least, low, centre, high, most = sample[np.outer(np.arange(5), filled[best] - 1) // 4, best]
        fine = (distinct[best] >= 10) & (filled[best] >= 0.7 * len(sample)) & (low < centre) & (centre < high)
        return cls(X, order, offered[best], centre, np.where(high > low, high - low, most - least), fine)

    def scaled(self, rows: Ints) -> Floats:
        """Values between -1 and 1, so that no outlier or unit counts for much. Gaps stay."""
        return np.tanh((cells(self.X, rows, self.columns) - self.centre) / self.spread)

    def distances(self, rows: Ints, others: Ints, used: Flags) -> Floats:
        """The mean squared difference of each pair, for the pairs that share a value in the `used` columns."""
        squares = (self.scaled(rows) - self.scaled(others))[:, used] ** 2
        shared = np.isfinite(squares).sum(axis=1)
        return np.nansum(squares, axis=1)[shared > 0] / shared[shared > 0]


def cells(X: Matrix, rows: Ints, columns: Ints) -> Floats:
    return X[np.ix_(rows, columns)] if isinstance(X, np.ndarray) else dense(X[rows][:, columns])


def squared_distances(points: Floats) -> Floats:
    """Between all rows, with gaps at the centre. A row is infinitely far from itself."""
    points = np.nan_to_num(points).astype(np.float32)
    lengths = (points**2).sum(axis=1)
    squares = np.maximum(lengths[:, np.newaxis] + lengths - 2 * points @ points.T, 1e-6)
    np.fill_diagonal(squares, np.inf)
    return squares


def near_copies(likeness: Likeness, rows: Ints) -> Ints | None:
    """A group number for each row of the table, if many of `rows` have a neighbour who is too close for chance."""
    if likeness.fine.sum() < MIN_FINE_COLUMNS or len(rows) < MIN_ROWS:
        return None
    probe = next(_blocks(likeness, rows, np.random.default_rng(0)))
    close = _close_pairs(likeness, probe, CHANCE_TO_DETECT, 0.65)
    if len(np.unique(close)) < max(6, MIN_SHARE_OF_COPIES * len(probe)):
        return None
    cuts = [np.random.default_rng(seed) for seed in range(CUTS if len(rows) > BLOCK_ROWS else 1)]
    for chance, ratio in ((CHANCE_TO_LINK, 0.75), (CHANCE_TO_DETECT, 0.5)):
        blocks = (block for rng in cuts for block in _blocks(likeness, rows, rng))
        # More rows and more cuts give chance more tries.
        pairs = [_close_pairs(likeness, block, chance / len(cuts), ratio) for block in blocks]
        groups = linked(len(likeness.order), *np.hstack(pairs))
        # A chain through much of the table is a cluster of patients, and no patient.
        if np.bincount(groups).max() <= max(FAR_RANK / 2, 0.1 * len(rows)):
            return groups
    return None


def _blocks(likeness: Likeness, rows: Ints, rng: np.random.Generator) -> Iterator[Ints]:
    """The rows, halved again and again along a few columns. Near-copies tend to stay together."""
    if len(rows) <= BLOCK_ROWS:
        yield rows
        return
    along = rng.choice(np.flatnonzero(likeness.fine), 1)
    values = cells(likeness.X, rows, likeness.columns[along])[:, 0]
    for half in np.array_split(rows[np.argpartition(values, len(rows) // 2)], 2):
        yield from _blocks(likeness, half, rng)


def _close_pairs(likeness: Likeness, rows: Ints, chance: float, most: float) -> Ints:
    """Pairs, as two rows of an array, that are nearer than a share of the way to the FAR_RANK-th neighbour of both.

    Within a ball in d dimensions, a neighbour lies inside a share s of the radius with probability s^d. Correlated
    columns make d small and close neighbours common, so d is estimated from the farther neighbours.
    """
    points = likeness.scaled(rows)[:, likeness.fine]
    recorded = np.isnan(points).mean(axis=1) <= 0.3
    rows, points = rows[recorded], points[recorded]
    if len(rows) < MIN_ROWS:
        return np.empty((2, 0), np.int64)
    squares, rank = squared_distances(points), min(FAR_RANK, len(rows) // 2)
    nearest = np.sort(squares, axis=1)
    far = nearest[:, rank - 1]
    inverse_dimension = np.log(far / nearest[:, rank // 2 - 1]).mean() / (2 * np.log(2))
    share = min(most, (chance / rank) ** inverse_dimension)
    return rows[np.array(np.nonzero(squares < share**2 * np.minimum.outer(far, far)))]
