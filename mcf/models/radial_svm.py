"""The support vector machine with a radial kernel."""

import math

import numpy as np

from mcf.arrays import Floats, Ints, Matrix, dense
from mcf.models.training import TrainingSet, for_distances, rare_and_common
from mcf.stats.effects import moments
from mcf.stats.roc import settled

# The kernel of this many patients takes 800 MB, and the time grows faster still.
MOST_PATIENTS = 10_000
BLOCK_ROWS = 1_000
# LIBSVM holds the kernel in single precision. Patients on the margin, often most of them, differ only beyond this.
SOUND_DECIMALS = 4
# Up to this many features, a sparse table's kernel is worked out densely.
DENSE_FEATURES = 500
CACHED_ROWS = 128
# Far enough from everybody for a kernel of 0, yet its square fits in single precision.
FARTHEST = 1e15


def rbf_scores(training: TrainingSet, X: Matrix) -> Floats:
    """LIBSVM is handed the whole kernel, which one matrix product gives far sooner than its own loops."""
    from sklearn.metrics.pairwise import rbf_kernel
    from sklearn.svm import SVC

    rows, scaling = _within_limit(training), training.scaling
    known = for_distances(training.X[rows], scaling)
    gamma = training.settings.svm_gamma / (np.nansum(moments(known)[1]) or 1)
    # A low cost shrinks the scores' differences and their errors alike.
    decimals = SOUND_DECIMALS + max(0, -math.floor(math.log10(training.settings.svm_cost)))
    kernel, tolerance = rbf_kernel, 10.0 ** -(decimals + 1)
    if training.shortcuts and (isinstance(known, np.ndarray) or known.shape[1] <= DENSE_FEATURES):
        kernel, tolerance = _single_kernel, 10 * tolerance
    machine = SVC(C=training.settings.svm_cost, kernel="precomputed", tol=tolerance)
    machine.fit(kernel(known, known, gamma=gamma), training.y[rows], training.weights[rows])
    support = known[machine.support_]
    blocks = (for_distances(X[at : at + BLOCK_ROWS], scaling) for at in range(0, X.shape[0], BLOCK_ROWS))
    sums = [kernel(block, support, gamma=gamma) @ machine.dual_coef_[0] for block in blocks]
    return settled(np.concatenate(sums) + machine.intercept_[0], decimals)


def _single_kernel(rows: Matrix, others: Matrix, gamma: float) -> Floats:
    """Worked out in single precision, a few rows at a time so that they stay in the processor's cache."""
    centre = others.mean(axis=0)
    left, right = (
        ((dense(X) - centre) * gamma**0.5).clip(-FARTHEST, FARTHEST).astype(np.float32) for X in (rows, others)
    )
    kernel, lengths = np.empty((len(left), len(right))), np.square(right).sum(axis=1)
    for at in range(0, len(left), CACHED_ROWS):
        some = left[at : at + CACHED_ROWS]
        block = 2 * some @ right.T
        block -= lengths
        block -= np.square(some).sum(axis=1, keepdims=True)
        kernel[at : at + CACHED_ROWS] = np.exp(block.clip(-80, 0, out=block), out=block)
    return kernel


def _within_limit(training: TrainingSet) -> Ints:
    """All rows or, past the limit, the same random share of each class."""
    share, rng = min(1, MOST_PATIENTS / len(training.y)), np.random.default_rng(training.seed)
    kept = [rng.permutation(rows)[: math.ceil(share * len(rows))] for rows in rare_and_common(training.y)]
    return np.sort(np.concatenate(kept))
