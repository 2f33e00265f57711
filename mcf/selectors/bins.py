"""The table as the tree sees it: one bin for each non-zero value of each feature.

Each feature has two runs of bins, both leading towards zero: its negative values ascending, then its positive
values descending. Any threshold therefore parts the first few bins of one run from all other patients, and
zeros need never be visited.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from mcf.arrays import Flags, Ints, Matrix
from mcf.linear.kernels import Indices, kernel


class Bins(NamedTuple):
    # By bin: twice its feature, plus 1 for a positive value.
    run: Indices
    # The patients, bin after bin, and where each bin and each run starts among them.
    rows: Indices
    bin_starts: Ints
    run_starts: Ints
    # The bins, patient after patient and ascending for each.
    of_rows: Indices
    row_starts: Ints


def bin_features(X: Matrix) -> Bins:
    columns = _by_column(X)
    columns.eliminate_zeros()
    feature = np.repeat(np.arange(X.shape[1], dtype=np.uint32), np.diff(columns.indptr))
    for j in np.flatnonzero(np.bincount(feature[columns.data != 1])):
        _sort_towards_zero(columns, slice(columns.indptr[j], columns.indptr[j + 1]))
    run = 2 * feature + (columns.data > 0)
    opens = np.ones(len(run), bool)
    opens[1:] = (run[1:] != run[:-1]) | (columns.data[1:] != columns.data[:-1])
    numbers = opens.cumsum(dtype=np.uint32) - np.uint32(1)
    by_row = sparse.csc_array((numbers, columns.indices, columns.indptr), shape=X.shape).tocsr()
    return Bins(
        run=run[opens],
        rows=columns.indices.astype(np.uint32),
        bin_starts=np.append(np.flatnonzero(opens), len(run)),
        run_starts=np.searchsorted(run, np.arange(2 * X.shape[1], dtype=np.uint32)),
        of_rows=by_row.data,
        row_starts=by_row.indptr.astype(np.int64),
    )


def _by_column(X: Matrix) -> sparse.csc_array:
    if not isinstance(X, np.ndarray):
        return X.tocsc(copy=True)
    # Several times quicker than SciPy's conversion, which goes by way of coordinates.
    n, p = X.shape
    return sparse.csc_array((X.T.flatten(), np.tile(np.arange(n), p), n * np.arange(p + 1)), shape=X.shape)


def _sort_towards_zero(columns: sparse.csc_array, span: slice) -> None:
    values, rows = columns.data[span], columns.indices[span]
    order, negatives = values.argsort(), np.count_nonzero(values < 0)
    order[negatives:] = order[negatives:][::-1]
    values[:], rows[:] = values[order], rows[order]


def keep_features(bins: Bins, alive: Flags) -> Bins:
    """The same bins, with the others' left out of each patient's list."""
    of_rows, row_starts = np.empty_like(bins.of_rows), np.zeros_like(bins.row_starts)
    _copy_alive(bins, alive, of_rows, row_starts)
    return bins._replace(of_rows=of_rows[: row_starts[-1]], row_starts=row_starts)


@kernel
def _copy_alive(bins: Bins, alive: Flags, of_rows: Indices, row_starts: Ints) -> None:
    size = 0
    for row in range(len(row_starts) - 1):
        for entry in range(bins.row_starts[row], bins.row_starts[row + 1]):
            of_rows[size] = bins.of_rows[entry]
            size += alive[bins.run[bins.of_rows[entry]] >> 1]
        row_starts[row + 1] = size
