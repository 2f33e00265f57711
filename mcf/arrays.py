"""The arrays that every layer passes around, and what treats dense and sparse ones alike."""

from collections.abc import Callable, Iterator
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Flags: TypeAlias = NDArray[np.bool_]
# Patients by features, in float64.
Matrix: TypeAlias = Floats | sparse.csr_array

BLOCK_CELLS = 8_000_000
SPARSE_BELOW = 0.2


def dense(matrix: Matrix) -> Floats:
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()


def column_slices(shape: tuple[int, int]) -> Iterator[slice]:
    """Runs of columns that are small enough to hold densely, whatever the table's size."""
    width = max(1, BLOCK_CELLS // max(1, shape[0]))
    return (slice(start, start + width) for start in range(0, shape[1], width))


def dense_blocks(matrix: Matrix, columns: Ints) -> Iterator[tuple[Ints, Floats]]:
    """The given columns, a few at a time, each time with their positions."""
    for part in column_slices((matrix.shape[0], len(columns))):
        yield columns[part], dense(matrix[:, columns[part]])


def count_where(matrix: Matrix, test: Callable[[Floats], Flags]) -> Ints:
    """For each column, how many cells pass a test that zero fails."""
    if isinstance(matrix, np.ndarray):
        return test(matrix).sum(axis=0)
    return np.bincount(matrix.indices[test(matrix.data)], minlength=matrix.shape[1])


def distinct_counts(ordered: Floats) -> Ints:
    """How many different values each sorted column has, gaps aside. One with none counts 1."""
    return (ordered[1:] > ordered[:-1]).sum(axis=0) + 1


def binary_columns(matrix: Matrix) -> Flags:
    """The columns that hold nothing but 0, 1 and gaps."""
    return count_where(matrix, lambda cells: (cells != 0) & (cells != 1) & ~np.isnan(cells)) == 0


def compact(matrix: Matrix) -> Matrix:
    """The same values, sparse where they are mostly zero and dense otherwise."""
    filled = np.count_nonzero(matrix) if isinstance(matrix, np.ndarray) else matrix.nnz
    if filled < SPARSE_BELOW * matrix.shape[0] * matrix.shape[1]:
        return sparse.csr_array(matrix)
    return np.ascontiguousarray(dense(matrix))
