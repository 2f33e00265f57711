"""A column of units, which belongs to the measurement on its left."""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace

from mcf.findings import Finding
from mcf.tables.column import Column
from mcf.tables.column_types import TypedTable
from mcf.tables.columns import as_labels, as_numbers
from mcf.tables.units import unit_key
from mcf.tables.wording import listed, quoted

# Narrower than what may follow a number, since m and w are also sexes, and G/G is a genotype.
_UNIT = r"(?i)[mµμunpk]?(g|mol|iu|u|eq)/([mdµμu]?l|mol|24 ?h)|%|kg|lbs?|cm|in(ch(es)?)?|°[cf]|mm ?hg|kpa"


def are_units(cells: Iterable[object]) -> bool:
    return all(re.fullmatch(_UNIT, str(cell)) for cell in cells)


def with_unit_columns(typed: TypedTable, as_written: Collection[str]) -> TypedTable:
    """One unit describes its measurement. With several, each number is written with its own, and so never mixed.

    Columns to keep `as_written` are left alone: a log's results are those of many tests, each with its own unit.
    """
    table, columns, names = typed.table.copy(deep=False), dict(typed.columns), typed.table.columns
    for name in (name for name, column in typed.columns.items() if column.kind == "category"):
        at, cells = names.get_loc(name), table[name].array
        first = cells[0] if isinstance(cells[0], str) else next(iter(cells.dropna()), "")
        if not at or not are_units([first]) or names[at - 1] in as_written:
            continue
        units, measured = table[name].dropna().unique().tolist(), names[at - 1]
        if not are_units(units) or as_numbers(table[measured]).isna().all():
            continue
        columns[measured] = replace(columns.get(measured, Column(measured)), unit=table[name].mode()[0])
        if len({*map(unit_key, units)}) > 1:
            table[measured] = as_labels(table[measured]) + (" " + table[name]).fillna("")
            columns[measured] = replace(columns[measured], kind="text", reason="two-units")
            typed = replace(typed, findings=(*typed.findings, _two_units(measured, units)))
    return replace(typed, table=table, columns=columns)


def _two_units(name: str, units: list[str]) -> Finding:
    message = f"{quoted(name)} is in more than one unit ({listed(units)}), by the column beside it. Convert it to one."
    return Finding("two-units", name, message)
