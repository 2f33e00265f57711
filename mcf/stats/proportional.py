"""Cox's model without a ridge: Firth's penalty, each row's influence, and the test of proportional hazards."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
from scipy.linalg import eigvalsh
from scipy.special import chdtrc

from mcf.arrays import Floats
from mcf.stats.cox import Cox, RiskSets
from mcf.stats.likelihood import Point
from mcf.stats.target import TimeToEvent

FLAT_SHARE = 1e-7


@dataclass(frozen=True)
class PartialLikelihood:
    """Cox's, with Firth's penalty if asked (Heinze and Schemper, 2001)."""

    design: Floats
    sets: RiskSets
    horizon: float
    firth: bool = False
    # The parameters before the coefficients.
    leading: ClassVar[int] = 0

    def __call__(self, parameters: Floats) -> Point:
        """Where hazards are too far apart to be summed, the value is minus infinity."""
        with np.errstate(all="ignore"):
            found = self._at(parameters)
            if np.isfinite(found.value + found.gradient.sum() + found.curvature.sum()):
                return found
        return Point.impossible(parameters)

    def is_flat(self, point: Point) -> bool:
        """Whether some direction has lost nearly all its curvature, so that rounding sets any further step."""
        start = self(np.zeros(len(point.parameters)))
        return bool((eigvalsh(point.curvature, start.curvature) < FLAT_SHARE).any())

    def _at(self, parameters: Floats) -> Point:
        plain = Cox(self.design, self.sets)(parameters)
        if not (self.firth and np.isfinite(plain.value + plain.curvature.sum())):
            return plain
        sizes, axes = np.linalg.eigh(plain.curvature)
        if sizes[0] <= 0:
            return plain._replace(value=-np.inf)
        pull = _Moments(self.design, self.sets, parameters).skew((axes / sizes) @ axes.T)
        return plain._replace(value=plain.value + np.log(sizes).sum() / 2, gradient=plain.gradient + pull / 2)

    def intercept(self, parameters: Floats) -> float:
        return self.sets.log_hazard(self.design @ parameters, self.horizon)

    def row_gradients(self, parameters: Floats) -> Floats:
        """The score residuals."""
        found, sets = _Moments(self.design, self.sets, parameters), self.sets
        _, first, tied = np.unique(sets.event_times, return_index=True, return_counts=True)
        # Tied events are each held against the mean of their tie's means.
        usual = np.repeat(np.add.reduceat(found.means, first) / tied[:, None], tied, axis=0)
        shares = found.by_row(found.means) - self.design * found.expected[:, None]
        shares[sets.event_rows] += self.design[sets.event_rows] - usual
        return shares

    def information(self, parameters: Floats, weights: Floats) -> Floats:
        """The curvature, with each row's part of it weighted."""
        found, X = _Moments(self.design, self.sets, parameters), self.design
        cross = (X.T * weights) @ found.by_row(found.means)
        squares = (X.T * weights * found.expected) @ X + (found.means.T * found.by_event(weights)) @ found.means
        return squares - cross - cross.T


class _Moments:
    """Of the columns over each event's risk set, where rows are weighted by their hazards."""

    def __init__(self, X: Floats, sets: RiskSets, coefficients: Floats) -> None:
        scores = X @ coefficients
        self._X, self._sets, self._rates = X, sets, np.exp(scores - scores.max())
        self._totals = sets.totals(self._rates)
        self.means, self.expected = self.by_event(X), self.by_row(np.ones(len(self._totals)))

    def by_event(self, values: Floats) -> Floats:
        """The mean of the rows' values in each risk set."""
        return (self._sets.totals((values.T * self._rates).T).T / self._totals).T

    def by_row(self, values: Floats) -> Floats:
        """The sum of the events' values, each by the chance that the event was this row's."""
        return (self._sets.exposed((values.T / self._totals).T).T * self._rates).T

    def covariance(self, weights: Floats) -> Floats:
        """A weighted sum over the events."""
        return (self._X.T * self.by_row(weights)) @ self._X - (self.means.T * weights) @ self.means

    def skew(self, inverse: Floats) -> Floats:
        """The gradient of the log determinant of the information, from the information's `inverse`."""
        X, means, turned = self._X, self.means, self.means @ inverse
        lengths = ((X @ inverse) * X).sum(axis=1)
        of_rows = self.expected * lengths - 2 * (X * self.by_row(turned)).sum(axis=1)
        return of_rows @ X + (2 * (turned * means).sum(axis=1) - self.by_event(lengths)) @ means


class ScoreTest(NamedTuple):
    statistic: float
    degrees: int
    p_value: float


def proportional_hazards(
    X: Floats, target: TimeToEvent, coefficients: Floats, members: Sequence[Sequence[int]]
) -> tuple[list[ScoreTest], ScoreTest]:
    """Grambsch and Therneau's tests that effects do not drift with time, on the Kaplan–Meier scale.

    There is one for each predictor, whose columns `members` lists, and then the global one. Penalised coefficients
    will do, since the test takes out what refitting them would gain. With nothing to test, a p-value is NaN.
    """
    sets, scales = RiskSets(target.time, target.events), np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), 1)
    X = (X - X.mean(axis=0)) / scales
    found = _Moments(X, sets, coefficients * scales)
    when = 1 - target.life_table.survival(np.nextafter(sets.event_times, -np.inf))
    when -= when.mean()
    residuals = X[sets.event_rows] - found.means
    plain, cross, drift = (found.covariance(when**power) for power in range(3))
    refit = cross @ np.linalg.pinv(plain, 1e-10, hermitian=True)
    score, variance = when @ residuals - refit @ residuals.sum(axis=0), drift - refit @ cross

    def test(columns: list[int]) -> ScoreTest:
        sizes, axes = np.linalg.eigh(variance[np.ix_(columns, columns)])
        real = sizes > 1e-10 * len(when)
        statistic, degrees = float(((score[columns] @ axes)[real] ** 2 / sizes[real]).sum()), int(real.sum())
        return ScoreTest(statistic, degrees, float(chdtrc(degrees, statistic)) if degrees else np.nan)

    return [test(list(columns)) for columns in members], test(list(range(X.shape[1])))
