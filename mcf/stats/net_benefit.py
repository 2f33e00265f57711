"""Vickers and Elkin's net benefit, which a decision curve plots."""

import numpy as np

from mcf.arrays import Flags, Floats


def net_benefit(y: Flags, risks: Floats, thresholds: Floats, prevalence: float | None = None) -> Floats:
    """True positives per patient, less false positives weighted by the odds of each threshold.

    A patient is treated at a risk at or above the threshold. `prevalence` replaces the share of events in `y`.
    """
    share = y.mean() if prevalence is None else prevalence
    sensitivity, false_alarms = (1 - np.sort(own).searchsorted(thresholds) / len(own) for own in (risks[y], risks[~y]))
    return share * sensitivity - (1 - share) * false_alarms * thresholds / (1 - thresholds)
