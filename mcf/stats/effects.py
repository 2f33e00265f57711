"""How columns with gaps differ between the classes, and go together."""

from collections.abc import Callable

import numpy as np

from mcf.arrays import Flags, Floats, Matrix
from mcf.stats.roc import ratio


def standardised_differences(X: Matrix, y: Flags) -> Floats:
    """Positive mean minus negative mean, over the root of the two classes' mean variance. Gaps are left out."""
    (mean, variance), (other_mean, other_variance) = moments(X[y]), moments(X[~y])
    return ratio(mean - other_mean, np.sqrt((variance + other_variance) / 2))


def moments(X: Matrix) -> tuple[Floats, Floats]:
    """Each column's mean and sample variance, leaving gaps out."""
    known = X.shape[0] - _mapped(X, np.isnan).sum(axis=0)
    filled = _mapped(X, np.nan_to_num)
    mean = ratio(filled.sum(axis=0), known)
    if isinstance(X, np.ndarray):
        squares = np.nansum((X - mean) ** 2, axis=0)
    else:
        squares = np.maximum((filled * filled).sum(axis=0) - known * mean**2, 0)
    return mean, ratio(squares, known - 1)


def _mapped(X: Matrix, function: Callable[[Floats], np.ndarray]) -> Matrix:
    if isinstance(X, np.ndarray):
        return function(X)
    return type(X)((function(X.data), X.indices, X.indptr), shape=X.shape)


def correlations(X: Matrix, feature: Floats) -> Floats:
    """Pearson's correlation of each column with `feature`, over the patients who have both."""
    known = np.flatnonzero(~np.isnan(feature))
    X, feature = X[known], feature[known] - feature[known].mean()
    gaps, filled = _mapped(X, np.isnan).astype(float), _mapped(X, np.nan_to_num)
    pairs, sums = len(feature) - gaps.sum(axis=0), filled.sum(axis=0)
    own_sums, own_squares = feature.sum() - feature @ gaps, feature @ feature - (feature * feature) @ gaps
    spreads = (pairs * (filled * filled).sum(axis=0) - sums**2) * (pairs * own_squares - own_sums**2)
    # A handful of shared patients correlates by chance.
    spreads[pairs < min(10, len(feature))] = 0
    return np.clip(ratio(pairs * (feature @ filled) - sums * own_sums, np.sqrt(np.maximum(spreads, 0))), -1, 1)
