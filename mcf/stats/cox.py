"""Cox's partial likelihood, with Efron's rule for ties. Each pass over the rows is linear, after one sort."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from types import ModuleType

import numpy as np

from mcf.arrays import Flags, Floats
from mcf.stats.likelihood import Point
from mcf.stats.time_order import TimeOrder


class RiskSets:
    """Who was at risk at each event. Every array that its methods take or give follows the rows as they were given."""

    def __init__(self, time: Floats, events: Flags) -> None:
        order = np.lexsort((~events, time))
        at = np.flatnonzero(events[order])
        self.events, self.event_rows, self.event_times = events, order[at], time[order[at]]
        first, reached = time[order].searchsorted(self.event_times), self.event_times.searchsorted(time, "right")
        before = np.where(events, self.event_times.searchsorted(time), reached)
        tied = (reached - before)[order[at]]
        self.layout = TimeOrder(order, first, first + tied, (at - first) / tied, reached, before)

    def totals(self, values: Floats) -> Floats:
        """For each event, the sum of the values over those at risk. Tied events leave by equal shares."""
        return self._by_column(_sums().totals, values, len(self.event_times))

    def exposed(self, steps: Floats) -> Floats:
        """For each row, the sum of each event's step by the share with which the row was in its risk set."""
        return self._by_column(_sums().exposed, steps, len(self.events))

    def _by_column(self, summed: Callable[[TimeOrder, Floats], Floats], values: Floats, length: int) -> Floats:
        sums = np.empty((length, *values.shape[1:]), order="F")
        for column in np.ndindex(values.shape[1:]):
            at = (slice(None), *column)
            sums[at] = summed(self.layout, np.array(values[at], dtype=float))
        return sums

    def expected(self, scores: Floats) -> tuple[float, Floats]:
        """The log-likelihood, and each row's expected events. The events less these are the martingale residuals."""
        expected, steps = _sums().expected(self.layout, np.array(scores, dtype=float))
        return float((scores[self.events] - scores.max()).sum() + np.log(steps).sum()), expected

    @cached_property
    def expected_of_equals(self) -> Floats:
        """Each row's expected events if all had the same hazard."""
        return self.expected(np.zeros(len(self.events)))[1]

    def log_hazard(self, scores: Floats, horizon: float) -> float:
        """The log of the cumulative hazard at the horizon for a score of 0: the intercept of a risk."""
        totals = self.totals(np.exp(scores - scores.max()))
        return float(np.log((1 / totals[self.event_times <= horizon]).sum()) - scores.max())


def _sums() -> ModuleType:
    # Numba is slow to import.
    from mcf.stats import risk_sums

    return risk_sums


@dataclass(frozen=True)
class Cox:
    """The log partial likelihood, less a ridge penalty of `ridge` / 2 times the squared parameters."""

    design: Floats
    sets: RiskSets
    ridge: float = 0.0

    def __call__(self, parameters: Floats) -> Point:
        scores = self.design @ parameters
        with np.errstate(divide="ignore", invalid="ignore"):
            value, expected = self.sets.expected(scores)
            means = self.means(scores)
        if not np.isfinite(value):
            return Point.impossible(parameters)
        scaled = self.design * np.sqrt(expected)[:, np.newaxis]
        curvature = scaled.T @ scaled - means.T @ means + self.ridge * np.eye(len(parameters))
        gradient = (self.sets.events - expected) @ self.design - self.ridge * parameters
        return Point(parameters, value - self.ridge / 2 * float(parameters @ parameters), gradient, curvature)

    def means(self, scores: Floats) -> Floats:
        """For each event, the columns' means over those at risk, weighted by their hazards."""
        rates = np.exp(scores - scores.max())
        return self.sets.totals(self.design * rates[:, np.newaxis]) / self.sets.totals(rates)[:, np.newaxis]
