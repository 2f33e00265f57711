"""The vector operations that kernels share."""

import numpy as np
from numpy.typing import NDArray

from mcf.arrays import Floats, Ints
from mcf.compiled import inner

# Unsigned, so that indexing by them needs no check for a negative.
Indices = NDArray[np.uint32]


@inner
def dot(left: Floats, right: Floats) -> float:
    total = 0.0
    for i in range(len(left)):
        total += left[i] * right[i]
    return total


@inner
def add_multiple(target: Floats, multiple: float, source: Floats) -> None:
    for i in range(len(target)):
        target[i] += multiple * source[i]


@inner
def add_four(target: Floats, multiples: Floats, sources: Floats, at: Ints) -> None:
    """Add multiples of the rows `at`. Memory serves four streams sooner than one after another."""
    a, b, c, d = sources[at[0]], sources[at[1]], sources[at[2]], sources[at[3]]
    of_a, of_b, of_c, of_d = multiples[0], multiples[1], multiples[2], multiples[3]
    for i in range(len(target)):
        target[i] += of_a * a[i] + of_b * b[i] + of_c * c[i] + of_d * d[i]


@inner
def dot_four(vector: Floats, sources: Floats, at: Ints) -> tuple[float, float, float, float]:
    a, b, c, d = sources[at[0]], sources[at[1]], sources[at[2]], sources[at[3]]
    of_a = of_b = of_c = of_d = 0.0
    for i in range(len(vector)):
        of_a += a[i] * vector[i]
        of_b += b[i] * vector[i]
        of_c += c[i] * vector[i]
        of_d += d[i] * vector[i]
    return of_a, of_b, of_c, of_d


@inner
def last_up_to(ascending: Indices, start: int, end: int, limit: int) -> int:
    """The last place in a span whose value is at most `limit`, or −1."""
    size = end - start
    while size > 1:
        start += (size >> 1) * (ascending[start + (size >> 1)] <= limit)
        size -= size >> 1
    return start if size and ascending[start] <= limit else -1
