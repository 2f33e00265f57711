"""How large a file may be. Past a limit, the refusal comes before the work."""

from mcf.errors import InputError

MAX_BYTES = 1_000_000_000
MAX_UNPACKED_BYTES = 1_000_000_000
MAX_ROWS = 5_000_000
MAX_COLUMNS = 200_000
MAX_CELLS = 300_000_000
# Workbooks and SPSS, Stata and SAS files pass through one Python object a cell.
MAX_SHEET_CELLS = 30_000_000
# Each text in an R file takes several.
MAX_R_TEXTS = 5_000_000


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"The file is larger than the limit of {MAX_BYTES / 1e6:,.0f} MB. "
            "Leave out rows or columns, or save it as Parquet."
        )


def check_unpacked(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError(
            f"The file unpacks to more than the limit of {MAX_UNPACKED_BYTES / 1e6:,.0f} MB. Leave out rows or columns."
        )


def check_shape(rows: int, columns: int, max_cells: int = MAX_CELLS) -> None:
    _check_count(rows, MAX_ROWS, "rows")
    _check_count(columns, MAX_COLUMNS, "columns")
    check_cells(rows * columns, max_cells)


def check_cells(cells: int, max_cells: int) -> None:
    _check_count(cells, max_cells, "cells")


def check_r_texts(texts: int) -> None:
    _check_count(texts, MAX_R_TEXTS, "cells of text in an R file")


def _check_count(count: int, limit: int, unit: str) -> None:
    if count > limit:
        raise InputError(
            f"The table spans more than the limit of {limit:,} {unit}. "
            "Remove what you do not need, including any stray cell far from the data."
        )
