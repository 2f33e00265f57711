"""What stands for a value below or above a limit."""

import numpy as np

from mcf.arrays import Floats, Ints


def limit_values(ordered: Floats) -> tuple[Floats, Floats]:
    """For each sorted row, half its smallest positive value (its smallest, where that is negative), and its largest.

    A row with nothing but limits gets 0 and 1.
    """
    rows = np.arange(len(ordered))
    first, positive, end = _counts_up_to(ordered, np.array([-np.inf, 0, np.finfo(float).max]))
    smallest, smallest_positive, largest = (ordered[rows, np.minimum(at, end - 1)] for at in (first, positive, end))
    low = np.where(smallest < 0, smallest, np.maximum(smallest_positive, 0) / 2)
    return np.where(end > first, low, 0), np.where(end > first, largest, 1)


def _counts_up_to(ordered: Floats, limits: Floats) -> Ints:
    """Limits by rows, by bisecting all rows at once."""
    (height, width), counts = ordered.shape, np.zeros((len(limits), len(ordered)), dtype=np.int64)
    rows = np.arange(height)
    for power in reversed(range(width.bit_length())):
        further = np.minimum(counts + (1 << power), width)
        counts = np.where(ordered[rows, further - 1] <= limits[:, np.newaxis], further, counts)
    return counts
