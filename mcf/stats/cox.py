"""Cox's partial likelihood, with Efron's rule for ties. Each pass over the rows is linear, after one sort."""

from dataclasses import dataclass

import numpy as np

from mcf.arrays import Flags, Floats
from mcf.stats.likelihood import Point


class RiskSets:
    """Who was at risk at each event. Every array that its methods take or give follows the rows as they were given."""

    def __init__(self, time: Floats, events: Flags) -> None:
        self.events, self._order = events, np.lexsort((~events, time))
        times, happened = time[self._order], events[self._order]
        self._at = np.flatnonzero(happened)
        self.event_rows, self.event_times = self._order[self._at], times[self._at]
        # Events come first at their time, so each tie's rows are those from its risk set's first row to `_past`.
        self._first = times.searchsorted(self.event_times)
        tied = self.event_times.searchsorted(self.event_times, "right") - self.event_times.searchsorted(
            self.event_times
        )
        self._past, self._share = self._first + tied, (self._at - self._first) / tied
        self._reached = self.event_times.searchsorted(time, "right")
        self._before = np.where(events, self.event_times.searchsorted(time), self._reached)

    def totals(self, values: Floats) -> Floats:
        """For each event, the sum of the values over those at risk. Tied events leave by equal shares."""
        onward = np.zeros((len(values) + 1, *values.shape[1:]))
        np.cumsum(values[self._order[::-1]], axis=0, out=onward[-2::-1])
        share = self._share.reshape(-1, *[1] * (values.ndim - 1))
        return (1 - share) * onward[self._first] + share * onward[self._past]

    def exposed(self, steps: Floats) -> Floats:
        """For each row, the sum of each event's step by the share with which the row was in its risk set."""
        start = np.zeros((1, *steps.shape[1:]))
        share = self._share.reshape(-1, *[1] * (steps.ndim - 1))
        whole, gone = (np.concatenate([start, np.cumsum(each, axis=0)]) for each in (steps, share * steps))
        return whole[self._reached] - (gone[self._reached] - gone[self._before])

    def expected(self, scores: Floats) -> tuple[float, Floats]:
        """The log-likelihood, and each row's expected events. The events less these are the martingale residuals."""
        shifted = scores - scores.max()
        totals = self.totals(rates := np.exp(shifted))
        return float(shifted[self.events].sum() - np.log(totals).sum()), rates * self.exposed(1 / totals)

    def log_hazard(self, scores: Floats, horizon: float) -> float:
        """The log of the cumulative hazard at the horizon for a score of 0: the intercept of a risk."""
        totals = self.totals(np.exp(scores - scores.max()))
        return float(np.log((1 / totals[self.event_times <= horizon]).sum()) - scores.max())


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
            return Point(parameters, -np.inf, np.zeros(len(parameters)), np.eye(len(parameters)))
        scaled = self.design * np.sqrt(expected)[:, np.newaxis]
        curvature = scaled.T @ scaled - means.T @ means + self.ridge * np.eye(len(parameters))
        gradient = (self.sets.events - expected) @ self.design - self.ridge * parameters
        return Point(parameters, value - self.ridge / 2 * float(parameters @ parameters), gradient, curvature)

    def means(self, scores: Floats) -> Floats:
        """For each event, the columns' means over those at risk, weighted by their hazards."""
        rates = np.exp(scores - scores.max())
        return self.sets.totals(self.design * rates[:, np.newaxis]) / self.sets.totals(rates)[:, np.newaxis]
