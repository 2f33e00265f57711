"""From a ranking of features to measurements in order: a category enters whole, and a near-copy not at all."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mcf.arrays import Floats, Ints, dense
from mcf.studies.fold import Fold

# A measurement is a near-copy if an earlier one explains this share of its variance: a correlation of 0.9.
NEAR_COPY = 0.81


@dataclass(frozen=True, eq=False)
class Measurements:
    """Columns of a fold's `X`, best first. The first k measurements are `features[: ends[k - 1]]`.

    They open with the `base` features of the baseline, which count as no measurement.
    """

    features: Ints
    ends: Ints
    base: int = 0

    def __len__(self) -> int:
        return len(self.ends)

    def width(self, size: int) -> int:
        """How many features a panel of this size has, or all of them if there are too few measurements."""
        return int(self.ends[:size].max(initial=self.base))

    def top(self, size: int) -> Ints:
        return self.features[: self.width(size)]


def in_order(fold: Fold, ranked: Ints, forced: Ints, most: int) -> Measurements:
    """The baseline, then at most so many: the `forced` sources, and others by their best feature in `ranked`."""
    sources = fold.cohort.sources[fold.prepared.columns]
    baseline = np.unique(sources[fold.baseline])
    first, most = pd.unique(np.append(baseline, forced[np.isin(forced, sources)])), most + len(baseline)
    order = pd.unique(np.append(first, sources[ranked]))
    reach = 2 * most
    while True:
        members = [np.flatnonzero(sources == source) for source in order[:reach]]
        taken = _distinct(fold, members, len(first), most)
        if len(taken) == most or reach >= len(order):
            ends = np.cumsum([len(its_features) for its_features in taken])
            return Measurements(np.concatenate(taken), ends[len(baseline) :], len(fold.baseline))
        reach *= 2


def _distinct(fold: Fold, members: list[Ints], n_forced: int, most: int) -> list[Ints]:
    """Each of `members` is one measurement's features. Those that copy one taken before are passed over."""
    covariance = _covariance(fold, np.concatenate(members))
    starts = np.cumsum([0, *map(len, members)])
    variances = np.add.reduceat(covariance.diagonal(), starts[:-1])
    copied, taken = np.zeros(len(members), bool), []
    for at, its_features in enumerate(members):
        if copied[at] and at >= n_forced:
            continue
        taken.append(its_features)
        if len(taken) == most:
            break
        explained = _explained(covariance, slice(starts[at], starts[at + 1]))
        copied |= np.add.reduceat(explained, starts[:-1]) >= NEAR_COPY * variances
    return taken


def _explained(covariance: Floats, by: slice) -> Floats:
    """The variance of each feature that a regression on some of them accounts for."""
    if by.stop - by.start == 1 and (variance := covariance[by.start, by.start]) > 0:
        return covariance[by.start] ** 2 / variance
    values, vectors = np.linalg.eigh(covariance[by, by])
    # A category's levels add up to one, which leaves a direction with no variance.
    spanned = values > 1e-9 * abs(values[-1])
    return (covariance[:, by] @ vectors[:, spanned]) ** 2 @ (1 / values[spanned])


def _covariance(fold: Fold, features: Ints) -> Floats:
    """Of the scaled features, so that a constant has none at all."""
    X, factor = fold.X[:, features], fold.ranker.scaling.factor[features]
    means = X.mean(axis=0)
    return (dense(X.T @ X) / X.shape[0] - np.outer(means, means)) * np.outer(factor, factor)
