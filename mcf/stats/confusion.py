"""Counts of right and wrong calls."""

import numpy as np

from mcf.arrays import Flags, Floats


def confusion_counts(y: Flags, flagged: Flags, weights: Floats | float = 1.0) -> Floats:
    """True positives, false positives, false negatives and true negatives, along a new last axis."""
    cells = [flagged & y, flagged & ~y, ~flagged & y, ~flagged & ~y]
    return np.stack([(cell * weights).sum(axis=-1) for cell in cells], axis=-1)
