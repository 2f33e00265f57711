"""Counts of right and wrong calls, and the measures made from them."""

import numpy as np

from mcf.arrays import Flags, Floats
from mcf.stats.intervals import Estimate, corrected_ratio


def confusion_counts(y: Flags, flagged: Flags) -> Floats:
    """True positives, false positives, false negatives and true negatives, along a new last axis."""
    cells = [flagged & y, flagged & ~y, ~flagged & y, ~flagged & ~y]
    return np.stack([cell.sum(axis=-1) for cell in cells], axis=-1).astype(float)


def confusion_measures(counts: Floats, test_to_train: float) -> dict[str, Estimate]:
    """Measures from each split's counts (splits first, the four counts last)."""
    tp, fp, fn, tn = np.moveaxis(counts, -1, 0)
    fractions = {
        "precision": (tp, tp + fp),
        "recall": (tp, tp + fn),
        "specificity": (tn, tn + fp),
        "f1": (2 * tp, 2 * tp + fp + fn),
        "accuracy": (tp + tn, tp + fp + fn + tn),
    }
    return {name: corrected_ratio(*fraction, test_to_train) for name, fraction in fractions.items()}
