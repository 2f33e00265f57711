"""The linear models that score a set of features."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from mcf.arrays import Flags, Floats, Ints, Matrix
from mcf.linear.cox import solve_cox
from mcf.linear.design import build_design, combine_columns
from mcf.linear.guide import NO_GUIDE, build_guide, guiding_products, is_worth_guiding
from mcf.linear.scaling import Scaling
from mcf.linear.solver import solve, typical_curve
from mcf.stats.cox import RiskSets
from mcf.stats.target import Target, TimeToEvent, as_target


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


class Fits(ABC):
    """Fits models to any of one table's scaled features, and keeps what such fits share."""

    def __init__(self, X: Matrix, scaling: Scaling, rough: bool) -> None:
        """`rough` fits stop well within a standard error of the optimum, not at it."""
        self._design, self._scaling, self._rough = build_design(X, scaling), scaling, rough
        self._gram: Floats | None = None
        self._guides: dict[tuple[bytes, float], Floats] = {}
        self._found: dict[tuple[str, float, bytes], Floats] = {}

    @abstractmethod
    def _solve(self, loss: str, columns: Ints, C: float, start: Floats, guide: Floats) -> Floats:
        """The weights of `columns`, of which the last is the intercept's."""

    @abstractmethod
    def _typical_curve(self, loss: str, C: float) -> float:
        """About the mean second derivative of a patient's loss."""

    def path(self, loss: str, order: Ints, steps: Iterable[tuple[int, float]]) -> Iterator[LinearModel]:
        """For each size k and penalty C, a model of the top k columns of `order`."""
        found, steps = np.zeros(1), list(steps)
        used = order[: max((size for size, _ in steps), default=0)]
        is_guided = is_worth_guiding(self._design, len(steps), len(used), self._rough)
        for size, C in steps:
            top = order[:size]
            columns = np.append(top, self._design.n_features)
            guide = self._guide(loss, used, C) if is_guided else NO_GUIDE
            if self._rough:
                found = self._fit_roughly(loss, columns, C, guide)
            else:
                start = np.concatenate([found[:-1], np.zeros(len(top) + 1 - len(found)), found[-1:]])
                found = self._solve(loss, columns, C, start, guide)
            yield _model(found, self._scaling.subset(top))

    def scores(self, loss: str, order: Ints, steps: Sequence[tuple[int, float]], X_test: Matrix) -> Floats:
        """Decision values for `X_test`, a row for each step of the path. Sizes must not fall."""
        top = order[: steps[-1][0]]
        models = [model.padded(len(top)) for model in self.path(loss, order, steps)]
        sums = X_test[:, top] @ np.array([model.coefficients for model in models]).T
        return np.ascontiguousarray(sums.T) + [[model.intercept] for model in models]

    def one(self, loss: str, features: int, C: float) -> LinearModel:
        """The model of all the features."""
        return next(self.path(loss, np.arange(features), [(features, C)]))

    def _fit_roughly(self, loss: str, columns: Ints, C: float, guide: Floats) -> Floats:
        """From zero, since a rough fit remembers its start: the same features must get the same weights."""
        ascending = columns.argsort()
        key = loss, C, columns[ascending].tobytes()
        if key not in self._found:
            self._found[key] = self._solve(loss, columns, C, np.zeros(len(columns)), guide)[ascending]
        return self._found[key][ascending.argsort()]

    def _guide(self, loss: str, order: Ints, C: float) -> Floats:
        if self._gram is None:
            self._gram = guiding_products(self._design, self._rough)
        # Rounded, so that the two classifiers share a guide when their penalties match.
        curve = float(f"{self._typical_curve(loss, C):.2g}")
        key = order.tobytes(), curve
        if key not in self._guides:
            self._guides[key] = build_guide(self._gram, order, curve)
        return self._guides[key]


class LinearFits(Fits):
    """The loss is "logistic" or "svm"."""

    def __init__(
        self, X: Matrix, y: Flags, scaling: Scaling, weights: Floats | None = None, rough: bool = False
    ) -> None:
        super().__init__(X, scaling, rough)
        self._y, self._weights = y, np.ones(len(y)) if weights is None else np.asarray(weights, dtype=float)

    def _solve(self, loss: str, columns: Ints, C: float, start: Floats, guide: Floats) -> Floats:
        return solve(self._design, columns, self._y, C * self._weights, loss, start, guide=guide, rough=self._rough)

    def _typical_curve(self, loss: str, C: float) -> float:
        return typical_curve(self._y, C * self._weights, loss)


class CoxFits(Fits):
    """Ridge Cox models, whatever `loss` says. Each intercept is the log baseline hazard at the horizon."""

    def __init__(self, X: Matrix, target: TimeToEvent, scaling: Scaling, rough: bool = False) -> None:
        super().__init__(X, scaling, rough)
        self._sets, self._horizon = RiskSets(target.time, target.events), target.horizon

    def _solve(self, loss: str, columns: Ints, C: float, start: Floats, guide: Floats) -> Floats:
        weights = solve_cox(self._design, columns, self._sets, C, start, guide, self._rough)
        weights[-1] = self._sets.log_hazard(combine_columns(self._design, columns, weights), self._horizon)
        return weights

    def _typical_curve(self, loss: str, C: float) -> float:
        return C * float(self._sets.events.mean())


def fits_for(X: Matrix, outcome: Target | Flags, scaling: Scaling, rough: bool = False) -> Fits:
    target = as_target(outcome)
    if isinstance(target, TimeToEvent):
        return CoxFits(X, target, scaling, rough)
    return LinearFits(X, target.events, scaling, rough=rough)


def fit_linear(
    X: Matrix, y: Flags, scaling: Scaling, loss: str, C: float, weights: Floats | None = None
) -> LinearModel:
    """One model of all the features, with `weights` per row."""
    return LinearFits(X, y, scaling, weights).one(loss, X.shape[1], C)


def _model(weights: Floats, scaling: Scaling) -> LinearModel:
    coefficients = weights[:-1] * scaling.factor
    return LinearModel(coefficients, float(weights[-1] - coefficients @ scaling.center))
