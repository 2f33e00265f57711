"""Parquet, SPSS, Stata and SAS files, whose columns already have types, to grids."""

import io
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mcf.errors import InputError
from mcf.findings import Finding
from mcf.tables import limits
from mcf.tables.column_grid import column_pieces, from_columns, is_measured_finely
from mcf.tables.grid import LARGEST_EXACT_INTEGER, TEXT, Grid, number_text
from mcf.tables.stored_times import as_time, durations_in_days
from mcf.tables.wording import quoted

MIN_WHOLE_ROWS = 1000
_CARD = 80


@dataclass(frozen=True)
class TypedFile:
    grid: Grid
    display_names: Mapping[str, str] = field(default_factory=dict)
    findings: tuple[Finding, ...] = ()
    value_labels: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    missing_codes: Mapping[str, tuple[str, ...]] = field(default_factory=dict)


def read_parquet(content: bytes) -> TypedFile:
    import pyarrow.parquet as pq

    metadata = pq.read_metadata(pa.BufferReader(content))
    limits.check_shape(metadata.num_rows, metadata.num_columns)
    limits.check_unpacked(sum(metadata.row_group(i).total_byte_size for i in range(metadata.num_row_groups)))
    texts = [column.path for column in metadata.schema if column.physical_type == "BYTE_ARRAY"]
    table = pq.ParquetFile(pa.BufferReader(content), metadata=metadata, read_dictionary=texts).read()
    names = [name.replace("__index_level_0__", "index") for name in table.column_names]
    columns = [column.chunk(0) if column.num_chunks == 1 else column.combine_chunks() for column in table.columns]
    return from_arrays(names, columns)


def from_arrays(names: Sequence[str], columns: Sequence[pa.Array]) -> TypedFile:
    limits.check_shape(len(columns[0]) if columns else 0, len(columns))
    limits.check_unpacked(sum(map(_text_size, columns)))
    return TypedFile(_grid(names, columns), findings=_durations(names, columns))


def _text_size(column: pa.Array) -> int:
    if not pa.types.is_dictionary(column.type):
        return 0
    return pc.sum(pc.binary_length(column.dictionary.cast(pa.large_binary())).take(column.indices)).as_py() or 0


def read_statistical(content: bytes, program: str, reader_name: str, encoding: str | None) -> TypedFile:
    """Read with the pyreadstat function of that name. User-missing codes become gaps."""
    import pyreadstat

    read = getattr(pyreadstat, reader_name)
    _, about = read(io.BytesIO(content), metadataonly=True, encoding=encoding)
    if reader_name == "read_xport":
        _check_whole_transport(content, sum(about.variable_storage_width.values()))
    limits.check_shape(about.number_rows or 0, about.number_columns, limits.MAX_SHEET_CELLS)
    most_rows = min(limits.MAX_SHEET_CELLS // max(about.number_columns, 1), limits.MAX_ROWS) + 1
    table, about = read(
        io.BytesIO(content),
        encoding=encoding,
        row_limit=0 if about.number_rows else most_rows,
        disable_datetime_conversion=True,
        # Only SPSS marks ordinary values as missing. The others' .a to .z are gaps in any file.
        **({"user_missing": True} if program == "SPSS" else {}),
    )
    limits.check_shape(len(table), table.shape[1], limits.MAX_SHEET_CELLS)
    missing = {name: _blank_missing(table, name, ranges) for name, ranges in about.missing_ranges.items()}
    names = list(table.columns)
    columns = [_as_stored(table[name], about, program) for name in names]
    display_names = {name: label for name, label in about.column_names_to_labels.items() if label}
    written = {
        name: dict(zip(_code_texts(labels, table[name]), labels.values(), strict=True))
        for name, labels in about.variable_value_labels.items()
    }
    return TypedFile(_grid(names, columns), display_names, _durations(names, columns), written, missing)


def _check_whole_transport(content: bytes, row_size: int) -> None:
    """A transport file is whole cards of 80 bytes, with blanks after its last row, and may state how many rows."""
    header = re.search(rb"HEADER RECORD\*{7}OBS(?:V8|  )   HEADER RECORD!{7}(.{15}).{17}", content, re.DOTALL)
    if not header or len(content) % _CARD:
        raise EOFError
    end = content.find(b"HEADER RECORD*******MEMB", header.end())
    end = len(content) if end < 0 else end
    rows, rest = divmod(end - header.end(), max(row_size, 1))
    stated = int(header[1]) if header[1].strip().isdigit() else 0
    if rows < stated or rest >= _CARD or content[end - rest : end].strip(b" \0"):
        raise EOFError


def _blank_missing(table: pd.DataFrame, name: str, ranges: Sequence[Mapping[str, Any]]) -> tuple[str, ...]:
    """Make gaps of a column's user-missing codes, and list them: of a range, its ends and the values in use."""
    column = table[name]
    is_missing = np.any([column.between(span["lo"], span["hi"]) for span in ranges], axis=0)
    table[name] = column.mask(is_missing)
    ends = {end for span in ranges for end in span.values() if isinstance(end, str) or abs(end) < 1e300}
    return tuple(_code_texts(sorted(ends.union(column[is_missing])), column))


def _code_texts(codes: Iterable[Any], column: pd.Series) -> list[str]:
    """A letter among a numeric column's codes is one of Stata's gaps, .a to .z."""
    dot = "." if column.dtype.kind in "iuf" else ""
    return [dot + code if isinstance(code, str) else number_text(np.array([code], float))[0].as_py() for code in codes]


def _as_stored(column: pd.Series, about: Any, program: str) -> pa.Array:
    stored_as = about.readstat_variable_types[column.name]
    if stored_as == "string":
        return _arrow(column)
    numbers = column.to_numpy(float, na_value=np.nan)
    times = as_time(numbers, about.original_variable_types.get(column.name) or "", program)
    return pa.array(numbers.astype(np.float32) if stored_as == "float" else numbers) if times is None else times


def _durations(names: Sequence[str], columns: Sequence[pa.Array]) -> tuple[Finding, ...]:
    return durations_in_days(
        [name for name, column in zip(names, columns, strict=True) if pa.types.is_duration(column.type)]
    )


def _arrow(column: pd.Series) -> pa.Array:
    return pa.chunked_array(pa.array(column, from_pandas=True)).combine_chunks() if len(column) else pa.nulls(0)


def _grid(names: Sequence[str], columns: Sequence[pa.Array]) -> Grid:
    if not columns or not len(columns[0]):
        raise InputError("The file has no rows of data. Check that the export finished.")
    rows = len(columns[0])
    whole = {j: column for j, column in enumerate(columns) if rows >= MIN_WHOLE_ROWS and is_measured_finely(column)}
    others = (_numbers_or_text(names[j], column) for j, column in enumerate(columns) if j not in whole)
    return from_columns(names, column_pieces(others, rows), whole, rows)


def _numbers_or_text(name: str, column: pa.Array) -> pa.Array:
    """Text comes with a dictionary, so that no word is written out for each of its cells."""
    if pa.types.is_dictionary(column.type):
        if column.type.value_type in (pa.string(), TEXT):
            return column.cast(pa.dictionary(pa.int32(), TEXT))
        column = column.dictionary_decode()
    if pa.types.is_floating(column.type):
        return column
    if pa.types.is_integer(column.type) and _fits_a_float(column):
        return column.cast(pa.float64())
    if pa.types.is_decimal(column.type) and column.type.scale:
        # Arrow's own conversion does not give the nearest float.
        return column.cast(TEXT).cast(pa.float64())
    if pa.types.is_duration(column.type):
        return pa.array(column.to_pandas() / pd.Timedelta(days=1), from_pandas=True)
    try:
        encoded = (column if pa.types.is_temporal(column.type) else column.cast(TEXT)).dictionary_encode()
        return pa.DictionaryArray.from_arrays(encoded.indices, encoded.dictionary.cast(TEXT))
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
        raise InputError(f"Column {quoted(name)} holds lists or binary data. Save the table without it.") from None


def _fits_a_float(integers: pa.Array) -> bool:
    if integers.type.bit_width < 64:
        return True
    return all(abs(end or 0) < LARGEST_EXACT_INTEGER for end in pc.min_max(integers).as_py().values())
