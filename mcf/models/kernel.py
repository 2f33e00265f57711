"""The support vector machine with a radial kernel."""

import math

import numpy as np

from mcf.arrays import Floats, Ints, Matrix
from mcf.models.training import Training, for_distances, rare_and_common
from mcf.stats.effects import moments
from mcf.stats.roc import settled

# The kernel of this many patients takes 800 MB, and the time grows faster still.
MOST_PATIENTS = 10_000
BLOCK_ROWS = 1_000
# LIBSVM holds the kernel in single precision. Patients on the margin, often most of them, differ only beyond this.
SOUND_DECIMALS = 4


def rbf_scores(training: Training, X: Matrix) -> Floats:
    """LIBSVM is handed the whole kernel, which one matrix product gives far sooner than its own loops."""
    from sklearn.metrics.pairwise import rbf_kernel
    from sklearn.svm import SVC

    rows, scaling = _within_limit(training), training.scaling
    known = for_distances(training.X[rows], scaling)
    gamma = training.settings.svm_gamma / (np.nansum(moments(known)[1]) or 1)
    # A low cost shrinks the scores' differences and their errors alike.
    decimals = SOUND_DECIMALS + max(0, -math.floor(math.log10(training.settings.svm_cost)))
    machine = SVC(C=training.settings.svm_cost, kernel="precomputed", tol=10.0 ** -(decimals + 1))
    machine.fit(rbf_kernel(known, gamma=gamma), training.y[rows], training.weights[rows])
    support = known[machine.support_]
    blocks = (for_distances(X[at : at + BLOCK_ROWS], scaling) for at in range(0, X.shape[0], BLOCK_ROWS))
    sums = [rbf_kernel(block, support, gamma=gamma) @ machine.dual_coef_[0] for block in blocks]
    return settled(np.concatenate(sums) + machine.intercept_[0], decimals)


def _within_limit(training: Training) -> Ints:
    """All rows or, past the limit, the same random share of each class."""
    share, rng = min(1, MOST_PATIENTS / len(training.y)), np.random.default_rng(training.seed)
    kept = [rng.permutation(rows)[: math.ceil(share * len(rows))] for rows in rare_and_common(training.y)]
    return np.sort(np.concatenate(kept))
