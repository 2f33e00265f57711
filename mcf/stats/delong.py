"""DeLong's interval, which is right for fixed scores on an independent cohort."""

import numpy as np

from mcf.arrays import Flags, Floats
from mcf.stats.intervals import Z_95, Estimate, around
from mcf.stats.roc import auc
from mcf.stats.score_intervals import unseen_pairs


def delong_variance(y: Flags, scores: Floats) -> float:
    """The variance of the AUC. It needs two patients of each class."""
    return float(sum(placed.var(ddof=1) / len(placed) for placed in placements(y, scores)))


def delong_interval(y: Flags, scores: Floats) -> Estimate:
    """The AUC with its 95% interval, which is NaN with fewer than two patients of a class.

    DeLong's variance vanishes as the classes part, so the margin is at least that of the pairs that may go unseen.
    """
    positives, negatives = y.sum(), (~y).sum()
    variance = delong_variance(y, scores) if min(positives, negatives) > 1 else np.nan
    margin = np.maximum(Z_95 * np.sqrt(variance), unseen_pairs(positives, negatives))
    return around(auc(y, scores), margin, (0, 1))


def placements(y: Flags, scores: Floats) -> tuple[Floats, Floats]:
    """For each patient, the share of the other class that is ranked rightly against them. A tie counts half."""
    return _share_below(scores[y], scores[~y]), 1 - _share_below(scores[~y], scores[y])


def _share_below(scores: Floats, others: Floats) -> Floats:
    others = np.sort(others)
    return (others.searchsorted(scores, "left") + others.searchsorted(scores, "right")) / (2 * len(others))
