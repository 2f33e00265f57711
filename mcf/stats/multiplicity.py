"""Allowing for many tests at once."""

import numpy as np

from mcf.arrays import Floats


def fdr_adjusted(p_values: Floats) -> Floats:
    """Benjamini and Hochberg's adjusted p-values. SciPy's sits behind an import that takes longer than a study."""
    worst_first = np.argsort(-p_values)
    scaled = p_values[worst_first] * len(p_values) / np.arange(len(p_values), 0, -1)
    adjusted = np.empty_like(scaled)
    adjusted[worst_first] = np.minimum.accumulate(scaled)
    return adjusted
