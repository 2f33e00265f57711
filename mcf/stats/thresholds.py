"""Turning scores into calls. A patient is flagged when the score is above the threshold."""

from dataclasses import dataclass

import numpy as np

from mcf.arrays import Flags, Floats, Ints
from mcf.stats.roc import flagged_counts


def youden_threshold(y: Flags, scores: Floats, weights: Floats | None = None) -> float:
    """Midway between the two neighbouring scores where sensitivity plus specificity is greatest.

    Of equally good cuts the middle one is taken. Equal scores flag nobody, and a single class gives NaN.
    """
    if y.all() or not y.any():
        return np.nan
    levels, positives, negatives = flagged_counts(y, scores, weights)
    if len(levels) == 1:
        return float(levels[0])
    # Whole numbers, unless weighted, so that ties are exact.
    gains = (positives * negatives[-1] - negatives * positives[-1])[:-1]
    best = np.flatnonzero(gains == gains.max())
    cut = best[len(best) // 2]
    return float((levels[cut] + levels[cut + 1]) / 2)


def cross_fitted_thresholds(y: Flags, scores: Floats, parts: Ints) -> Floats:
    """For each held-out score, the Youden threshold of the scores outside its part.

    All of a patient's scores, from every repeat, must share one part.
    """
    order = np.argsort(-scores)
    y, scores, sorted_parts, thresholds = y[order], scores[order], parts[order], np.empty(len(y))
    for part in np.unique(parts):
        others = sorted_parts != part
        thresholds[parts == part] = youden_threshold(y[others], scores[others])
    return thresholds


def once_each(patients: Ints) -> Floats:
    """A weight for each held-out score, so that a patient counts once however many repeats scored them."""
    return 1 / np.bincount(patients)[patients]


def call_rates(y: Flags, flagged: Flags, weights: Floats) -> tuple[float, float]:
    """Sensitivity and specificity."""
    return float(np.average(flagged[y], weights=weights[y])), float(np.average(~flagged[~y], weights=weights[~y]))


def predictive_values(sensitivity: float, specificity: float, prevalence: float) -> tuple[float, float]:
    """The positive and the negative predictive value. NaN where nobody gets that call."""
    caught, cleared = sensitivity * prevalence, specificity * (1 - prevalence)
    flagged, unflagged = caught + (1 - specificity) * (1 - prevalence), cleared + (1 - sensitivity) * prevalence
    return caught / flagged if flagged else np.nan, cleared / unflagged if unflagged else np.nan


@dataclass(frozen=True)
class Thousand:
    """What happens to 1,000 patients. The four counts add up to exactly that."""

    caught: int
    missed: int
    false_alarms: int
    cleared: int

    @property
    def flagged(self) -> int:
        return self.caught + self.false_alarms


def of_thousand(sensitivity: float, specificity: float, prevalence: float) -> Thousand:
    ill = round(1000 * prevalence)
    caught, cleared = round(ill * sensitivity), round((1000 - ill) * specificity)
    return Thousand(caught, ill - caught, 1000 - ill - cleared, cleared)
