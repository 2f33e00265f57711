"""Ways to even out the two classes of the training patients. The rarer class may be the positive or the negative."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from mcf.arrays import Flags, Floats, Ints, Matrix, binary_columns, dense
from mcf.models.training import for_distances, rare_and_common
from mcf.selectors import Scaling

SMOTE_NEIGHBOURS = 5


@dataclass(frozen=True, eq=False)
class Treated:
    """Each new training row is a `mix` of the old. A number made from two patients is a gap if either's is.

    The last rows may be made up. `neighbours` then has the nearest rows of the one that each started from.
    """

    mix: sparse.csr_array
    y: Flags
    weights: Floats
    neighbours: Ints | None = None

    def rows(self, X: Matrix, sources: Ints) -> Matrix:
        """The new training rows. Features that share a number in `sources` are the levels of one category."""
        if self.neighbours is None or not (flags := binary_columns(X)).any():
            return self.mix @ X
        yes_no, numbers = np.flatnonzero(flags), np.flatnonzero(~flags)
        voted = sparse.csr_array(X[:, yes_no])
        voted = sparse.vstack([voted, _majorities(voted, sources[yes_no], self.neighbours)], format="csr")
        mixed, places = self.mix @ X[:, numbers], np.argsort(np.append(yes_no, numbers))
        if isinstance(X, np.ndarray):
            return np.hstack([dense(voted), mixed]).take(places, axis=1)
        return sparse.hstack([voted, mixed], format="csr")[:, places].sorted_indices()


def _majorities(X: sparse.csr_array, sources: Ints, neighbours: Ints) -> sparse.csr_array:
    """For each set of neighbours, their commonest answer in each column of the table. A gap has no vote."""
    sets, places = np.unique(neighbours, axis=0, return_inverse=True)
    # A nearer neighbour counts a trifle more, so that no two answers tie.
    say = 1 + 0.5 ** np.arange(1, sets.shape[1] + 1)
    starts = np.arange(len(sets) + 1) * len(say)
    ballots = sparse.csr_array((np.tile(say, len(sets)), sets.ravel(), starts), shape=(len(sets), X.shape[0]))
    gaps = ballots @ sparse.csr_array((np.isnan(X.data), X.indices, X.indptr), shape=X.shape)
    votes = (ballots @ (X == 1)).tocoo()
    if votes.nnz:
        rivals = pd.Series(votes.data).groupby([votes.row, sources[votes.col]])
        for_none = say.sum() - gaps[votes.row, votes.col] - rivals.transform("sum")
        votes.data = ((votes.data == rivals.transform("max")) & (votes.data > for_none)).to_numpy(float)
    gaps.data = np.where(gaps.data == say.sum(), np.nan, 0)
    return (votes.tocsr() + gaps)[places]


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
    if count == 0 or len(copies) == 0:
        return _resampled(rows, y)
    search = NearestNeighbors(n_neighbors=count, algorithm="brute").fit(for_distances(X[rare], scaling))
    nearest = rare[search.kneighbors(return_distance=False)][rare.searchsorted(copies)]
    partners = np.append(rows[: len(y)], nearest[np.arange(len(copies)), rng.integers(count, size=len(copies))])
    way = np.append(np.zeros(len(y)), rng.random(len(copies)))
    return Treated(_picking(rows, y, 1 - way) + _picking(partners, y, way), y[rows], np.ones(len(rows)), nearest)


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
