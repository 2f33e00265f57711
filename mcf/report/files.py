"""Tables as bytes that are safe to open in a spreadsheet, and files that are written whole or not at all."""

import codecs
import io
from collections.abc import Mapping
from pathlib import Path

import pandas as pd
import pyarrow as pa
from pandas.api.types import is_string_dtype
from pyarrow import csv

from mcf.arrays import BLOCK_CELLS

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def csv_bytes(table: pd.DataFrame) -> bytes:
    """UTF-8, marked where Excel needs that. Text that a spreadsheet would run as a formula gets an apostrophe."""
    output, step = io.BytesIO(), max(1, 4 * BLOCK_CELLS // max(1, table.shape[1]))
    names = [_inert(name) for name in map(str, table.columns)]
    for start in range(0, max(1, len(table)), step):
        columns = [_cells(column) for _, column in table.iloc[start : start + step].items()]
        csv.write_csv(pa.table(columns, names), output, csv.WriteOptions(include_header=start == 0))
    content = output.getvalue()
    return content if content.isascii() else codecs.BOM_UTF8 + content


def _cells(column: pd.Series) -> pa.Array:
    if isinstance(column.dtype, pd.SparseDtype):
        column = column.sparse.to_dense()
    elif isinstance(column.dtype, pd.CategoricalDtype) or is_string_dtype(column.dtype):
        column = column.astype("category").map(lambda value: _inert(str(value)), na_action="ignore")
    return pa.array(column, from_pandas=True)


def _inert(text: str) -> str:
    return f"'{text}" if text.lstrip(" ").startswith(FORMULA_STARTS) else text


def write_files(files: Mapping[Path, bytes]) -> None:
    """Each file takes its name only once all are on disk."""
    drafts = {path: path.with_name(f".{path.name}.part") for path in files}
    try:
        for path, content in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            drafts[path].write_bytes(content)
        for path, draft in drafts.items():
            draft.replace(path)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)
