"""How alike lists of features are."""

import numpy as np

from mcf.arrays import Floats, Ints


def nogueira_index(times_chosen: Ints, lists: int, n_features: int) -> float:
    """Nogueira's stability: 1 for identical lists, about 0 for lists drawn at random.

    It is NaN for a single list, and for lists that hold every feature.
    """
    share = times_chosen / lists
    mean_share = share.sum() / n_features
    if lists < 2 or not 0 < mean_share < 1:
        return np.nan
    variance = lists / (lists - 1) * (share * (1 - share)).sum() / n_features
    return float(1 - variance / (mean_share * (1 - mean_share)))


def shared_counts(lists: list[Ints]) -> Floats:
    """For each pair of lists, how many features they have in common."""
    return np.array([[len(np.intersect1d(first, second)) for second in lists] for first in lists])
