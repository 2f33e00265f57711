"""Bytes to a typed table."""

import io
from pathlib import Path
from typing import Any, BinaryIO

import pandas as pd

from mcf.tables import limits
from mcf.tables.reading import Reading, ReadOptions

GUESS = ReadOptions()


def read_bytes(content: bytes, name: str, options: ReadOptions = GUESS) -> Reading:
    limits.check_bytes(len(content))
    if name.endswith("xlsx"):
        table = pd.read_excel(io.BytesIO(content), sheet_name=options.sheet or 0, engine="calamine")
    else:
        packing = "gzip" if name.endswith("gz") else None
        table = pd.read_csv(io.BytesIO(content), na_values=["?"], compression=packing, low_memory=False)
    return Reading(table.rename(columns=str), name, f"{len(table):,} rows.", options)


def read_path(path: str | Path, options: ReadOptions = GUESS) -> Reading:
    limits.check_bytes(Path(path).stat().st_size)
    return read_bytes(Path(path).read_bytes(), Path(path).name, options)


def read_table(source: str | Path | BinaryIO, **options: Any) -> pd.DataFrame:
    if isinstance(source, str | Path):
        return read_path(source, ReadOptions(**options)).table
    return read_bytes(source.read(), "table", ReadOptions(**options)).table
