"""How this package compiles with Numba."""

from collections.abc import Callable
from functools import partial
from threading import Lock
from typing import Any

import numba

from mcf import kernel_cache

# Sums may be regrouped so that they vectorise; infinities and comparisons keep their meaning.
_compile: Any = partial(
    numba.njit, nogil=True, error_model="numpy", fastmath={"reassoc", "contract"}, no_cfunc_wrapper=True
)
_config: Any = numba.config
_choosing = Lock()


def _cached(function: Callable[..., Any], **options: bool) -> Any:
    """Numba reads its setting as it wraps a function, so the caller's own compiled code stays where it was."""
    with _choosing:
        folder, compiled = kernel_cache.folder(), _compile(function, **options)
        if folder and not _config.DISABLE_JIT:
            usual, _config.CACHE_DIR = _config.CACHE_DIR, str(folder)
            try:
                compiled.enable_caching()
            finally:
                _config.CACHE_DIR = usual
    return compiled


kernel: Any = _cached
# For a microsecond's work. Handing the GIL to another thread and waiting to get it back would take far longer.
brief_kernel: Any = partial(_cached, nogil=False)
# For functions that only kernels call. Without an entry from Python they compile in half the time.
inner = _compile(no_cpython_wrapper=True)
