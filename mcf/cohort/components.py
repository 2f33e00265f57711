"""Principal components of a cohort's measurements. They describe the table, and no model ever sees them."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from mcf.arrays import Flags, Floats, Ints, count_where, dense, distinct_counts
from mcf.cohort.cohort import Cohort

MANY_MEASUREMENTS = 40
# With fewer different values, a number is a grade or a code.
FEWEST_VALUES = 8
MOST_ROWS, ROWS_TO_JUDGE, LEADING = 1_000, 100, 3
# The chance that a table of normal values has any sample called outlying.
FALSE_ALARM = 0.01


@dataclass(frozen=True, eq=False)
class Components:
    """`scores` has a column for each leading component, and `shares` its share of the variance."""

    scores: Floats
    shares: Floats

    @property
    def outlying(self) -> Flags:
        """Far from the rest on the first two. The nearest nine tenths set the scale: a larger group is a cluster."""
        away = np.abs(self.scores[:, :2] - np.median(self.scores[:, :2], axis=0))
        spread = np.quantile(away, 0.9, axis=0, method="lower") / ndtri(0.95)
        return ((away / np.maximum(spread, 1e-6)) ** 2).sum(axis=1) > -2 * np.log(FALSE_ALARM / len(away))


def evenly(count: int, most: int) -> Ints:
    """Up to `most` positions, spread over `count`."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)


def measurements(cohort: Cohort) -> Ints:
    """The features that are numbers with many different values, judged on a few of the rows."""
    few = cohort.X[evenly(len(cohort.y), ROWS_TO_JUDGE)]
    least = min(FEWEST_VALUES, few.shape[0] // 2 + 1)
    filled = np.flatnonzero(count_where(few, lambda cells: (cells != 0) & (cells != 1)) >= least - 2)
    ordered = np.sort(dense(few[:, filled]), axis=0)
    return filled[distinct_counts(ordered) >= least]


def components(values: Floats, pareto: bool = False) -> Components:
    """Of centred and scaled `values`, which have no gaps."""
    scaled = values - values.mean(axis=0)
    spread = np.sqrt(np.einsum("ij,ij->j", scaled, scaled) / len(scaled))
    scaled /= np.where(np.ptp(values, axis=0) > 0, np.sqrt(spread) if pareto else spread, np.inf)
    # The smaller of the two cross-products has the same leading eigenvalues.
    is_wide = scaled.shape[1] > len(scaled)
    variances, vectors = np.linalg.eigh(scaled @ scaled.T if is_wide else scaled.T @ scaled)
    leading, vectors = variances[::-1][:LEADING].clip(0), vectors[:, ::-1][:, :LEADING]
    scores = vectors * np.sqrt(leading) if is_wide else scaled @ vectors
    return Components(scores * np.where((scores**3).sum(axis=0) < 0, -1, 1), leading / (variances.sum() or 1))


def explained(values: Floats, levels: Ints, beyond: Flags | None = None) -> Floats:
    """The share of each column's variance that lies between levels, or of what the classes `beyond` leave."""
    outer = np.zeros(len(levels), int) if beyond is None else beyond.astype(int)
    total = _spread_within(values, outer)
    return np.where(total > 1e-9, 1 - _spread_within(values, 2 * levels + outer) / np.maximum(total, 1e-9), 0)


def _spread_within(values: Floats, levels: Ints) -> Floats:
    members = levels == np.unique(levels)[:, np.newaxis]
    means = members @ values / members.sum(axis=1, keepdims=True)
    return ((values - members.T @ means) ** 2).sum(axis=0)
