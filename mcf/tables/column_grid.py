"""A grid from columns that already have types. A long one of distinct numbers stays whole, with no words."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby, islice

import numpy as np
import pyarrow as pa

from mcf.tables.grid import BATCHES_AT_ONCE, SLAB_CELLS, Grid, Piece, Words, in_threads, piece_of, stack, widened

_TRIAL_ROWS = 256


def is_measured_finely(column: pa.Array) -> bool:
    """Whether it has so few equal numbers that a list of them would save nothing. Either way, it reads the same."""
    if not pa.types.is_floating(column.type):
        return False
    head = column[:_TRIAL_ROWS].drop_null()
    return len(head.unique()) > max(0.98 * len(head), _TRIAL_ROWS / 2)


def column_pieces(columns: Iterator[pa.Array], rows: int) -> Iterator[Piece]:
    batches = _batches(columns, SLAB_CELLS // rows + 1)
    while some := list(islice(batches, BATCHES_AT_ONCE)):
        yield from in_threads(lambda batch: piece_of(pa.concat_arrays(batch), np.full(len(batch), rows)), some)


def _batches(columns: Iterator[pa.Array], most: int) -> Iterator[list[pa.Array]]:
    for _, alike in groupby(columns, key=lambda column: column.type):
        while batch := list(islice(alike, most)):
            yield batch


def from_columns(names: Sequence[str], pieces: Iterable[Piece], whole: Mapping[int, pa.Array], length: int) -> Grid:
    """Columns under their names: the `whole` columns of numbers at their positions, and elsewhere the pieces' rows."""
    sideways = stack(pieces, names)
    text, first = sideways.words.text, len(sideways.words.text)
    codes = np.empty((len(names), length + 1), np.min_scalar_type(first + len(whole) * length))
    codes[:, 0] = np.arange(first - len(names), first)
    codes[np.delete(np.arange(len(names)), list(whole)), 1:] = sideways.codes.reshape(-1, length)
    if not whole:
        return Grid(codes.T, sideways.words)
    stored = np.empty(first + len(whole) * length)
    stored[:first] = sideways.words.stored
    for start, (position, column) in zip(range(first, len(stored), length), whole.items(), strict=True):
        numbers = stored[start : start + length] = widened(column.to_numpy(zero_copy_only=False))
        np.multiply(np.arange(start, start + length, dtype=codes.dtype), ~np.isnan(numbers), out=codes[position, 1:])
    return Grid(codes.T, Words(text, stored))
