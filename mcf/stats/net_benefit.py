"""Vickers and Elkin's net benefit, which a decision curve plots."""

import numpy as np

from mcf.arrays import Flags, Floats


def net_benefit(
    y: Flags, risks: Floats, thresholds: Floats, prevalence: float | None = None, weights: Floats | None = None
) -> Floats:
    """True positives per patient, less false positives weighted by the odds of each threshold.

    A patient is treated at a risk at or above the threshold. `prevalence` replaces the share of events in `y`.
    """
    weights = np.ones(len(y)) if weights is None else weights
    share = np.average(y, weights=weights) if prevalence is None else prevalence
    sensitivity, false_alarms = (_treated(risks[members], weights[members], thresholds) for members in (y, ~y))
    return share * sensitivity - (1 - share) * false_alarms * thresholds / (1 - thresholds)


def _treated(risks: Floats, weights: Floats, thresholds: Floats) -> Floats:
    order = risks.argsort()
    below = np.append(0, weights[order].cumsum())
    return 1 - below[risks[order].searchsorted(thresholds)] / below[-1]
