"""Estimates with intervals, and those of means over splits, which allow for overlapping training sets."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri, stdtrit

from mcf.arrays import Floats
from mcf.stats.roc import ratio

Z_95 = float(ndtri(0.975))
_NONE: Floats = np.empty(0)


@dataclass(frozen=True)
class Estimate:
    """Values with their 95% intervals, one for each column of the input. Hindsight may have raised one not `honest`."""

    value: Floats
    low: Floats
    high: Floats
    honest: bool = True

    @classmethod
    def bare(cls, value: Floats | float, honest: bool = True) -> "Estimate":
        """Of a kind that has no interval, as against one whose interval is undefined."""
        return cls(np.asarray(value), _NONE, _NONE, honest)

    def optimistic(self) -> "Estimate":
        """No interval allows for hindsight, so it has none."""
        return self.bare(self.value, honest=False)

    @property
    def has_interval(self) -> bool:
        return np.size(self.low) == np.size(self.value)

    @property
    def stated(self) -> str:
        """One figure with its interval, for a sentence."""
        return f"{self.value:.3f} (95% interval {self.low:.3f} to {self.high:.3f})"

    def columns(self, name: str) -> dict[str, Floats]:
        name = name if self.honest else f"optimistic_{name}"
        return {name: self.value} | ({f"{name}_low": self.low, f"{name}_high": self.high} if self.has_interval else {})

    def mapped(self, rising: Callable[[Floats], Floats]) -> "Estimate":
        """On another scale."""
        return Estimate(rising(self.value), rising(self.low), rising(self.high), self.honest)

    def holding(self, least: "Estimate") -> "Estimate":
        """Widened where needed to hold another interval. Where there is no interval, there stays none."""
        return Estimate(self.value, np.minimum(self.low, least.low), np.maximum(self.high, least.high), self.honest)


UNDEFINED = Estimate(*np.full(3, np.nan))


def around(value: Floats | float, reach: Floats | float, bounds: tuple[float, float] = (-np.inf, np.inf)) -> Estimate:
    middle = np.asarray(value)[()]
    return Estimate(middle, np.clip(middle - reach, *bounds), np.clip(middle + reach, *bounds))


def corrected_mean(values: Floats, test_to_train: float, bounds: tuple[float, float] = (0, 1)) -> Estimate:
    """The mean over J splits (the first axis), with Nadeau and Bengio's interval.

    The variance is s²·(1/J + n_test/n_train), with Student's t on J − 1 degrees of freedom.
    One split gives no interval.
    """
    splits, mean = len(values), values.mean(axis=0)
    margin = mean * np.nan
    if splits > 1:
        margin = stdtrit(splits - 1, 0.975) * values.std(axis=0, ddof=1) * np.sqrt(1 / splits + test_to_train)
    return around(mean, margin, bounds)


def corrected_ratio(numerators: Floats, denominators: Floats, test_to_train: float) -> Estimate:
    """A ratio of counts summed over splits, such as precision, with the corrected interval.

    Summing first keeps the splits where the ratio is undefined, which a mean of ratios would have to drop.
    Each split enters the interval through its first-order effect on the ratio.
    """
    typical = denominators.mean(axis=0)
    overall = ratio(numerators.mean(axis=0), typical)
    return corrected_mean(overall + ratio(numerators - overall * denominators, typical), test_to_train)
