"""AW-SVM and AW-LR: absolute weights in a linear model, updated as features leave instead of refitted."""

from copy import copy
from typing import Self

import numpy as np

from mcf.arrays import Flags, Floats, Ints
from mcf.compiled import brief_kernel
from mcf.linear.design import Design, combine_columns, project_on_columns
from mcf.linear.least_squares import LeastSquares, Products, least_squares
from mcf.linear.solver import solve
from mcf.selectors.elimination import borda_points

# A patient this close to the margin pulls on no weight, and may stay on either side of it.
ON_MARGIN = 1e-11
BLOCK_PIVOTS, MAX_PIVOTS = 10, 60
# A lazy SVM looks again at who is inside its margin when the survivors have fallen to this share.
LAZY_SHARE = 0.8


class RegressionVoter:
    """Ridge regression of the outcome. The design must be centred, which stands in for a free intercept."""

    _fit: LeastSquares

    def __init__(self, design: Design, y: Flags | Floats, alpha: float, known: Products | None = None) -> None:
        self._known = known
        self._design, self._target, self._ridge = design, y - y.mean(), alpha
        self._twins = _twin_groups(design)
        self._start(np.arange(design.n_features), np.ones(len(y), bool))

    def scores(self, survivors: Ints) -> Floats:
        return _share_among_twins(np.abs(self._weights(survivors)), self._twins, survivors)

    def copy(self) -> Self:
        twin = copy(self)
        twin._fit = self._fit.copy()
        return twin

    def _weights(self, columns: Ints) -> Floats:
        self._narrow(columns)
        return self._fit.weights()[self._fit.alive]

    def _narrow(self, columns: Ints) -> None:
        fit = self._fit
        # Starting afresh at each halving sheds rounding errors and the rows of dropped features.
        departed = _departed(fit.columns, fit.alive, columns)
        if 2 * len(columns) < len(fit.columns) or not fit.drop(departed):
            self._start(columns, fit.included)

    def _start(self, columns: Ints, included: Flags) -> None:
        self._fit = least_squares(self._design, columns, self._target, included, self._ridge, self._known)
        self._known = self._fit.products


class SvmVoter(RegressionVoter):
    """The squared-hinge SVM is a ridge regression of ±1 on just the patients who are inside its margin."""

    def __init__(
        self, design: Design, y: Flags | Floats, C: float, known: Products | None = None, lazy: bool = False
    ) -> None:
        self._known = known
        self._lazy, self._settled_with = lazy, design.n_features
        self._design, self._target, self._ridge = design, self._margins(y), 0.5 / C
        self._twins = _twin_groups(design)
        self._latest, self._intercept = np.zeros(design.n_features + 1), np.array([design.n_features])
        self._solve_afresh(np.arange(design.n_features + 1))

    @staticmethod
    def _margins(y: Flags | Floats) -> Floats:
        return np.where(y, 1.0, -1.0)

    def _weights(self, columns: Ints) -> Floats:
        waits = self._lazy and len(columns) > LAZY_SHARE * self._settled_with
        if not waits:
            self._settled_with = len(columns)
        columns = np.concatenate((columns, self._intercept))
        self._narrow(columns)
        weights = self._fit.weights()[self._fit.alive] if waits or self._settle() else self._solve_afresh(columns)
        self._remember(columns, weights)
        return weights[:-1]

    def _remember(self, columns: Ints, weights: Floats) -> None:
        self._latest = np.zeros(len(self._latest))
        self._latest[columns] = weights

    def _solve_afresh(self, columns: Ints) -> Floats:
        costs = np.full(len(self._target), 0.5 / self._ridge)
        # A slight penalty makes the gradient large, and its rounding error with it.
        tolerance = max(1e-9, 1e-14 * costs.sum())
        y, start = self._target > 0, self._latest[columns]
        weights = solve(self._design, columns, y, costs, "svm", start, tolerance, rough=self._lazy)
        self._start(columns, self._target * combine_columns(self._design, columns, weights) < 1)
        return self._fit.weights() if self._lazy else weights

    def _settle(self) -> bool:
        """Move patients across the margin until all are on their side. False if solving afresh is quicker."""
        allowance = 50 + len(self._target) // 8
        for pivot in range(MAX_PIVOTS):
            rows = _misplaced(self._fit.fitted(), self._target, self._fit.included)
            if not len(rows):
                return True
            # Moving all at once can go round in circles. Moving only the first cannot (Murty's rule).
            rows = rows if pivot < BLOCK_PIVOTS else rows[:1]
            allowance -= len(rows)
            if allowance < 0:
                break
            self._fit.toggle(rows)
            if self._lazy:
                return True
        return False


class ResidualSvmVoter(SvmVoter):
    """Parts positive martingale residuals from negative ones, and asks of each patient a margin as wide as theirs.

    So a patient who was censored early, of whom little is known, asks for almost none.
    """

    @staticmethod
    def _margins(y: Flags | Floats) -> Floats:
        return y / (y.std() or 1.0)

    def _solve_afresh(self, columns: Ints) -> Floats:
        """Newton's method: a ridge regression on those inside the margin, halving any step that does not help."""
        weights = self._latest[columns]
        for _ in range(MAX_PIVOTS):
            cost, inside = self._cost(columns, weights)
            self._start(columns, inside)
            if self._lazy and weights.any():
                break
            if not len(_misplaced(self._fit.fitted(), self._target, inside)):
                break
            trials = (weights + (self._fit.weights() - weights) / 2**halvings for halvings in range(30))
            weights = next((trial for trial in trials if self._cost(columns, trial)[0] < cost), weights)
        return self._fit.weights()

    def _cost(self, columns: Ints, weights: Floats) -> tuple[float, Flags]:
        short = np.sign(self._target) * (self._target - combine_columns(self._design, columns, weights))
        return float(self._ridge * weights @ weights + (short[short > 0] ** 2).sum()), short > 0


def _twin_groups(design: Design) -> Ints | None:
    """A shared number for columns that are equal but for their sign, or None if there are none such."""
    probe = np.random.default_rng(0).normal(size=design.n_rows)
    prints = np.abs(project_on_columns(design, np.arange(design.n_features), probe))
    # Points are shared within 1e-9, so on this scale the logarithms must agree to 1e-13.
    points, groups = np.unique(borda_points(1e4 * np.log(prints + 1e-300)), return_inverse=True)
    return groups if len(points) < len(groups) else None


def _share_among_twins(scores: Floats, twins: Ints | None, survivors: Ints) -> Floats:
    """In an ill-conditioned fit, rounding alone could part the scores of identical columns."""
    if twins is None:
        return scores
    groups = twins[survivors]
    return np.bincount(groups, scores)[groups] / np.bincount(groups)[groups]


@brief_kernel
def _departed(columns: Ints, alive: Flags, survivors: Ints) -> Ints:
    """The places of live columns that are not among the survivors. Both lists ascend."""
    places, found, matched = np.empty(len(columns), np.int64), 0, 0
    for place in range(len(columns)):
        if matched < len(survivors) and columns[place] == survivors[matched]:
            matched += 1
        elif alive[place]:
            places[found] = place
            found += 1
    return places[:found]


@brief_kernel
def _misplaced(fitted: Floats, margins: Floats, included: Flags) -> Ints:
    rows, found = np.empty(len(margins), np.int64), 0
    for row in range(len(margins)):
        if margins[row] * (fitted[row] - margins[row]) * (2.0 * included[row] - 1) > ON_MARGIN:
            rows[found] = row
            found += 1
    return rows[:found]
