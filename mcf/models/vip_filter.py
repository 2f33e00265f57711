"""The second paper's filter: a feature must matter in a PLS-DA, and differ between the classes on its own."""

import numpy as np

from mcf.arrays import Flags, Floats, Ints, Matrix
from mcf.settings.models import VipScreen
from mcf.stats.association import own_p_values
from mcf.stats.effects import moments
from mcf.stats.multiplicity import fdr_adjusted


def vip_kept(cutoffs: VipScreen, X: Matrix, recorded: Matrix, y: Flags, pareto: bool = False) -> Ints:
    """`X` is `recorded` with its gaps filled, which only the PLS-DA needs."""
    important = vip_scores(X, y, cutoffs.components, pareto) > cutoffs.vip
    return np.flatnonzero(important & (fdr_adjusted(own_p_values(recorded, y)) <= cutoffs.fdr))


def vip_scores(X: Matrix, y: Flags, components: int, pareto: bool = False) -> Floats:
    """Variable importance in projection. Its mean square over the features that vary is 1.

    The table is neither centred nor deflated in place, so a sparse one stays sparse.
    """
    mean, variance = moments(X)
    varies = np.sqrt(variance) > 1e-11 * np.abs(mean)
    factor = varies / np.where(varies, variance, 1) ** (0.25 if pareto else 0.5)
    residual, earlier, importance = y - y.mean(), np.empty((0, len(y))), np.zeros(X.shape[1])
    for _ in range(components):
        weights = (residual @ X) * factor
        latent = X @ (weights * factor) - mean @ (weights * factor)
        latent -= (earlier @ latent) @ earlier
        if abs(latent @ residual) < 1e-12:
            break
        latent /= np.linalg.norm(latent)
        explained = latent @ residual
        importance += explained**2 * weights**2 / (weights @ weights)
        residual, earlier = residual - explained * latent, np.vstack([earlier, latent])
    return np.sqrt(varies.sum() * importance / (importance.sum() or 1))
