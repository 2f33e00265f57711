"""Each feature's centre and spread, by a preset's rule."""

import numpy as np
from scipy import sparse

from mcf.arrays import Flags, Floats, Matrix
from mcf.linear.design import BLOCK_ROWS
from mcf.linear.scaling import Scaling
from mcf.settings.selection import PRESETS, SelectorSettings


def fit_scaling(X: Matrix, settings: SelectorSettings) -> Scaling:
    moments = _dense_moments if isinstance(X, np.ndarray) else _sparse_moments
    mean, variance, is_flag = moments(X)
    # Rounding in the mean leaves a constant column a trace of variance.
    varies = np.sqrt(variance) > 1e-11 * np.abs(mean)
    spread = np.where(varies, variance, 1.0) ** (0.25 if settings.pareto else 0.5)
    if PRESETS[settings.preset].centers_flags:
        return Scaling(mean, np.where(is_flag, 2.0, 1 / spread) * varies)
    return Scaling(np.where(is_flag, 0.0, mean), np.where(is_flag, 1.0, 1 / spread) * varies)


def _dense_moments(X: Floats) -> tuple[Floats, Floats, Flags]:
    mean, squares, is_flag = X.mean(axis=0), np.zeros(X.shape[1]), np.ones(X.shape[1], bool)
    for start in range(0, len(X), BLOCK_ROWS):
        block = X[start : start + BLOCK_ROWS]
        centered, flags = block - mean, block[:, is_flag]
        squares += np.einsum("ij,ij->j", centered, centered)
        is_flag[is_flag] = ((flags == 0) | (flags == 1)).all(axis=0)
    return mean, squares / len(X), is_flag


def _sparse_moments(X: sparse.csr_array) -> tuple[Floats, Floats, Flags]:
    n, p = X.shape
    columns = X.indices.astype(np.intp)
    mean = np.bincount(columns, X.data, p) / n
    zeros = n - np.bincount(columns, minlength=p)
    squares = np.bincount(columns, (X.data - mean[columns]) ** 2, p) + zeros * mean**2
    return mean, squares / n, np.bincount(columns[(X.data != 0) & (X.data != 1)], minlength=p) == 0
