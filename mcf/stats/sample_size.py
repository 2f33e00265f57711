"""The fewest patients on which to develop a prediction model (Riley and others, 2019). Every R² is Cox and Snell's."""

from dataclasses import dataclass
from math import ceil, exp, expm1, log, log1p, sqrt

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import entr, expit, logit, ndtri

from mcf.arrays import Floats

SHRINKAGE = 0.9
# The most that Nagelkerke's R² may be overstated by, and the margin of error of the overall risk.
OPTIMISM = MARGIN = 0.05
# The share of the greatest possible R² to assume when nothing better is known.
DEFAULT_SHARE = 0.15
_Z = 1.96


@dataclass(frozen=True)
class Minimum:
    """The patients needed for little shrinkage, for little optimism in R², and for a precise overall risk."""

    shrinkage: int
    optimism: int
    overall_risk: int

    @property
    def patients(self) -> int:
        return max(self.shrinkage, self.optimism, self.overall_risk)


def two_class_minimum(parameters: int, r2: float, prevalence: float) -> Minimum:
    precise = ceil((_Z / MARGIN) ** 2 * prevalence * (1 - prevalence))
    return Minimum(*_against_overfitting(parameters, r2, two_class_max_r2(prevalence)), precise)


def survival_minimum(parameters: int, r2: float, rate: float, horizon: float, follow_up: float) -> Minimum:
    """`rate` is in events per unit of time, and `follow_up` is the mean. The overall risk is that at `horizon`.

    The third criterion is solved for the patients at which the risk's interval is within `MARGIN` on both sides.
    """
    survival = exp(-rate * horizon)
    # The risk is concave in the rate, so its lower limit is the further one.
    rate_margin = log1p(MARGIN / survival) / horizon
    precise = ceil((_Z / rate_margin) ** 2 * rate / follow_up)
    return Minimum(*_against_overfitting(parameters, r2, survival_max_r2(rate, follow_up)), precise)


def two_class_max_r2(prevalence: float) -> float:
    return -expm1(-2 * _entropy(prevalence))


def survival_max_r2(rate: float, follow_up: float) -> float:
    events = rate * follow_up
    return -expm1(2 * events * (log(events) - 1))


def r2_from_auc(auc: float, prevalence: float) -> float:
    """For a score that is normal with one variance in both classes (Riley, Van Calster and Collins, 2021)."""
    gap = sqrt(2) * ndtri(np.clip(auc, 0.5, 1 - 1e-12))
    nodes, weights = np.polynomial.hermite_e.hermegauss(100)
    left = sum(
        share * np.average(_entropy(expit(logit(prevalence) + gap * (nodes + centre))), weights=weights)
        for share, centre in ((prevalence, gap / 2), (1 - prevalence, -gap / 2))
    )
    return max(-expm1(-2 * (_entropy(prevalence) - left)), 0.0)


def r2_from_c_index(c_index: float, event_share: float) -> float:
    """By way of Royston's D (Jinks and others, 2015) and O'Quigley's R², as Riley and others advise."""
    above = max(c_index - 0.5, 0.0)
    variance = np.pi / 8 * (5.50 * above + 10.26 * above**3) ** 2
    return -expm1(-event_share * log1p(variance))


def _against_overfitting(parameters: int, r2: float, max_r2: float) -> tuple[int, int]:
    if not 0 < r2 <= max_r2:
        raise ValueError(f"R² must be above 0 and at most {max_r2:.3f} for this outcome, not {r2:g}.")
    first, second = (
        ceil(parameters / ((shrinkage - 1) * log1p(-r2 / shrinkage)))
        for shrinkage in (SHRINKAGE, r2 / (r2 + OPTIMISM * max_r2))
    )
    return first, second


def _entropy(risk: ArrayLike) -> Floats:
    return entr(risk) + entr(np.subtract(1, risk))
