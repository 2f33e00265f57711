"""Ridge logistic regression in which the data say how hard each feature is penalised."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from mcf.arrays import Flags, Floats, Matrix, binary_columns, dense_blocks
from mcf.models.linear import fit_linear
from mcf.models.training import TrainingSet
from mcf.selectors import Scaling, SelectorSettings, fit_scaling
from mcf.stats.effects import correlations

# A weight's prior variance, as a share of its feature's expected squared effect.
PRIOR_SHARE = 0.3
GRID = np.linspace(-1, 1, 41)
EM_STEPS = 200


def shrinkage_scores(training: TrainingSet, X: Matrix) -> Floats:
    y, tails = training.y, _fit_tails(training.X)
    known = tails.pull_in(training.X)
    scaling = fit_scaling(known, SelectorSettings())
    effects, varies = np.zeros(known.shape[1]), scaling.factor > 0
    if varies.any():
        effects[varies] = np.sqrt(posterior_mean_squares(_z_scores(known, y)[varies]) / (len(y) * y.var()))
    C = PRIOR_SHARE / training.settings.shrinkage_penalty
    model = fit_linear(known, y, Scaling(scaling.center, scaling.factor * effects), "logistic", C, training.weights)
    return model.decision(tails.pull_in(X))


def posterior_mean_squares(z: Floats) -> Floats:
    """E[μ² | z] where z ~ N(μ, 1), under the distribution of μ on a grid that best explains all the z together."""
    grid = GRID * max(1, np.abs(z).max())
    likelihood = softmax(-((z[:, np.newaxis] - grid) ** 2) / 2, axis=1)
    prior = np.full(len(grid), 1 / len(grid))
    for _ in range(EM_STEPS):
        prior *= (1 / (likelihood @ prior)) @ likelihood / len(z)
    return likelihood @ (prior * grid**2) / (likelihood @ prior)


def _z_scores(X: Matrix, y: Flags) -> Floats:
    """Fisher's z of each feature's correlation with the outcome."""
    return np.arctanh(np.nan_to_num(correlations(X, y.astype(float))).clip(-0.999, 0.999)) * np.sqrt(max(len(y) - 3, 1))


@dataclass(frozen=True)
class _Tails:
    """asinh((x − middle) / width) is straight near the middle and logarithmic far out. Width 0 leaves x alone."""

    middle: Floats
    width: Floats

    def pull_in(self, X: Matrix) -> Matrix:
        X = X.copy()
        cells, at = (X, slice(None)) if isinstance(X, np.ndarray) else (X.data, X.indices)
        width = np.where(self.width > 0, self.width, 1)
        # The shift keeps zeros zero, and so a sparse table sparse.
        bent = np.arcsinh((cells - self.middle[at]) / width[at]) + np.arcsinh(self.middle / width)[at]
        np.copyto(cells, bent, where=self.width[at] > 0)
        return X


def _fit_tails(X: Matrix) -> _Tails:
    middle, width = np.zeros((2, X.shape[1]))
    for at, block in dense_blocks(X, np.flatnonzero(~binary_columns(X))):
        low, middle[at], high = np.quantile(block, [0.25, 0.5, 0.75], axis=0)
        width[at] = np.where(high > low, high - low, block.std(axis=0))
    return _Tails(middle, width)
