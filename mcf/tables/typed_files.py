"""Parquet, SPSS, Stata and SAS files, whose columns already have types, to grids."""

import io
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby, islice
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mcf.errors import InputError
from mcf.tables import limits
from mcf.tables.grid import LARGEST_EXACT_INTEGER, SLAB_CELLS, TEXT, Grid, Piece, piece_of, stack, under_header
from mcf.tables.wording import quoted


@dataclass(frozen=True)
class TypedFile:
    grid: Grid
    labelled_columns: tuple[str, ...] = ()
    display_names: Mapping[str, str] = field(default_factory=dict)


def read_parquet(content: bytes) -> TypedFile:
    import pyarrow.parquet as pq

    metadata = pq.read_metadata(pa.BufferReader(content))
    limits.check_shape(metadata.num_rows, metadata.num_columns)
    limits.check_unpacked(sum(metadata.row_group(i).total_byte_size for i in range(metadata.num_row_groups)))
    texts = [column.path for column in metadata.schema if column.physical_type == "BYTE_ARRAY"]
    table = pq.ParquetFile(pa.BufferReader(content), metadata=metadata, read_dictionary=texts).read()
    limits.check_unpacked(sum(_text_size(chunk) for column in table.columns for chunk in column.chunks))
    names = [name.replace("__index_level_0__", "index") for name in table.column_names]
    return TypedFile(_grid(names, [column.combine_chunks() for column in table.columns]))


def _text_size(column: pa.Array) -> int:
    if not pa.types.is_dictionary(column.type):
        return 0
    return pc.sum(pc.binary_length(column.dictionary.cast(pa.large_binary())).take(column.indices)).as_py() or 0


def read_statistical(content: bytes, reader_name: str, encoding: str | None) -> TypedFile:
    """Read with the pyreadstat function of that name, which turns user-missing codes into gaps."""
    import pyreadstat

    read = getattr(pyreadstat, reader_name)
    _, about = read(io.BytesIO(content), metadataonly=True, encoding=encoding)
    limits.check_shape(about.number_rows or 0, about.number_columns, limits.MAX_SHEET_CELLS)
    most_rows = min(limits.MAX_SHEET_CELLS // max(about.number_columns, 1), limits.MAX_ROWS) + 1
    table, about = read(io.BytesIO(content), encoding=encoding, row_limit=0 if about.number_rows else most_rows)
    limits.check_shape(len(table), table.shape[1], limits.MAX_SHEET_CELLS)
    value_labels = about.variable_value_labels
    labelled = {name: labels for name, labels in value_labels.items() if _takes_labels(table[name], labels)}
    columns = [_with_labels(column, labelled.get(name)) for name, column in table.items()]
    display_names = {name: label for name, label in about.column_names_to_labels.items() if label}
    return TypedFile(_grid(list(table.columns), columns), tuple(labelled), display_names)


def _takes_labels(column: pd.Series, labels: Mapping[Any, str]) -> bool:
    return (column.dtype.kind not in "iuf" and isinstance(next(iter(labels), 0), str)) or bool(
        column.dropna().isin(list(labels)).all()
    )


def _with_labels(column: pd.Series, labels: Mapping[Any, str] | None) -> pa.Array:
    if labels:
        column = column.map(lambda code: labels.get(code) or str(code), na_action="ignore")
    return pa.chunked_array(pa.array(column, from_pandas=True)).combine_chunks() if len(column) else pa.nulls(0)


def _grid(names: Sequence[str], columns: Sequence[pa.Array]) -> Grid:
    if not columns or not len(columns[0]):
        raise InputError("The file has no rows of data. Check that the export finished.")
    sideways = stack(_pieces(map(_numbers_or_text, names, columns), len(columns[0])))
    return under_header(names, Grid(sideways.codes.T, sideways.words))


def _pieces(columns: Iterator[pa.Array], rows: int) -> Iterator[Piece]:
    for _, alike in groupby(columns, key=lambda column: column.type):
        while batch := list(islice(alike, SLAB_CELLS // rows + 1)):
            yield piece_of(pa.concat_arrays(batch), np.full(len(batch), rows))


def _numbers_or_text(name: str, column: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    if pa.types.is_floating(column.type):
        return column
    if pa.types.is_integer(column.type) and _fits_a_float(column):
        return column.cast(pa.float64())
    if pa.types.is_duration(column.type):
        return pa.array(column.to_pandas() / pd.Timedelta(days=1), from_pandas=True)
    try:
        return column.cast(TEXT)
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
        raise InputError(f"Column {quoted(name)} holds lists or binary data. Save the table without it.") from None


def _fits_a_float(integers: pa.Array) -> bool:
    if integers.type.bit_width < 64:
        return True
    return all(abs(end or 0) < LARGEST_EXACT_INTEGER for end in pc.min_max(integers).as_py().values())
