"""Allowing for a patient's repeated rows, which are no independent evidence. `patients` numbers each row's patient."""

import numpy as np
from scipy.special import stdtrit

from mcf.arrays import Floats, Ints
from mcf.stats.intervals import Z_95


def count_patients(patients: Ints) -> int:
    return len(np.unique(patients))


def has_repeats(patients: Ints) -> bool:
    return count_patients(patients) < len(patients)


def multiplier(patients: Ints) -> float:
    """The standard errors on each side of a 95% interval."""
    return float(stdtrit(count_patients(patients) - 1, 0.975)) if has_repeats(patients) else Z_95


def bessel_factor(patients: Ints) -> float:
    count = count_patients(patients)
    return count / (count - 1)


def margin(influences: Floats, patients: Ints) -> float:
    """Of a 95% interval, from each row's first-order effect on the estimate."""
    sums = np.bincount(patients, influences)
    return multiplier(patients) * float(np.sqrt(bessel_factor(patients) * sums @ sums))


def cluster_covariance(covariance: Floats, scores: Floats, patients: np.ndarray) -> Floats:
    """The sandwich estimate, from the model's own covariance and each row's share of the gradient."""
    names, cluster = np.unique(patients, return_inverse=True)
    totals = np.zeros((len(names), scores.shape[1]))
    np.add.at(totals, cluster, scores)
    influence = totals @ covariance
    return influence.T @ influence * len(names) / (len(names) - 1)
