"""Score intervals, which never claim more than the number of patients allows.

Each holds every true value from which the one seen is within 1.96 of that true value's own standard error. So it leans
towards 0.5, and has a width even at 0 or 1.
"""

from collections.abc import Callable

import numpy as np

from mcf.arrays import Floats
from mcf.stats.intervals import Z_95, Estimate
from mcf.stats.roc import ratio

HALVINGS = 45


def share_score_interval(share: Floats | float, patients: Floats | float) -> Estimate:
    """Wilson's 95% interval."""
    return _score_interval(share, lambda true: ratio(true * (1 - true), np.asarray(patients)))


def auc_score_interval(auc: Floats | float, positives: int, negatives: int) -> Estimate:
    """The 95% interval on Hanley and McNeil's variance, with the mean class size for both, as Newcombe proposed."""
    others, pairs = (positives + negatives) / 2 - 1, np.asarray(float(positives) * float(negatives))
    return _score_interval(
        auc, lambda true: ratio(true * (1 - true) * (1 + others * ((1 - true) / (2 - true) + true / (1 + true))), pairs)
    )


def unseen_pairs(positives: int, negatives: int) -> float:
    """The largest share of all pairs of patients that could well have no example among these patients."""
    return float(auc_score_interval(0, positives, negatives).high)


def difference_score_interval(difference: Floats, positives: int, negatives: int) -> Estimate:
    """For a paired difference in AUC, whose size is a share of pairs too: those that only the better method gets right.

    Either method may also win pairs of a kind that these patients do not show.
    """
    size, unseen = np.abs(difference), unseen_pairs(positives, negatives)
    won = auc_score_interval(size, positives, negatives)
    near, far = np.minimum(won.low, size - unseen), np.clip(size + unseen, won.high, 1)
    return Estimate(difference, np.where(difference < 0, -far, near), np.where(difference < 0, -near, far))


def _score_interval(value: Floats | float, variance: Callable[[Floats], Floats]) -> Estimate:
    seen = np.asarray(value, dtype=float)

    def limit(end: float) -> Floats:
        inside, outside = seen, np.full_like(seen, end)
        for _ in range(HALVINGS):
            true = (inside + outside) / 2
            plausible = (true - seen) ** 2 <= Z_95**2 * variance(true)
            inside, outside = np.where(plausible, true, inside), np.where(plausible, outside, true)
        return inside[()]

    return Estimate(seen, limit(0), limit(1))
