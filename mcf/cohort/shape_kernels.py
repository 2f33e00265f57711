"""The passes over every cell that finding logs and curves needs. Each row of an array is one column of the table."""

import numpy as np

from mcf.arrays import Floats, Ints
from mcf.compiled import inner, kernel
from mcf.stats import splines

_bend = inner(splines.bend)


@kernel
def skews(ordered: Floats, known: Ints) -> Floats:
    """The skewness of each row's first `known` values, or NaN if they are all alike."""
    found = np.empty(len(ordered))
    for j in range(len(ordered)):
        values, total, second, third = ordered[j, : known[j]], 0.0, 0.0, 0.0
        for i in range(len(values)):
            total += values[i]
        mean = total / len(values)
        for i in range(len(values)):
            away = values[i] - mean
            second += away * away
            third += away * away * away
        found[j] = third * np.sqrt(len(values) / second) / second if values[0] < values[-1] else np.nan
    return found


@kernel
def tally(values: Floats, ends: Floats, events: Floats, exposure: Floats, sums: Floats) -> None:
    """Add up exposure, events and exposure times place, in equal bins. A place runs from 0 to 1 between the `ends`."""
    bins = sums.shape[1]
    for j in range(len(values)):
        low, scale = ends[j, 0], 1 / (ends[j, 1] - ends[j, 0])
        for i in range(values.shape[1]):
            if not np.isnan(values[j, i]):
                place = min(max((values[j, i] - low) * scale, 0.0), 1.0)
                at = np.uint32(min(place * bins, bins - 1))
                sums[j, at, 0] += exposure[i]
                sums[j, at, 1] += events[i]
                sums[j, at, 2] += exposure[i] * place


@kernel
def explained(sums: Floats, knots: Floats) -> Floats:
    """For each tally, the sum of squares of the event rate that a four-knot spline explains."""
    found, row, gram = np.zeros(len(sums)), np.ones(5), np.empty((4, 5))
    for j in range(len(sums)):
        gram[:] = 0.0
        for at in range(sums.shape[1]):
            weight = sums[j, at, 0]
            if weight > 0:
                row[1], row[4] = sums[j, at, 2] / weight, sums[j, at, 1] / weight
                row[2] = _bend(row[1], knots[j, 0], knots[j, 0], knots[j, 2], knots[j, 3])
                row[3] = _bend(row[1], knots[j, 1], knots[j, 0], knots[j, 2], knots[j, 3])
                for a in range(4):
                    for b in range(5):
                        gram[a, b] += weight * row[a] * row[b]
        for a in range(4):
            if gram[a, a] > 1e-12:
                found[j] += (a > 0) * gram[a, 4] ** 2 / gram[a, a]
                for b in range(a + 1, 4):
                    for c in range(b, 5):
                        gram[b, c] -= gram[a, b] * gram[a, c] / gram[a, a]
    return found
