"""The random forest of a long, dense table. Unlike XGBoost's, a node counts only the features that it has drawn."""

import numpy as np
from numpy.typing import NDArray

from mcf.arrays import Floats
from mcf.compiled import inner, kernel
from mcf.linear.scaling import Scaling
from mcf.linear.vectors import Indices
from mcf.models.training import TrainingSet
from mcf.settings.models import ModelSettings

Bins = NDArray[np.uint8]
# Quantiles of this many rows place the bins well enough.
EDGE_ROWS = 5_000
LEAST_GAIN = 1e-6


def drawn_votes(training: TrainingSet, X: Floats, bins: int, depth: int, share: float, leaf: float) -> Floats:
    """The mean vote of trees that each learn from a `share` of the rows. A leaf weighs at least `leaf`."""
    rng, trees = np.random.default_rng(training.seed), training.settings.rf_trees
    known, new = _binned(np.asarray(training.X), X, bins, rng)
    weights = np.column_stack([training.weights, training.weights * training.y]).astype(float)
    votes = np.zeros(len(X))
    for _ in range(trees):
        draws = rng.random(len(weights))
        rows = np.flatnonzero(draws <= max(share, draws.min())).astype(np.uint32)
        _add_tree(known, weights, rows, new, votes, bins, depth, float(leaf), rng.integers(2**31))
    return votes / trees


def warm_up() -> None:
    """Compile the kernels, or load them from the cache, by growing one tree."""
    X = np.arange(8.0).reshape(4, 2)
    training = TrainingSet(
        X, X[:, 0] > 3, np.ones(4), Scaling(np.zeros(2), np.ones(2)), ModelSettings(rf_trees=1), "", 0
    )
    drawn_votes(training, X, bins=2, depth=1, share=1.0, leaf=1.0)


def _binned(known: Floats, new: Floats, bins: int, rng: np.random.Generator) -> tuple[Bins, Bins]:
    """A row for each feature. The edges are quantiles of the training rows."""
    sample = np.sort(known[rng.permutation(len(known))[:EDGE_ROWS]].T)
    edges = np.ascontiguousarray(sample[:, np.arange(1, bins) * sample.shape[1] // bins])
    # A yes/no feature that is nearly always yes would otherwise have a single bin.
    edges[:, 0] = np.where(edges[:, 0] == sample[:, -1], sample[:, 0], edges[:, 0])
    return _place(np.ascontiguousarray(known, float), edges), _place(np.ascontiguousarray(new, float), edges)


@kernel
def _place(X: Floats, edges: Floats) -> Bins:
    placed = np.empty(X.shape[::-1], np.uint8)
    for row in range(X.shape[0]):
        for column in range(X.shape[1]):
            value, below = X[row, column], 0
            for at in range(edges.shape[1]):
                below += edges[column, at] < value
            placed[column, row] = below
    return placed


@kernel
def _add_tree(
    known: Bins, weights: Floats, rows: Indices, new: Bins, votes: Floats, bins: int, depth: int, leaf: float, seed: int
) -> None:
    """The new rows go down the tree as it grows, so it is never stored. They have no say in any split."""
    np.random.seed(seed)
    features, counts = np.arange(len(known)), np.empty((bins, 2))
    tried, scored = max(1, int(len(known) ** 0.5)), np.arange(len(votes)).astype(np.uint32)
    nodes = [(0, len(rows), 0, len(scored), 0)]
    while nodes:
        start, end, first, last, level = nodes.pop()
        members, total, events = rows[start:end], 0.0, 0.0
        for row in members:
            total += weights[row, 0]
            events += weights[row, 1]
        best, feature, cut = LEAST_GAIN, -1, 0
        if level < depth and total >= 2 * leaf and 0 < events < total:
            for draw in range(tried):
                other = np.random.randint(draw, len(features))
                features[draw], features[other] = features[other], features[draw]
                gain, at = _best_cut(known[features[draw]], weights, members, counts, total, events, leaf)
                if gain > best:
                    best, feature, cut = gain, features[draw], at
        if feature < 0:
            for row in scored[first:last]:
                votes[row] += events / total
        else:
            middle = start + _part(members, known[feature], cut)
            between = first + _part(scored[first:last], new[feature], cut)
            nodes.append((start, middle, first, between, level + 1))
            nodes.append((middle, end, between, last, level + 1))


@inner
def _best_cut(
    column: Bins, weights: Floats, rows: Indices, counts: Floats, total: float, events: float, leaf: float
) -> tuple[float, int]:
    """The greatest fall in squared error, and the last bin on its left."""
    counts[:] = 0
    for row in rows:
        counts[column[row], 0] += weights[row, 0]
        counts[column[row], 1] += weights[row, 1]
    best, cut, left, excess, rate = 0.0, 0, 0.0, 0.0, events / total
    for at in range(len(counts) - 1):
        left += counts[at, 0]
        excess += counts[at, 1] - rate * counts[at, 0]
        if left >= leaf and total - left >= leaf and excess**2 > best * left * (total - left):
            best, cut = excess**2 / (left * (total - left)), at
    return best * total, cut


@inner
def _part(rows: Indices, column: Bins, cut: int) -> int:
    """Moves the rows up to the cut to the front, and counts them. It has no branch for the processor to mispredict."""
    left = 0
    for at in range(len(rows)):
        row = rows[at]
        rows[at], rows[left] = rows[left], row
        left += column[row] <= cut
    return left
