"""Allowing for many tests at once."""

import numpy as np

from mcf.arrays import Floats


def fdr_adjusted(p_values: Floats) -> Floats:
    """Benjamini and Hochberg's adjusted p-values. NaN is no test, and stays NaN.

    SciPy's sits behind an import that takes longer than a study.
    """
    tests = np.count_nonzero(~np.isnan(p_values))
    worst_first = np.argsort(-p_values)[:tests]
    adjusted = np.full(len(p_values), np.nan)
    adjusted[worst_first] = np.minimum.accumulate(p_values[worst_first] * tests / np.arange(tests, 0, -1))
    return adjusted
