"""Blocks as plain text, for a terminal. Charts are left out."""

from collections.abc import Iterable

import pandas as pd

from mcf.views.sections import Block, Chart, Table, cell_text


def as_text(blocks: Iterable[Block]) -> str:
    return "\n".join(
        _table(each) if isinstance(each, Table) else each.text for each in blocks if not isinstance(each, Chart)
    )


def _table(table: Table) -> str:
    cells = pd.DataFrame([table.shown.columns, *table.shown.map(cell_text).to_numpy()])
    padded = cells.apply(lambda column: column.str.ljust(column.str.len().max()))
    return "\n".join([table.caption, *("  " + "  ".join(row).rstrip() for row in padded.to_numpy())])
