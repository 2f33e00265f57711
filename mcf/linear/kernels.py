"""The vector operations that kernels share."""

import numpy as np
from numpy.typing import NDArray

from mcf.arrays import Floats
from mcf.compiled import inner as inner
from mcf.compiled import kernel as kernel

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
def last_up_to(ascending: Indices, start: int, end: int, limit: int) -> int:
    """The last place in a span whose value is at most `limit`, or −1."""
    size = end - start
    while size > 1:
        start += (size >> 1) * (ascending[start + (size >> 1)] <= limit)
        size -= size >> 1
    return start if size and ascending[start] <= limit else -1
