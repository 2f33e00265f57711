"""What every classifier is given to learn from."""

from dataclasses import dataclass

import numpy as np

from mcf.arrays import Flags, Floats, Ints, Matrix
from mcf.selectors import Scaling
from mcf.settings.models import ModelSettings


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """`X` is unscaled. `weights` average 1. `preset` is a key of the selectors' PRESETS."""

    X: Matrix
    y: Flags
    weights: Floats
    scaling: Scaling
    settings: ModelSettings
    preset: str
    seed: int
    # Whether the approximations for long tables are allowed.
    shortcuts: bool = False

    @property
    def prevalence(self) -> float:
        return float(self.weights @ self.y / self.weights.sum())


def for_distances(X: Matrix, scaling: Scaling) -> Matrix:
    """Scaled rows. Centring changes no distance, so a sparse table is spared it."""
    return scaling.apply(X) if isinstance(X, np.ndarray) else (X * scaling.factor).tocsr()


def rare_and_common(y: Flags) -> list[Ints]:
    """The rows of the rarer class, and of the commoner."""
    return sorted([np.flatnonzero(y), np.flatnonzero(~y)], key=len)
