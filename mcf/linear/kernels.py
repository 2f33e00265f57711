"""How this package compiles with Numba, and the vector operations that its kernels share."""

from functools import partial
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from mcf.arrays import Floats

# Unsigned, so that indexing by them needs no check for a negative.
Indices = NDArray[np.uint32]

# Sums may be regrouped so that they vectorise; infinities and comparisons keep their meaning.
_compile: Any = partial(numba.njit, nogil=True, error_model="numpy", fastmath={"reassoc", "contract"})

kernel = _compile(cache=True, no_cfunc_wrapper=True)
# For functions that only kernels call. Without an entry from Python they compile in half the time.
inner = _compile(no_cpython_wrapper=True, no_cfunc_wrapper=True)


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
