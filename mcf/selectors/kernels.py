"""How this package compiles with Numba, and the vector operations that its kernels share."""

from typing import Any

import numba

from mcf.arrays import Floats

# Sums may be regrouped so that they vectorise; infinities and comparisons keep their meaning.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "fastmath": {"reassoc", "contract"}}

kernel = numba.njit(cache=True, no_cfunc_wrapper=True, **_OPTIONS)
# For functions that only kernels call. Without an entry from Python they compile in half the time.
inner = numba.njit(no_cpython_wrapper=True, no_cfunc_wrapper=True, **_OPTIONS)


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
