"""Ways to even out the two classes of the training patients. The rarer class may be the positive or the negative."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from mcf.arrays import Flags, Floats, Ints, Matrix
from mcf.models.training import for_distances, rare_and_common
from mcf.selectors import Scaling

SMOTE_NEIGHBOURS = 5


@dataclass(frozen=True, eq=False)
class Treated:
    """The new training rows are `mix @ X`. A row made from two patients has a gap wherever either has one."""

    mix: sparse.csr_array
    y: Flags
    weights: Floats


@dataclass(frozen=True)
class Treatment:
    label: str
    description: str
    apply: Callable[[Matrix, Flags, Scaling, np.random.Generator], Treated]


def _class_weights(X: Matrix, y: Flags, scaling: Scaling, rng: np.random.Generator) -> Treated:
    return Treated(_picking(np.arange(len(y)), y), y, 0.5 / np.where(y, y.mean(), 1 - y.mean()))


def _under_sampling(X: Matrix, y: Flags, scaling: Scaling, rng: np.random.Generator) -> Treated:
    return _resampled(under_sampled(y, rng), y)


def under_sampled(y: Flags, rng: np.random.Generator) -> Ints:
    rare, common = rare_and_common(y)
    return np.sort(np.append(rare, rng.choice(common, len(rare), replace=False)))


def _over_sampling(X: Matrix, y: Flags, scaling: Scaling, rng: np.random.Generator) -> Treated:
    return _resampled(_topped_up(y, rng), y)


def _smote(X: Matrix, y: Flags, scaling: Scaling, rng: np.random.Generator) -> Treated:
    from sklearn.neighbors import NearestNeighbors

    rows, rare = _topped_up(y, rng), rare_and_common(y)[0]
    copies, count = rows[len(y) :], min(SMOTE_NEIGHBOURS, len(rare) - 1)
    if count == 0:
        return _resampled(rows, y)
    search = NearestNeighbors(n_neighbors=count, algorithm="brute").fit(for_distances(X[rare], scaling))
    nearest = rare[search.kneighbors(return_distance=False)]
    partners = np.append(rows[: len(y)], nearest[rare.searchsorted(copies), rng.integers(count, size=len(copies))])
    way = np.append(np.zeros(len(y)), rng.random(len(copies)))
    return Treated(_picking(rows, y, 1 - way) + _picking(partners, y, way), y[rows], np.ones(len(rows)))


def _topped_up(y: Flags, rng: np.random.Generator) -> Ints:
    """Every row, then random repeats from the rarer class until the two are level."""
    rare, common = rare_and_common(y)
    return np.append(np.arange(len(y)), rng.choice(rare, len(common) - len(rare)))


def _resampled(rows: Ints, y: Flags) -> Treated:
    return Treated(_picking(rows, y), y[rows], np.ones(len(rows)))


def _picking(rows: Ints, y: Flags, shares: Floats | None = None) -> sparse.csr_array:
    shares = np.ones(len(rows)) if shares is None else shares
    return sparse.csr_array((shares, rows, np.arange(len(rows) + 1)), shape=(len(rows), len(y)))


TREATMENTS = {
    "class-weights": Treatment(
        "Class weights", "Patients of the rarer class count for more, so both classes weigh the same.", _class_weights
    ),
    "under-sampling": Treatment(
        "Under-sampling", "Patients of the commoner class are dropped at random, down to 1:1.", _under_sampling
    ),
    "over-sampling": Treatment(
        "Over-sampling", "Patients of the rarer class are repeated at random, up to 1:1.", _over_sampling
    ),
    "smote": Treatment(
        "SMOTE", "Made-up patients are placed between similar patients of the rarer class, up to 1:1.", _smote
    ),
}
