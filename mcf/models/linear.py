"""The two linear classifiers that score a set of features."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from mcf.arrays import Flags, Floats, Ints, Matrix
from mcf.linear.design import build_design
from mcf.linear.scaling import Scaling
from mcf.linear.solver import gram_if_worthwhile, solve


@dataclass(frozen=True)
class LinearModel:
    """In the original units of the features."""

    coefficients: Floats
    intercept: float

    def decision(self, X: Matrix) -> Floats:
        return X @ self.coefficients + self.intercept

    def padded(self, features: int) -> "LinearModel":
        """The same model for rows with further features, which it ignores."""
        return LinearModel(np.append(self.coefficients, np.zeros(features - len(self.coefficients))), self.intercept)


class LinearFits:
    """Fits "logistic" or "svm" to any of one table's scaled features, and keeps what such fits share."""

    def __init__(
        self, X: Matrix, y: Flags, scaling: Scaling, weights: Floats | None = None, rough: bool = False
    ) -> None:
        """`rough` fits stop well within a standard error of the optimum, not at it."""
        self._rough = rough
        self._design, self._y, self._scaling = build_design(X, scaling), y, scaling
        self._weights = np.ones(len(y)) if weights is None else np.asarray(weights, dtype=float)
        self._gram = gram_if_worthwhile(self._design)

    def path(self, loss: str, order: Ints, steps: Iterable[tuple[int, float]]) -> Iterator[LinearModel]:
        """For each size k and penalty C, a model of the top k columns of `order`. Each starts from the one before."""
        found = np.zeros(1)
        for size, C in steps:
            top = order[:size]
            start = np.concatenate([found[:-1], np.zeros(len(top) + 1 - len(found)), found[-1:]])
            columns = np.append(top, self._design.n_features)
            found = solve(
                self._design, columns, self._y, C * self._weights, loss, start, gram=self._gram, rough=self._rough
            )
            yield _model(found, self._scaling.subset(top))

    def scores(self, loss: str, order: Ints, steps: Sequence[tuple[int, float]], X_test: Matrix) -> Floats:
        """Decision values for `X_test`, a row for each step of the path. Sizes must not fall."""
        X_top = X_test[:, order[: steps[-1][0]]]
        return np.array([model.padded(X_top.shape[1]).decision(X_top) for model in self.path(loss, order, steps)])


def fit_linear(
    X: Matrix, y: Flags, scaling: Scaling, loss: str, C: float, weights: Floats | None = None
) -> LinearModel:
    """One model of all the features, with `weights` per row."""
    return next(LinearFits(X, y, scaling, weights).path(loss, np.arange(X.shape[1]), [(X.shape[1], C)]))


def _model(weights: Floats, scaling: Scaling) -> LinearModel:
    coefficients = weights[:-1] * scaling.factor
    return LinearModel(coefficients, float(weights[-1] - coefficients @ scaling.center))
