"""LAPACK's triangular routines, called so that other threads can run. SciPy's own wrappers hold the GIL."""

from ctypes import CFUNCTYPE, POINTER, c_char_p, c_int, c_void_p

import numpy as np
from numba.extending import get_cython_function_address

from mcf.arrays import Floats

_SIZES = POINTER(c_int), c_void_p, POINTER(c_int), POINTER(c_int)


class _Routine:
    """Works on a matrix's lower triangle, which to Fortran is the upper, and leaves the rest as it is."""

    def __init__(self, name: str, *flags: bytes) -> None:
        address = get_cython_function_address("scipy.linalg.cython_lapack", name)
        self._flags = b"U", *flags
        self._call = CFUNCTYPE(None, *[c_char_p] * len(self._flags), *_SIZES)(address)

    def __call__(self, matrix: Floats) -> Floats:
        matrix, size, failed = np.ascontiguousarray(matrix, dtype=float), len(matrix), c_int()
        self._call(*self._flags, c_int(size), matrix.ctypes.data, c_int(max(size, 1)), failed)
        if failed.value:
            raise np.linalg.LinAlgError("The matrix is not positive definite.")
        return matrix


cholesky = _Routine("dpotrf")
inverse_from_cholesky = _Routine("dpotri")
triangular_inverse = _Routine("dtrtri", b"N")
