"""Each feature's centre and spread, by a preset's rule."""

import numpy as np
from scipy import sparse

from mcf.arrays import Flags, Floats, Matrix
from mcf.compiled import kernel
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
    return _moments_by_row(np.ascontiguousarray(X, dtype=float))


@kernel
def _moments_by_row(X: Floats) -> tuple[Floats, Floats, Flags]:
    n, p = X.shape
    mean, squares, is_flag = np.zeros(p), np.zeros(p), np.ones(p, np.bool_)
    for i in range(n):
        for j in range(p):
            mean[j] += X[i, j]
            is_flag[j] &= (X[i, j] == 0) | (X[i, j] == 1)
    for j in range(p):
        mean[j] /= n
    for i in range(n):
        for j in range(p):
            squares[j] += (X[i, j] - mean[j]) * (X[i, j] - mean[j])
    for j in range(p):
        squares[j] /= n
    return mean, squares, is_flag


def _sparse_moments(X: sparse.csr_array) -> tuple[Floats, Floats, Flags]:
    n, p = X.shape
    columns = X.indices.astype(np.intp)
    mean = np.bincount(columns, X.data, p) / n
    zeros = n - np.bincount(columns, minlength=p)
    squares = np.bincount(columns, (X.data - mean[columns]) ** 2, p) + zeros * mean**2
    return mean, squares / n, np.bincount(columns[(X.data != 0) & (X.data != 1)], minlength=p) == 0
