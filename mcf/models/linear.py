"""The linear models that score a set of features."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from mcf.arrays import Flags, Floats, Ints, Matrix
from mcf.linear.design import build_design
from mcf.linear.guide import NO_GUIDE, build_guide, guiding_products, is_worth_guiding
from mcf.linear.scaling import Scaling
from mcf.linear.solver import solve, typical_curve
from mcf.stats.cox import Cox, RiskSets
from mcf.stats.likelihood import maximise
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
    @abstractmethod
    def path(self, loss: str, order: Ints, steps: Iterable[tuple[int, float]]) -> Iterator[LinearModel]:
        """For each size k and penalty C, a model of the top k columns of `order`."""

    def scores(self, loss: str, order: Ints, steps: Sequence[tuple[int, float]], X_test: Matrix) -> Floats:
        """Decision values for `X_test`, a row for each step of the path. Sizes must not fall."""
        top = order[: steps[-1][0]]
        models = [model.padded(len(top)) for model in self.path(loss, order, steps)]
        sums = X_test[:, top] @ np.array([model.coefficients for model in models]).T
        return np.ascontiguousarray(sums.T) + [[model.intercept] for model in models]

    def one(self, loss: str, features: int, C: float) -> LinearModel:
        """The model of all the features."""
        return next(self.path(loss, np.arange(features), [(features, C)]))


class LinearFits(Fits):
    """Fits "logistic" or "svm" to any of one table's scaled features, and keeps what such fits share."""

    def __init__(
        self, X: Matrix, y: Flags, scaling: Scaling, weights: Floats | None = None, rough: bool = False
    ) -> None:
        """`rough` fits stop well within a standard error of the optimum, not at it."""
        self._rough = rough
        self._design, self._y, self._scaling = build_design(X, scaling), y, scaling
        self._weights = np.ones(len(y)) if weights is None else np.asarray(weights, dtype=float)
        self._gram: Floats | None = None
        self._guides: dict[tuple[bytes, float], Floats] = {}
        self._found: dict[tuple[str, float, bytes], Floats] = {}

    def path(self, loss: str, order: Ints, steps: Iterable[tuple[int, float]]) -> Iterator[LinearModel]:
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
                found = solve(self._design, columns, self._y, C * self._weights, loss, start, guide=guide)
            yield _model(found, self._scaling.subset(top))

    def _fit_roughly(self, loss: str, columns: Ints, C: float, guide: Floats) -> Floats:
        """From zero, since a rough fit remembers its start: the same features must get the same weights."""
        ascending = columns.argsort()
        key = loss, C, columns[ascending].tobytes()
        if key not in self._found:
            costs, start = C * self._weights, np.zeros(len(columns))
            self._found[key] = solve(self._design, columns, self._y, costs, loss, start, guide=guide, rough=True)[
                ascending
            ]
        return self._found[key][ascending.argsort()]

    def _guide(self, loss: str, order: Ints, C: float) -> Floats:
        if self._gram is None:
            self._gram = guiding_products(self._design, self._rough)
        # Rounded, so that the two classifiers share a guide when their penalties match.
        curve = float(f"{typical_curve(self._y, C * self._weights, loss):.2g}")
        key = order.tobytes(), curve
        if key not in self._guides:
            self._guides[key] = build_guide(self._gram, order, curve)
        return self._guides[key]


class CoxFits(Fits):
    """Ridge Cox models, whatever `loss` says. Each intercept is the log baseline hazard at the horizon."""

    def __init__(self, X: Matrix, target: TimeToEvent, scaling: Scaling) -> None:
        self._X, self._horizon, self._scaling = X, target.horizon, scaling
        self._sets = RiskSets(target.time, target.events)

    def path(self, loss: str, order: Ints, steps: Iterable[tuple[int, float]]) -> Iterator[LinearModel]:
        found = np.zeros(0)
        for size, C in steps:
            scaling = self._scaling.subset(top := order[:size])
            design, start = scaling.apply(self._X[:, top]), np.append(found, np.zeros(len(top) - len(found)))
            found = maximise(Cox(design, self._sets, 1 / C), start).parameters
            yield _model(np.append(found, self._sets.log_hazard(design @ found, self._horizon)), scaling)


def fits_for(X: Matrix, outcome: Target | Flags, scaling: Scaling, rough: bool = False) -> Fits:
    target = as_target(outcome)
    if isinstance(target, TimeToEvent):
        return CoxFits(X, target, scaling)
    return LinearFits(X, target.events, scaling, rough=rough)


def fit_linear(
    X: Matrix, y: Flags, scaling: Scaling, loss: str, C: float, weights: Floats | None = None
) -> LinearModel:
    """One model of all the features, with `weights` per row."""
    return LinearFits(X, y, scaling, weights).one(loss, X.shape[1], C)


def _model(weights: Floats, scaling: Scaling) -> LinearModel:
    coefficients = weights[:-1] * scaling.factor
    return LinearModel(coefficients, float(weights[-1] - coefficients @ scaling.center))
