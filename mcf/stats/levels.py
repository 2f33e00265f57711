"""How a category differs between two classes. `counts` has a row for each class and a column for each level."""

import numpy as np
from scipy import special

from mcf.arrays import Ints
from mcf.stats.association import FEWEST_EXPECTED, two_by_two

DRAWS = 100_000


def level_difference(counts: Ints) -> float:
    """Yang and Dalton's standardised difference: Mahalanobis' distance between the classes' shares. It has no sign."""
    if not counts.sum(axis=1).all():
        return np.nan
    if not counts.all(axis=0).any():
        return np.inf
    shares = counts / counts.sum(axis=1, keepdims=True)
    covariance = (np.diag(shares.sum(axis=0)) - shares.T @ shares) / 2
    # The shares add up to one, so the first says nothing more.
    gap = (shares[0] - shares[1])[1:]
    return float(np.sqrt(gap @ np.linalg.lstsq(covariance[1:, 1:], gap, rcond=None)[0]))


def level_p_value(counts: Ints) -> float:
    """Pearson's test, or Fisher's where a count under 5 is expected: from random tables, beyond two levels."""
    counts = counts[:, counts.any(axis=0)]
    sizes, totals = counts.sum(axis=1), counts.sum(axis=0)
    if len(totals) < 2 or not sizes.all():
        return np.nan
    if len(totals) == 2:
        return float(two_by_two(sizes[:, np.newaxis], counts[:, :1])[0])
    expected = np.outer(sizes, totals) / sizes.sum()
    if expected.min() >= FEWEST_EXPECTED:
        return float(special.chdtrc(len(totals) - 1, ((counts - expected) ** 2 / expected).sum()))
    tables = np.vstack([counts[0], np.random.default_rng(0).multivariate_hypergeometric(totals, sizes[0], DRAWS)])
    log_factorials = special.gammaln(np.arange(totals.max() + 1) + 1)
    rarity = (log_factorials[tables] + log_factorials[totals - tables]).sum(axis=1)
    return float(np.mean(rarity >= rarity[0] - 1e-7))
