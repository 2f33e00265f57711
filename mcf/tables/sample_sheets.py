"""Join the sheets that describe samples to the sheet of their values."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import pandas as pd

from mcf.errors import InputError
from mcf.findings import Finding
from mcf.tables.grid import both_ends
from mcf.tables.joins import join, shared_key
from mcf.tables.labels import label_key
from mcf.tables.reading import Reading
from mcf.tables.wording import listed, quoted

_ENDS = 30


def with_sample_sheets(
    values: Reading, sheets: Sequence[str], read: Callable[[str], Reading], wanted: str | None, needed: set[str]
) -> tuple[Reading, list[str]]:
    """The joined table, and the sheets that went into it. Unasked, a sheet is joined only to bare values,
    or for the `needed` columns of a model.
    """
    if wanted and wanted not in sheets:
        raise InputError(f"There is no other sheet {quoted(wanted)} to join. Choose from {listed(sheets, 20)}.")
    joined, used, doubts = values, list[str](), list[str]()
    for sheet in sheets if wanted is None else filter(None, [wanted]):
        try:
            other = read(sheet)
            is_needed = bool(needed) and bool(_keys(other) & needed - _keys(joined))
            if not (wanted or is_needed or _describes_samples(other, values)):
                continue
            if wanted or is_needed or _is_bare(values.table):
                joined = join(joined, other, keep_unmatched=True)
                used.append(sheet)
            else:
                doubts.append(sheet)
        except InputError:
            if wanted:
                raise
    question = f"The same samples are in {listed(doubts)}. Should that be joined? If so, set the sheet of samples."
    findings = (*joined.findings, *([Finding("samples-sheet", None, question)] if doubts else []))
    settled = replace(values.options, samples_sheet=None if len(used) > 1 else "".join(used))
    return replace(joined, name=values.name, options=settled, findings=findings), used


def _keys(reading: Reading) -> set[str]:
    return set(map(label_key, reading.table.columns))


def _describes_samples(other: Reading, values: Reading) -> bool:
    """Another version of the values repeats their columns, and other results have a header of several rows."""
    shared = other.table.columns.intersection(values.table.columns)
    if len(shared) > max(1, values.table.shape[1] / 2) or (other.options.header_depth or 1) > 2:
        return False
    if _is_bare(other.table) and other.table.notna().any().all():
        return False
    return shared_key(values.table, other.table) is not None


def _is_bare(table: pd.DataFrame) -> bool:
    """Whether no column at either end could be a class."""
    ends = table.iloc[:, both_ends(range(table.shape[1]), _ENDS)]
    for _, column in ends.items():
        levels = column.nunique()
        if 2 <= levels <= column.count() / 2 and (levels == 2 or column.dtype.kind not in "iuf"):
            return False
    return True
