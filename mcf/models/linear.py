"""The two linear classifiers that score a set of features."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mcf.arrays import Flags, Floats, Ints, Matrix
from mcf.selectors.design import build_design
from mcf.selectors.scaling import Scaling
from mcf.selectors.solver import solve


@dataclass(frozen=True)
class LinearModel:
    """In the original units of the features."""

    coefficients: Floats
    intercept: float

    def decision(self, X: Matrix) -> Floats:
        return X @ self.coefficients + self.intercept


def fit_linear(
    X: Matrix,
    y: Flags,
    scaling: Scaling,
    loss: str,
    C: float,
    weights: Floats | None = None,
    start: LinearModel | None = None,
) -> LinearModel:
    """Fit "logistic" or "svm" to the scaled features, with `weights` per row.

    `start` only saves time: it is a model of the same columns, or of the first few of them.
    """
    p = X.shape[1]
    costs = np.full(len(y), float(C)) if weights is None else C * np.asarray(weights, dtype=float)
    guess = np.zeros(p + 1) if start is None else _scaled_weights(start, scaling)
    return _model(solve(build_design(X, scaling), np.arange(p + 1), y, costs, loss, guess), scaling)


def score_sizes(
    X: Matrix,
    y: Flags,
    scaling: Scaling,
    order: Ints,
    sizes: Sequence[int],
    loss: str,
    C: float,
    X_test: Matrix,
) -> Floats:
    """Decision values for `X_test` from the top k columns of `order`, one row for each ascending size k."""
    top = order[: max(sizes, default=0)]
    scaling = scaling.subset(top)
    design, costs = build_design(X[:, top], scaling), np.full(len(y), float(C))
    weights = np.zeros(len(top) + 1)
    X_test, decisions = X_test[:, top], np.empty((len(sizes), X_test.shape[0]))
    for row, size in enumerate(sizes):
        columns = np.append(np.arange(min(size, len(top))), len(top))
        found = solve(design, columns, y, costs, loss, weights[columns])
        weights[:] = 0.0
        weights[columns] = found
        decisions[row] = _model(weights, scaling).decision(X_test)
    return decisions


def _model(weights: Floats, scaling: Scaling) -> LinearModel:
    coefficients = weights[:-1] * scaling.factor
    return LinearModel(coefficients, float(weights[-1] - coefficients @ scaling.center))


def _scaled_weights(model: LinearModel, scaling: Scaling) -> Floats:
    known = scaling.subset(slice(len(model.coefficients)))
    weights = np.zeros(len(scaling.factor) + 1)
    np.divide(model.coefficients, known.factor, out=weights[: len(known.factor)], where=known.factor != 0)
    weights[-1] = model.intercept + model.coefficients @ known.center
    return weights
