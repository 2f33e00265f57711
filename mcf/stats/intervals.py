"""Means over splits, with intervals that allow for overlapping training sets."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri, stdtrit

from mcf.arrays import Floats
from mcf.stats.roc import ratio


@dataclass(frozen=True)
class Estimate:
    """Values with their 95% intervals, one for each column of the input."""

    value: Floats
    low: Floats
    high: Floats

    def columns(self, name: str) -> dict[str, Floats]:
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}

    def short_of_perfect(self, low: Floats | float) -> "Estimate":
        """Splits that all score 1 have no spread, yet prove no perfection. There the interval starts at `low`."""
        return Estimate(self.value, np.where(self.low == 1, low, self.low)[()], self.high)


def corrected_mean(values: Floats, test_to_train: float, bounds: tuple[float, float] = (0, 1)) -> Estimate:
    """The mean over J splits (the first axis), with Nadeau and Bengio's interval.

    The variance is s²·(1/J + n_test/n_train), with Student's t on J − 1 degrees of freedom.
    One split gives no interval.
    """
    splits, mean = len(values), values.mean(axis=0)
    margin = mean * np.nan
    if splits > 1:
        margin = stdtrit(splits - 1, 0.975) * values.std(axis=0, ddof=1) * np.sqrt(1 / splits + test_to_train)
    return Estimate(mean, np.clip(mean - margin, *bounds), np.clip(mean + margin, *bounds))


def corrected_ratio(numerators: Floats, denominators: Floats, test_to_train: float) -> Estimate:
    """A ratio of counts summed over splits, such as precision, with the corrected interval.

    Summing first keeps the splits where the ratio is undefined, which a mean of ratios would have to drop.
    Each split enters the interval through its first-order effect on the ratio.
    """
    typical = denominators.mean(axis=0)
    overall = ratio(numerators.mean(axis=0), typical)
    estimate = corrected_mean(overall + ratio(numerators - overall * denominators, typical), test_to_train)
    # Wilson's bound, with each patient counted once.
    patients = typical * (1 + 1 / test_to_train)
    return estimate.short_of_perfect(patients / (patients + ndtri(0.975) ** 2))
