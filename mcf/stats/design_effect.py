"""Tests of single features, corrected for rows that belong together, such as one patient's visits."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import chdtrc, chdtri

from mcf.arrays import Floats, Ints, Matrix, binary_columns, dense_blocks
from mcf.stats.repeats import has_repeats
from mcf.stats.roc import ratio
from mcf.stats.target import Target

# A p-value that has underflowed to 0 would stay 0 under any correction.
LEAST_P = 1e-300


def design_effects(X: Matrix, target: Target, groups: Ints) -> Floats:
    """For each column, how many times a test that takes the rows as independent overstates its chi-square.

    A row's share of the test's score is its centred value times its residual, leaving gaps out. The design effect is
    the sum of squares of the groups' totals over that of the rows' shares, and at least 1. Two classes are tested by
    rank, so there the values are ranks.
    """
    effects, rows = np.ones(X.shape[1]), np.arange(len(groups))
    if not has_repeats(groups):
        return effects
    members, residuals = sparse.csr_array((np.ones(len(rows)), (groups, rows))), target.residuals[:, np.newaxis]
    by_rank = ~binary_columns(X) & (target.horizon is None)
    for at, block in dense_blocks(X, np.arange(X.shape[1])):
        block[:, by_rank[at]] = pd.DataFrame(block[:, by_rank[at]]).rank().to_numpy()
        shares = _centred(block) * _centred(np.where(np.isnan(block), np.nan, residuals))
        effects[at] = ratio(((members @ shares) ** 2).sum(axis=0), (shares**2).sum(axis=0))
    return np.fmax(effects, 1)


def corrected_p_values(p_values: Floats | float, effects: Floats | float, degrees: int = 1) -> Floats:
    """The chi-square that each p-value stands for is divided by its design effect, as Rao and Scott do."""
    return np.where(effects > 1, chdtrc(degrees, chdtri(degrees, np.maximum(p_values, LEAST_P)) / effects), p_values)


def _centred(values: Floats) -> Floats:
    """A gap becomes 0."""
    return np.nan_to_num(values - ratio(np.nansum(values, axis=0), (~np.isnan(values)).sum(axis=0)))
