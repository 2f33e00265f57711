"""The scaled table as linear models see it: stored by column, with sparse columns centred implicitly."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from mcf.arrays import Flags, Floats, Ints, Matrix
from mcf.compiled import inner, kernel
from mcf.linear.scaling import Scaling
from mcf.linear.vectors import Indices, add_four, add_multiple, dot, dot_four, last_up_to

# From this share of non-zeros a column is quicker to read in full, and safer to centre outright.
FULL_SHARE = 0.25
# Products are summed over blocks of so many rows, which spares a copy of the table.
BLOCK_ROWS = 1024


class Design(NamedTuple):
    """Column j is `full[slot[j]]` or, where the slot is −1, its sparse entries plus `offset[j]`.

    The last column is all ones, for the intercept.
    """

    full: Floats
    slot: Ints
    starts: Ints
    rows: Indices
    values: Floats
    offset: Floats

    @property
    def n_rows(self) -> int:
        return self.full.shape[1]

    @property
    def n_features(self) -> int:
        return len(self.slot) - 1


def build_design(X: Matrix, scaling: Scaling) -> Design:
    if not isinstance(X, np.ndarray):
        return _sparse_design(X.tocsc(), scaling)
    p = X.shape[1]
    no_entries = np.zeros(p + 2, np.int64), np.empty(0, np.uint32), np.empty(0)
    return Design(_full_columns(X, scaling), np.arange(p + 1), *no_entries, np.zeros(p + 1))


def _full_columns(X: Floats, scaling: Scaling) -> Floats:
    full = np.empty((X.shape[1] + 1, len(X)))
    for start in range(0, len(X), BLOCK_ROWS):
        block = full[:-1, start : start + BLOCK_ROWS]
        np.subtract(X[start : start + BLOCK_ROWS].T, scaling.center[:, None], out=block)
        block *= scaling.factor[:, None]
    full[-1] = 1.0
    return full


def _sparse_design(X: sparse.csc_array, scaling: Scaling) -> Design:
    counts = np.diff(X.indptr)
    is_full = np.append(counts > FULL_SHARE * X.shape[0], True)
    filled = np.flatnonzero(is_full[:-1])
    stays = np.repeat(~is_full[:-1], counts)
    return Design(
        full=_full_columns(X[:, filled].toarray(), scaling.subset(filled)),
        slot=np.where(is_full, is_full.cumsum() - 1, -1),
        starts=np.append(0, np.cumsum(np.append(counts, 0) * ~is_full)),
        rows=X.indices[stays].astype(np.uint32),
        values=(X.data * np.repeat(scaling.factor, counts))[stays],
        offset=np.append(-scaling.center * scaling.factor, 0.0) * ~is_full,
    )


def column_products(design: Design, columns: Ints, included: Flags, precision: type = np.float64) -> Floats:
    """ZᵀZ for these columns, over the included rows. Only a dense table is multiplied in a lower `precision`."""
    if (design.slot[columns] >= 0).all():
        return _full_products(design.full, design.slot[columns], np.flatnonzero(included), precision)
    full, entries, offset, order = _blocks(design, columns, included)
    sums = entries.sum(axis=1)
    among_sparse = (entries @ entries.T).toarray() + np.outer(sums, offset)
    among_sparse += np.outer(offset, sums + offset * full.shape[1])
    across = entries @ full.T + np.outer(offset, full.sum(axis=1))
    return np.block([[full @ full.T, across.T], [across, among_sparse]])[np.ix_(order, order)]


def row_products(design: Design, columns: Ints) -> Floats:
    """ZZᵀ over these columns."""
    full, entries, offset, _ = _blocks(design, columns, np.ones(design.n_rows, bool))
    products = full.T @ full
    if len(offset):
        across = offset @ entries
        products += (entries.T @ entries).toarray() + across + across[:, None] + offset @ offset
    return products


def _blocks(design: Design, columns: Ints, included: Flags) -> tuple[Floats, sparse.csr_array, Floats, Ints]:
    """The full columns, the sparse ones and their offsets, and where each column went among the two."""
    is_sparse = design.slot[columns] < 0
    full, thin = design.full[design.slot[columns[~is_sparse]]], columns[is_sparse]
    shape = len(design.slot), design.n_rows
    entries = sparse.csr_array((design.values, design.rows, design.starts), shape=shape)[thin]
    if not included.all():
        full, entries = full.compress(included, axis=1), entries[:, included]
    return full, entries, design.offset[thin], np.argsort(np.argsort(is_sparse, kind="stable"))


def _full_products(full: Floats, slots: Ints, rows: Ints, precision: type) -> Floats:
    products = np.zeros((len(slots), len(slots)))
    for start in range(0, len(rows), BLOCK_ROWS):
        some = rows[start : start + BLOCK_ROWS]
        block: np.ndarray = np.empty((len(slots), len(some)), precision)
        _gather(full, slots, some, block)
        products += block @ block.T
    return products


@kernel
def _gather(full: Floats, slots: Ints, rows: Ints, out: np.ndarray) -> None:
    for k in range(len(slots)):
        column = full[slots[k]]
        for i in range(len(rows)):
            out[k, i] = column[np.uint64(rows[i])]


@kernel
def combine_columns(design: Design, columns: Ints, weights: Floats) -> Floats:
    """Z·weights."""
    out, shift = np.empty(design.full.shape[1]), 0.0
    for k in range(len(columns)):
        shift += weights[k] * design.offset[columns[k]]
    for i in range(len(out)):
        out[i] = shift
    slots, multiples, waiting = np.empty(4, np.int64), np.empty(4), 0
    for k in range(len(columns)):
        j, weight = columns[k], weights[k]
        if weight == 0:
            continue
        if design.slot[j] >= 0:
            slots[waiting], multiples[waiting] = design.slot[j], weight
            waiting = (waiting + 1) & 3
            if not waiting:
                add_four(out, multiples, design.full, slots)
        for entry in range(np.uint64(design.starts[j]), np.uint64(design.starts[j + 1])):
            out[design.rows[entry]] += weight * design.values[entry]
    for k in range(waiting):
        add_multiple(out, multiples[k], design.full[slots[k]])
    return out


@kernel
def project_on_columns(design: Design, columns: Ints, vector: Floats) -> Floats:
    """Zᵀ·vector."""
    out, whole = np.empty(len(columns)), dot(design.full[-1], vector)
    slots, places, waiting = np.empty(4, np.int64), np.empty(4, np.int64), 0
    for k in range(len(columns)):
        j = columns[k]
        if design.slot[j] >= 0:
            slots[waiting], places[waiting] = design.slot[j], k
            waiting = (waiting + 1) & 3
            if not waiting:
                out[places[0]], out[places[1]], out[places[2]], out[places[3]] = dot_four(vector, design.full, slots)
            continue
        total = whole * design.offset[j]
        for entry in range(np.uint64(design.starts[j]), np.uint64(design.starts[j + 1])):
            total += design.values[entry] * vector[design.rows[entry]]
        out[k] = total
    for k in range(waiting):
        out[places[k]] = dot(design.full[slots[k]], vector)
    return out


@inner
def weighted_squares(design: Design, columns: Ints, weights: Floats) -> Floats:
    """The diagonal of Zᵀ·diag(weights)·Z."""
    out, whole = np.empty(len(columns)), dot(design.full[-1], weights)
    for k in range(len(columns)):
        j = columns[k]
        total = whole * design.offset[j] * design.offset[j]
        if design.slot[j] >= 0:
            column = design.full[design.slot[j]]
            for i in range(len(column)):
                total += column[i] * column[i] * weights[i]
        for entry in range(np.uint64(design.starts[j]), np.uint64(design.starts[j + 1])):
            value = design.values[entry]
            total += value * (value + 2 * design.offset[j]) * weights[design.rows[entry]]
        out[k] = total
    return out


def read_column(design: Design, j: int) -> Floats:
    return combine_columns(design, np.array([j]), np.ones(1))


@inner
def read_row(design: Design, columns: Ints, row: int) -> Floats:
    out = np.empty(len(columns))
    for k in range(len(columns)):
        j = columns[k]
        out[k] = design.full[design.slot[j], row] if design.slot[j] >= 0 else design.offset[j]
        entry = last_up_to(design.rows, design.starts[j], design.starts[j + 1], row)
        if entry >= 0 and design.rows[entry] == row:
            out[k] += design.values[entry]
    return out
