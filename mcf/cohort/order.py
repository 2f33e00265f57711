"""An order of the rows that depends on their values alone, so that sorting a file changes no result."""

from itertools import pairwise

import numpy as np
from pandas.util import hash_array
from scipy import sparse

from mcf.arrays import BLOCK_CELLS, Flags, Floats, Ints, Matrix

# The last bits of a number depend on the program that saved it. Without these, nine digits are left.
DUSTY_BITS = 20
FIRST_COLUMNS = 8


def canonical_order(X: Matrix, y: Flags, groups: Ints, time: Floats | None = None) -> Ints:
    """The rows by their first column, then their second, and so on, with gaps last.

    Equal rows go by their outcome and its time, and then by what else their groups hold. Groups that hold the same are
    interchangeable, so long as they come in the same order among each set of equal rows.
    """
    ranks = _refined(X, np.zeros(len(y), dtype=np.int64), DUSTY_BITS)
    ranks = 2 * _refined(X, ranks, 0) + y
    if time is not None:
        ranks = _refined(time[:, np.newaxis], ranks, 0)
    members = np.unique(groups, return_inverse=True)[1]
    digests = np.zeros(len(y), dtype=np.uint64)
    np.add.at(digests, members, hash_array(ranks + 1))
    return np.lexsort((members, digests[members], ranks))


def _refined(X: Matrix, ranks: Ints, ignored_bits: int) -> Ints:
    """Parts the rows that share a rank. Most part within a few columns, and only the rest are read further."""
    start, width = 0, FIRST_COLUMNS
    while start < X.shape[1] and len(tied := np.flatnonzero(np.bincount(ranks)[ranks] > 1)):
        if isinstance(X, np.ndarray):
            # A key takes several times the room of its cells.
            width = min(width, max(1, BLOCK_CELLS // 8 // len(tied)))
        keys = _keys(sparse.csr_array(X[tied, start : start + width]), ignored_bits)
        places = {key: place for place, key in enumerate(sorted(set(keys)))}
        ranks = ranks * len(ranks)
        ranks[tied] += [places[key] for key in keys]
        ranks = np.unique(ranks, return_inverse=True)[1]
        start, width = start + width, 8 * width
    return ranks


def _keys(block: sparse.csr_array, ignored_bits: int) -> list[bytes]:
    """For each row, bytes that sort as its cells do: a place and a value for each cell that is not zero.

    Against a row that has zero there, a negative cell sorts first and a positive one last. So the places of
    negative cells count up to the mark that ends a row, and those of positive cells count down to it.
    """
    block.sum_duplicates()
    block.eliminate_zeros()
    negative, end = block.data < 0, block.shape[1]
    # The bits of a number's size sort as it does, and those of a gap after infinity.
    bits = np.where(np.isnan(block.data), np.nan, np.abs(block.data)).astype(float).view(np.uint64)
    sizes = (bits + np.uint64(2**ignored_bits // 2)) >> np.uint64(ignored_bits)
    cells = np.empty(block.nnz, dtype=[("place", ">u4"), ("value", ">u8")])
    cells["place"] = np.where(negative, block.indices, 2 * end - block.indices)
    cells["value"] = np.where(negative, ~sizes, sizes)
    text, mark = cells.tobytes(), end.to_bytes(4, "big")
    return [text[first:last] + mark for first, last in pairwise((block.indptr * np.int64(cells.itemsize)).tolist())]
