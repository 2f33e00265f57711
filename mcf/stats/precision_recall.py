"""Precision against recall, which shows what a rare outcome costs in false alarms."""

import numpy as np

from mcf.arrays import Flags, Floats
from mcf.stats.roc import RATE_GRID, flagged_counts


def average_precision(y: Flags, scores: Floats) -> float:
    """The mean, over the positives, of the precision among all who score at least as high."""
    _, positives, negatives = flagged_counts(y, scores)
    return float(np.diff(positives, prepend=0) @ (positives / (positives + negatives)) / positives[-1])


def precision_on_grid(y: Flags, scores: Floats) -> Floats:
    """The precision at the highest threshold that reaches each recall of RATE_GRID, and at least one positive."""
    _, positives, negatives = flagged_counts(y, scores)
    reached = positives.searchsorted(np.maximum(RATE_GRID * positives[-1] - 1e-9, 1))
    return (positives / (positives + negatives))[reached]
