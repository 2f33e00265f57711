"""Kaplan–Meier and Nelson–Aalen estimates. Of an event and a censoring at one time, the event came first."""

from dataclasses import dataclass

import numpy as np

from mcf.arrays import Flags, Floats, Ints


@dataclass(frozen=True, eq=False)
class LifeTable:
    """For each distinct time, ascending: how many rows were `at_risk`, and how many had the event or were censored."""

    times: Floats
    at_risk: Ints
    events: Ints
    censored: Ints

    @classmethod
    def of(cls, time: Floats, events: Flags) -> "LifeTable":
        times, places, leaving = np.unique(time, return_inverse=True, return_counts=True)
        had = np.bincount(places[events], minlength=len(times))
        return cls(times, leaving[::-1].cumsum()[::-1], had, leaving - had)

    def survival(self, at: Floats | float) -> Floats:
        """The chance of having no event up to and including these times."""
        return self._steps(1, np.cumprod(1 - self.events / self.at_risk), at)

    def hazard(self, at: Floats | float) -> Floats:
        """The cumulative hazard."""
        return self._steps(0, np.cumsum(self.events / self.at_risk), at)

    def followed(self, at: Floats | float, just_before: bool = False) -> Floats:
        """The chance of not having been censored by these times: the reverse Kaplan–Meier estimate."""
        return self._steps(1, self._followed(), at, just_before)

    @property
    def median_follow_up(self) -> float:
        """NaN where fewer than half would have been censored by the last time."""
        reached = self.times[self._followed() <= 0.5]
        return float(reached[0]) if len(reached) else np.nan

    def _followed(self) -> Floats:
        return np.cumprod(1 - self.censored / np.maximum(self.at_risk - self.events, 1))

    def _steps(self, start: float, values: np.ndarray, at: Floats | float, just_before: bool = False) -> Floats:
        return np.append(start, values)[self.times.searchsorted(at, "left" if just_before else "right")]
