"""How this package compiles with Numba."""

from functools import partial
from typing import Any

import numba

# Sums may be regrouped so that they vectorise; infinities and comparisons keep their meaning.
_compile: Any = partial(numba.njit, nogil=True, error_model="numpy", fastmath={"reassoc", "contract"})

kernel = _compile(cache=True, no_cfunc_wrapper=True)
# For a microsecond's work. Handing the GIL to another thread and waiting to get it back would take far longer.
brief_kernel = _compile(cache=True, no_cfunc_wrapper=True, nogil=False)
# For functions that only kernels call. Without an entry from Python they compile in half the time.
inner = _compile(no_cpython_wrapper=True, no_cfunc_wrapper=True)
