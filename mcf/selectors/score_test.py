"""The filter for a time to an event: Cox's score test of each feature, with Breslow's rule for ties."""

import numpy as np
from scipy import sparse

from mcf.arrays import Floats, Ints, Matrix, column_slices
from mcf.selectors.contingency import ChiSquareScores, by_p_value
from mcf.stats.target import TimeToEvent

# A feature left with this share of its information, or less, is constant or repeats the known columns.
ROUNDING = 1e-9


def score_test(X: Matrix, target: TimeToEvent, given: Ints, known: Floats, score: Floats) -> ChiSquareScores:
    """Tests each feature beside the `given` ones, whose scaled values are `known` and whose Cox model gave `score`."""
    null = _NullModel(target, score)
    pull, squares, information = null.moments(X)
    if len(given):
        curved = null.curve(known)
        shared = X.T @ curved
        slopes = shared @ np.linalg.pinv(known.T @ curved, ROUNDING, hermitian=True)
        pull, information = pull - slopes @ (null.residuals @ known), information - (slopes * shared).sum(axis=1)
    varies = information > ROUNDING * squares
    statistic = np.divide(pull**2, information, out=np.zeros(len(pull)), where=varies)
    return by_p_value(statistic, varies.astype(np.int64), given)


class _NullModel:
    def __init__(self, target: TimeToEvent, score: Floats) -> None:
        self.latest_first, self.rates = np.argsort(-target.time, kind="stable"), np.exp(score - score.max())
        self.place = np.unique(target.time, return_inverse=True)[1]
        at_risk = np.bincount(self.place, self.rates)[::-1].cumsum()[::-1]
        steps = np.bincount(self.place, target.events) / at_risk
        self.expected = self.rates * steps.cumsum()[self.place]
        self.residuals = target.events - self.expected
        self.pair_steps = steps / at_risk

    def moments(self, X: Matrix) -> Floats:
        """Each column's gradient, its sum of squares over the risk sets, and that less their squared means.

        Two rows share the risk sets up to the earlier one's time, so one running sum from the latest row gives those.
        """
        order = self.latest_first
        rows = self.residuals[order], self.expected[order], self.rates[order]
        shared = self.pair_steps.cumsum()[self.place[order]]
        if not isinstance(X, np.ndarray):
            return _sparse_moments(X[order].tocsc(), *rows, shared)
        return np.hstack([_dense_moments(X[order, part], *rows, shared) for part in column_slices(X.shape)])

    def curve(self, columns: Floats) -> Floats:
        """The likelihood's curvature in the rows' scores, times these columns."""
        sums = np.zeros((len(self.pair_steps), columns.shape[1]))
        np.add.at(sums, self.place, self.rates[:, None] * columns)
        means = (sums[::-1].cumsum(axis=0)[::-1] * self.pair_steps[:, None]).cumsum(axis=0)
        return self.expected[:, None] * columns - self.rates[:, None] * means[self.place]


def _dense_moments(X: Floats, residuals: Floats, expected: Floats, rates: Floats, shared: Floats) -> Floats:
    X = X - X[0]
    weighted, squares = X * rates[:, None], expected @ X**2
    return np.array([residuals @ X, squares, squares - shared @ (weighted * (2 * weighted.cumsum(axis=0) - weighted))])


def _sparse_moments(X: sparse.csc_array, residuals: Floats, expected: Floats, rates: Floats, shared: Floats) -> Floats:
    # A column without zeros may lie far from zero, where its squares would swamp its spread.
    is_full = np.diff(X.indptr) == X.shape[0]
    weighted, running = X.data * rates[X.indices], np.empty(len(X.data))
    for j in range(X.shape[1]):
        cells = slice(X.indptr[j], X.indptr[j + 1])
        weighted[cells].cumsum(out=running[cells])
    pairs = sparse.csc_array((weighted * (2 * running - weighted), X.indices, X.indptr), X.shape)
    squares = expected @ X.power(2)
    moments = np.array([residuals @ X, squares, squares - shared @ pairs])
    moments[:, is_full] = _dense_moments(X[:, is_full].toarray(), residuals, expected, rates, shared)
    return moments
