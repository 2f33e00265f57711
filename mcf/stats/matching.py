"""Predictive mean matching, as an estimator for scikit-learn's imputer. Importing this file loads scikit-learn."""

from collections.abc import Callable
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator

from mcf.arrays import Floats

DONORS = 5
# Keeps the fit defined where columns are aliased, as a share of each column's own sum of squares.
RIDGE = 1e-5


class MeanMatching(BaseEstimator):
    """Answers with the value of a known row whose prediction is close.

    The imputer's own `sample_posterior` draws each cell apart, so a model's error averages out over the cells and
    intervals come out too narrow. Here all cells share one draw of the coefficients. The generator comes by a call,
    since the imputer copies its estimator for each column, and copied generators would all draw alike.
    """

    def __init__(self, generator: Callable[[], np.random.Generator]) -> None:
        self.generator = generator

    def fit(self, X: Floats, y: Floats) -> Self:
        random = self.generator()
        self.centre_ = X.mean(axis=0)
        self.scale_ = np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), np.inf)
        design, target = (X - self.centre_) / self.scale_, y - y.mean()
        inverse = np.linalg.inv(design.T @ design + RIDGE * len(X) * np.eye(X.shape[1]))
        coefficients = inverse @ (target @ design)
        means = design @ coefficients
        spread = np.sqrt(np.sum((target - means) ** 2) / random.chisquare(max(len(X) - X.shape[1] - 1, 1)))
        self.drawn_ = coefficients + spread * np.linalg.cholesky(inverse) @ random.normal(size=X.shape[1])
        order = np.argsort(means, kind="stable")
        self.means_, self.values_ = means[order], y[order]
        return self

    def predict(self, X: Floats) -> Floats:
        means = (X - self.centre_) / self.scale_ @ self.drawn_
        donors = min(DONORS, len(self.means_))
        # The nearest donors are a run in the sorted means, which moves on where its two ends are equally far.
        first = np.searchsorted((self.means_[:-donors] + self.means_[donors:]) / 2, means)
        # Where many rows share a prediction, as with categories alone, any of them may give.
        low = self.means_.searchsorted(self.means_[first], "left")
        high = self.means_.searchsorted(self.means_[first + donors - 1], "right")
        return self.values_[self.generator().integers(low, high)]
