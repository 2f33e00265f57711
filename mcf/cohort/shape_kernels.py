"""The passes over every cell that the preparation needs. Except in `X`, an array's rows are the table's columns."""

import numpy as np

from mcf.arrays import Floats, Ints
from mcf.compiled import inner, kernel
from mcf.stats import splines

_bend = inner(splines.bend)


@kernel
def dense_counts(X: Floats) -> Ints:
    counts = np.zeros((3, X.shape[1]), dtype=np.int64)
    for i in range(len(X)):
        for j in range(X.shape[1]):
            cell = X[i, j]
            counts[0, j] += cell != cell
            counts[1, j] += cell == 1
            counts[2, j] += (cell != 0) & (cell != 1) & (cell == cell)
    return counts


@kernel
def gather(X: Floats, features: Ints) -> Floats:
    """X[:, features].T, copied in bands of rows that stay in the cache."""
    values = np.empty((len(features), len(X)))
    for start in range(0, len(X), 32):
        band = X[start : start + 32]
        for j in range(len(features)):
            target, source = values[j, start : start + 32], np.uint32(features[j])
            for i in range(len(band)):
                target[i] = band[i, source]
    return values


@kernel
def skews(values: Floats, known: Ints, zeros: Ints) -> Floats:
    """The skewness of each row's `known` values, together with so many more `zeros`."""
    found = np.empty(len(values))
    for j in range(len(values)):
        row, count, total = values[j], known[j] + zeros[j], 0.0
        for i in range(len(row)):
            total += 0.0 if np.isnan(row[i]) else row[i]
        mean = total / count
        second, third = zeros[j] * mean * mean, -zeros[j] * mean * mean * mean
        for i in range(len(row)):
            away = 0.0 if np.isnan(row[i]) else row[i] - mean
            second += away * away
            third += away * away * away
        found[j] = third * np.sqrt(count / second) / second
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
    found, terms, gram = np.zeros(len(sums)), np.ones((5, sums.shape[1])), np.empty((4, 5))
    for j in range(len(sums)):
        first, second, third, last = knots[j, 0], knots[j, 1], knots[j, 2], knots[j, 3]
        exposure = sums[j, :, 0].copy()
        for at in range(len(exposure)):
            share = 1 / max(exposure[at], 1e-300)
            terms[1, at], terms[4, at] = sums[j, at, 2] * share, sums[j, at, 1] * share
        for at in range(len(exposure)):
            terms[2, at] = _bend(terms[1, at], first, first, third, last)
            terms[3, at] = _bend(terms[1, at], second, first, third, last)
        for a in range(4):
            for b in range(a, 5):
                total = 0.0
                for at in range(len(exposure)):
                    total += exposure[at] * terms[a, at] * terms[b, at]
                gram[a, b] = total
        for a in range(4):
            if gram[a, a] > 1e-12:
                found[j] += (a > 0) * gram[a, 4] ** 2 / gram[a, a]
                for b in range(a + 1, 4):
                    for c in range(b, 5):
                        gram[b, c] -= gram[a, b] * gram[a, c] / gram[a, a]
    return found
