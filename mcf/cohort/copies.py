"""Rows that are equal in every feature, and the groups that links between rows make."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from mcf.arrays import Floats, Ints, Matrix, binary_columns, count_where, dense_blocks

CACHED_CELLS = 32_000


def linked(n_rows: int, rows: Ints, others: Ints) -> Ints:
    """A group number for each row, where each of `rows` is linked to its partner in `others`."""
    links = sparse.coo_array((np.ones(len(rows)), (rows, others)), (n_rows, n_rows))
    return connected_components(links, directed=False)[1].astype(np.int64)


def merged(*groupings: Ints) -> Ints:
    """The smallest groups that keep each of these groupings whole."""
    rows = np.arange(len(groupings[0]))
    firsts = [first_rows(codes) for codes in groupings if not np.array_equal(codes, rows)]
    return linked(len(rows), np.tile(rows, len(firsts)), np.concatenate(firsts)) if firsts else rows


def first_rows(codes: Ints) -> Ints:
    """For each row, the first row with its code. A row without a code stands alone."""
    _, first, inverse = np.unique(codes, return_index=True, return_inverse=True)
    return np.where(codes < 0, np.arange(len(codes)), first[inverse])


def originals(X: Matrix, digests: np.ndarray) -> Ints:
    """For each row, the first row that it duplicates.

    In a table of a few yes/no columns, different patients are bound to look alike. Such rows are no duplicates,
    and holding them out together would hide their pattern from every model.
    """
    rows, firsts = np.arange(X.shape[0]), first_rows(pd.factorize(digests)[0])
    repeated = np.unique(firsts[firsts != rows])
    if len(repeated) == 0:
        return rows
    expected_by_chance = repeated[_log_chance(X, repeated) + np.log(len(rows)) > 0]
    return np.where(np.isin(firsts, expected_by_chance), rows, firsts)


def row_digests(X: Matrix) -> np.ndarray:
    """A number for each row that depends on its values alone."""
    salts = pd.util.hash_array(np.arange(1, X.shape[1] + 1)) | np.uint64(1)
    if isinstance(X, np.ndarray):
        step = max(1, CACHED_CELLS // max(1, X.shape[1]))
        return np.concatenate([_mixed(X[start : start + step]) @ salts for start in range(0, len(X), step)])
    return sparse.csr_array((_mixed(X.data), X.indices, X.indptr), shape=X.shape) @ salts


def _mixed(values: Floats) -> np.ndarray:
    """Each value's bits, stirred. All gaps are alike, and so are 0 and -0."""
    alike = values + 0.0
    alike[np.isnan(alike)] = np.nan
    bits = alike.view(np.uint64)
    bits ^= bits >> np.uint64(32)
    bits *= np.uint64(0x9E3779B97F4A7C15)
    bits ^= bits >> np.uint64(29)
    return bits


def _log_chance(X: Matrix, rows: Ints) -> Floats:
    """The log probability of drawing each of these rows, if the columns were independent.

    Gaps come in runs, a whole test panel at a time, so sharing them proves nothing.
    """
    plain = binary_columns(X) & (count_where(X, np.isnan) == 0)
    share = np.clip(X[:, plain].mean(axis=0), 1e-12, 1 - 1e-12)
    total = X[rows][:, plain] @ (np.log(share) - np.log1p(-share)) + np.log1p(-share).sum()
    for _, block in dense_blocks(X, np.flatnonzero(~plain)):
        for column, wanted in zip(np.sort(block.T), block[rows].T, strict=True):
            equal = column.searchsorted(wanted, "right") - column.searchsorted(wanted)
            total += np.where(np.isnan(wanted), 0, np.log(equal / column.searchsorted(np.inf, "right").clip(1)))
    return total
