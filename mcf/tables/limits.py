"""How large a file may be. Past a limit, the refusal comes before the work."""

from mcf.errors import InputError

MAX_BYTES = 1_000_000_000
MAX_UNPACKED_BYTES = 1_000_000_000
MAX_ROWS = 5_000_000
MAX_COLUMNS = 200_000
MAX_CELLS = 300_000_000
# Workbooks and SPSS, Stata and SAS files pass through one Python object a cell.
MAX_SHEET_CELLS = 30_000_000


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"The file is larger than the limit of {MAX_BYTES / 1e6:,.0f} MB. "
            "Leave out rows or columns, or save it as Parquet."
        )


def check_unpacked(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError(
            f"The file unpacks to more than the limit of {MAX_UNPACKED_BYTES / 1e6:,.0f} MB. "
            "Leave out rows or columns."
        )


def check_shape(rows: int, columns: int, max_cells: int | None = None) -> None:
    for count, limit, unit in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, max_cells or MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise InputError(
                f"The table spans {count:,} {unit}, over the limit of {limit:,}. "
                "Remove what you do not need, including stray cells far from the data."
            )
