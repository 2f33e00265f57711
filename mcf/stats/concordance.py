"""Harrell's C-index, in n log n."""

import numpy as np

from mcf.arrays import Flags, Floats, Ints
from mcf.compiled import inner, kernel


def pair_counts(time: Floats, events: Flags, scores: Floats) -> tuple[Floats, Floats]:
    """For each row: the comparable pairs with it that the scores rank rightly, and all comparable pairs with it.

    A pair is comparable if one row had the event while the other was still followed, which includes being censored
    at that very time. The earlier event should score higher, and equal scores count half.
    """
    order = np.lexsort((~events, time))
    ranks = np.unique(scores, return_inverse=True)[1][order] + 1
    counts = np.empty((2, len(order)))
    counts[:, order] = _count(np.asarray(time[order], dtype=float), events[order], ranks)
    return counts[0], counts[1]


@kernel
def _count(time: Floats, events: Flags, ranks: Ints) -> Floats:
    """Rows come in order of time, events first. Fenwick trees hold the ranks of earlier events and later rows."""
    rows, counts = len(time), np.zeros((2, len(time)))
    earlier, later = np.zeros(rows + 1, np.int64), np.zeros(rows + 1, np.int64)
    for row in range(rows):
        _add(later, ranks[row], 1)
    start, n_earlier = 0, 0
    while start < rows:
        end = start + 1
        while end < rows and time[end] == time[start] and events[end] == events[start]:
            end += 1
        for row in range(start, end):
            _add(later, ranks[row], -1)
        for row in range(start, end):
            counts[0, row], counts[1, row] = n_earlier - _below(earlier, ranks[row]), n_earlier
            if events[row]:
                counts[0, row] += _below(later, ranks[row])
                counts[1, row] += rows - end
        if events[start]:
            for row in range(start, end):
                _add(earlier, ranks[row], 1)
            n_earlier += end - start
        start = end
    return counts


@inner
def _add(tree: Ints, rank: int, count: int) -> None:
    while rank < len(tree):
        tree[rank] += count
        rank += rank & -rank


@inner
def _below(tree: Ints, rank: int) -> float:
    """How many have a lower rank, and half of those with the same."""
    total = 0
    for end in (rank - 1, rank):
        while end > 0:
            total += tree[end]
            end -= end & -end
    return total / 2
