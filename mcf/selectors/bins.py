"""The table as the tree sees it: one bin for each non-zero value of each feature, or for each band of them.

Each feature has two runs of bins, both leading towards zero: its negative values ascending, then its positive
values descending. Any threshold therefore parts the first few bins of one run from all other patients, and
zeros need never be visited.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mcf.arrays import Flags, Floats, Ints, Matrix
from mcf.compiled import kernel
from mcf.linear.vectors import Indices

# What a number is cut into on a long table.
BANDS = 32


class Bins(NamedTuple):
    # By bin: twice its feature, plus 1 for a positive value.
    run: Indices
    # Where each run starts among the bins.
    run_firsts: Ints
    # The patients, bin after bin, and where each bin and each run starts among them.
    rows: Indices
    bin_starts: Ints
    run_starts: Ints
    # The bins, patient after patient and ascending for each.
    of_rows: Indices
    row_starts: Ints


def bin_features(X: Matrix, bands: int | None = None) -> Bins:
    """A feature with more distinct non-zero values than `bands` is cut into that many, of equal counts."""
    values, rows, starts = _by_column(X)
    limits, sizes = _tops(_sorted_within(X, values, starts), starts, bands or X.shape[0])
    run = (2 * np.repeat(np.arange(len(sizes)), sizes) + (limits > 0)).astype(np.uint32)
    run_firsts = np.searchsorted(run, np.arange(2 * len(sizes) + 1))
    numbers, in_bins, in_rows = _number_entries(values, rows, starts, limits, run_firsts, X.shape[0])
    bin_starts, row_starts = np.append(0, in_bins.cumsum()), np.append(0, in_rows.cumsum())
    by_bin, by_row = np.empty((2, bin_starts[-1]), np.uint32)
    _list_entries(values, rows, numbers, bin_starts.copy(), row_starts.copy(), by_bin, by_row)
    return Bins(run, run_firsts, by_bin, bin_starts, bin_starts[run_firsts[:-1]], by_row, row_starts)


def _by_column(X: Matrix) -> tuple[Floats, Indices, Ints]:
    """The entries' values and rows, and where each column starts among them. Some may be zeros."""
    if isinstance(X, np.ndarray):
        n, p = X.shape
        return X.T.ravel(), np.tile(np.arange(n, dtype=np.uint32), p), n * np.arange(p + 1)
    columns = X.tocsc()
    return columns.data, columns.indices.astype(np.uint32), columns.indptr.astype(np.int64)


def _sorted_within(X: Matrix, values: Floats, starts: Ints) -> Floats:
    if isinstance(X, np.ndarray):
        return np.sort(values.reshape(X.shape[::-1])).ravel()
    ordered = values.copy()
    for start, end in pairwise(starts):
        ordered[start:end].sort()
    return ordered


@kernel
def _tops(ordered: Floats, starts: Ints, bands: int) -> tuple[Floats, Ints]:
    """The largest value in each bin, in place of `ordered`, and each feature's number of bins. No bin spans zero."""
    sizes, found = np.zeros(len(starts) - 1, np.int64), 0
    for j in range(len(sizes)):
        column, size, distinct = ordered[starts[j] : starts[j + 1]], 0, 0
        for value in column:
            if value != 0:
                distinct += size == 0 or value != column[size - 1]
                column[size] = value
                size += 1
        band = 1
        for at in range(size):
            closes = distinct <= bands or (column[at] < 0 and (at + 1 == size or column[at + 1] > 0))
            if band * size < (at + 2) * bands:
                closes, band = True, band + 1
            if closes and (sizes[j] == 0 or column[at] != ordered[found - 1]):
                ordered[found] = column[at]
                found += 1
                sizes[j] += 1
    return ordered[:found], sizes


@kernel
def _number_entries(
    values: Floats, rows: Indices, starts: Ints, tops: Floats, run_firsts: Ints, n: int
) -> tuple[Indices, Ints, Ints]:
    """Each non-zero entry's bin, and how many such entries each bin and each patient has."""
    numbers, in_bins, in_rows = np.empty(len(values), np.uint32), np.zeros(len(tops), np.int64), np.zeros(n, np.int64)
    for j in range(len(starts) - 1):
        first, positive, end = run_firsts[2 * j], run_firsts[2 * j + 1], run_firsts[2 * j + 2]
        column, found = values[starts[j] : starts[j + 1]], numbers[starts[j] : starts[j + 1]]
        found[:] = first
        # One step of every entry's binary search at a time, so that no step waits for the one before.
        size = end - first
        while size > 1:
            half = size >> 1
            for at in range(len(column)):
                found[at] += half * (tops[np.uint64(found[at] + half - 1)] < column[at])
            size -= half
        for at in range(len(column)):
            if column[at] != 0:
                found[at] += (column[at] > 0) * (positive + end - 1 - 2 * np.int64(found[at]))
                in_bins[found[at]] += 1
                in_rows[rows[starts[j] + at]] += 1
    return numbers, in_bins, in_rows


@kernel
def _list_entries(
    values: Floats,
    rows: Indices,
    numbers: Indices,
    bin_places: Ints,
    row_places: Ints,
    by_bin: Indices,
    by_row: Indices,
) -> None:
    for entry in range(len(values)):
        if values[entry] != 0:
            row, number = rows[entry], numbers[entry]
            by_bin[np.uint64(bin_places[number])], by_row[np.uint64(row_places[row])] = row, number
            bin_places[number] += 1
            row_places[row] += 1


def keep_features(bins: Bins, alive: Flags) -> Bins:
    """The same bins, with the others' left out of each patient's list."""
    of_rows, row_starts = np.empty_like(bins.of_rows), np.zeros_like(bins.row_starts)
    _copy_alive(bins, alive.repeat(2).repeat(np.diff(bins.run_firsts)), of_rows, row_starts)
    return bins._replace(of_rows=of_rows[: row_starts[-1]], row_starts=row_starts)


@kernel
def _copy_alive(bins: Bins, alive: Flags, of_rows: Indices, row_starts: Ints) -> None:
    size, listed = np.uint64(0), bins.of_rows
    for row in range(len(row_starts) - 1):
        for entry in range(np.uint64(bins.row_starts[row]), np.uint64(bins.row_starts[row + 1])):
            number = listed[entry]
            of_rows[size] = number
            size += np.uint64(alive[number])
        row_starts[row + 1] = size
