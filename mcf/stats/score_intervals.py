"""Score intervals, which never claim more than the number of patients allows.

Each holds every true value from which the one seen is within 1.96 of that true value's own standard error. So it leans
towards 0.5, and has a width even at 0 or 1.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import ndtri

from mcf.arrays import Floats
from mcf.stats.intervals import Estimate, corrected_mean

_GRID = np.linspace(0, 1, 10_001)


def share_score_interval(share: float, patients: int) -> Estimate:
    """Wilson's 95% interval."""
    return _score_interval(share, lambda true: true * (1 - true) / patients)


def auc_score_interval(auc: float, positives: int, negatives: int) -> Estimate:
    """The 95% interval on Hanley and McNeil's variance, with the mean class size for both, as Newcombe proposed."""
    others, pairs = (positives + negatives) / 2 - 1, int(positives) * int(negatives)
    return _score_interval(
        auc, lambda true: true * (1 - true) * (1 + others * ((1 - true) / (2 - true) + true / (1 + true))) / pairs
    )


def cross_validated_auc(fold_aucs: Floats, test_to_train: float, positives: int, negatives: int) -> Estimate:
    """The mean over folds with the corrected interval, widened where needed to hold the score interval.

    A few folds can agree by luck, most of all near an AUC of 1. Cross-validation cannot know more than one fixed
    model tested on all of the patients would.
    """
    corrected = corrected_mean(fold_aucs, test_to_train)
    return widened(corrected, auc_score_interval(float(corrected.value), positives, negatives))


def widened(estimate: Estimate, least: Estimate) -> Estimate:
    return Estimate(estimate.value, np.fmin(estimate.low, least.low), np.fmax(estimate.high, least.high))


def _score_interval(seen: float, variance: Callable[[Floats], Floats]) -> Estimate:
    true = np.append(_GRID, seen)
    plausible = true[(true - seen) ** 2 <= ndtri(0.975) ** 2 * variance(true)]
    return Estimate(np.array(seen), plausible.min(), plausible.max())
