"""Tables as bytes that are safe to open in a spreadsheet."""

import codecs
import io
from collections.abc import Callable
from functools import partial
from itertools import chain

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.types import is_string_dtype
from pyarrow import csv, parquet

from mcf.arrays import BLOCK_CELLS
from mcf.tables.column import descriptions
from mcf.tables.columns import as_labels

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def csv_bytes(table: pd.DataFrame) -> bytes:
    """UTF-8, marked where Excel needs that. Text that a spreadsheet would run as a formula gets an apostrophe."""
    content = _written(csv.CSVWriter, _with_plain_dates(table), _inert)
    return content if content.isascii() else codecs.BOM_UTF8 + content


def parquet_bytes(table: pd.DataFrame) -> bytes:
    return _written(parquet.ParquetWriter, table, str)


def _with_plain_dates(table: pd.DataFrame) -> pd.DataFrame:
    """2017-05-10, where Arrow would add 00:00:00.000000."""
    plain = table.copy(deep=False)
    for at in (at for at, dtype in enumerate(table.dtypes) if dtype.kind == "M"):
        plain.isetitem(at, table.iloc[:, at].astype("str").array)
    return plain


def _written(writer: Callable, table: pd.DataFrame, text: Callable[[str], str]) -> bytes:
    """Some rows at a time, so that a sparse table is never dense all at once."""
    output, step = io.BytesIO(), max(1, 4 * BLOCK_CELLS // max(1, table.shape[1]))
    names = [text(str(name)) for name in table.columns]
    measured, cells = descriptions(table), partial(_cells, text=text)
    writers = [
        _with_limits if name in measured and column.dtype.kind == "f" and np.isinf(column).any() else cells
        for name, column in table.items()
    ]
    parts = (
        pa.table([write(column) for write, (_, column) in zip(writers, rows.items(), strict=True)], names)
        for rows in (table.iloc[start : start + step] for start in range(0, max(1, len(table)), step))
    )
    first = next(parts)
    with writer(output, first.schema) as opened:
        for part in chain([first], parts):
            opened.write_table(part)
    return output.getvalue()


def _cells(column: pd.Series, text: Callable[[str], str]) -> pa.Array:
    if isinstance(column.dtype, pd.CategoricalDtype) or is_string_dtype(column.dtype):
        codes, distinct = pd.factorize(column)
        return pa.array([text(str(value)) for value in distinct], pa.string()).take(pa.array(codes, mask=codes < 0))
    return pa.array(column.to_numpy() if isinstance(column.dtype, pd.SparseDtype) else column, from_pandas=True)


def _with_limits(column: pd.Series) -> pa.Array:
    """A measurement beyond an unstated limit is written as a laboratory would, so that it is read back the same."""
    return pa.array(as_labels(pd.Series(column.to_numpy(float))), pa.string())


def _inert(text: str) -> str:
    return f"'{text}" if text.lstrip(" ").startswith(FORMULA_STARTS) else text
