"""A new table's columns as a panel's features, and what is doubtful about their values."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from mcf.arrays import Flags, Floats, Ints, Matrix, dense
from mcf.cohort.encoding import GAP, UNSEEN, encode, level_codes, level_marks
from mcf.errors import InputError
from mcf.findings import Finding
from mcf.tables import ReadOptions
from mcf.tables.columns import require_columns
from mcf.tables.wording import listed

# Far outside the training range: beyond it by this share of its width, or this share of a positive minimum.
FAR = 0.25


@dataclass(frozen=True)
class PanelColumn:
    """A category with the `levels` met in training, or a number with about its training range."""

    name: str
    label: str
    levels: tuple[str, ...]
    low: float | None
    high: float | None


@dataclass(frozen=True, eq=False)
class NewPatients:
    """The panel's features with gaps as NaN, a note for each row, and the same doubts column by column."""

    X: Floats
    notes: list[str]
    findings: tuple[Finding, ...]


@dataclass(frozen=True, eq=False)
class _Doubt:
    code: str
    rows: Flags
    what: str
    detail: str


def read_patients(
    table: pd.DataFrame, columns: Sequence[PanelColumn], features: Sequence[tuple[str, str | None]]
) -> NewPatients:
    table = table.set_axis(table.columns.map(str), axis="columns")
    _require_panel_columns(table, [column.name for column in columns])
    values: dict[tuple[str, str | None], Floats] = {}
    notes, findings = np.full(len(table), "", dtype=object), []
    for column in columns:
        encoded, doubts = (_category if column.levels else _number)(table[column.name], column)
        for name, level in features:
            if name == column.name:
                values[name, level] = dense(encoded[:, [0 if level is None else column.levels.index(level)]])
        for doubt in (doubt for doubt in doubts if doubt.rows.any()):
            notes[doubt.rows] += f"{column.name} {doubt.what}; "
            where = f"in {doubt.rows.sum():,} of {len(table):,} rows" if len(table) > 1 else "for this patient"
            findings.append(Finding(doubt.code, column.name, f"'{column.name}' {doubt.what} {where}. {doubt.detail}"))
    X = np.hstack([values[feature] for feature in features])
    return NewPatients(X, [note.removesuffix("; ") for note in notes], tuple(findings))


def reading_options(columns: Sequence[PanelColumn], options: ReadOptions) -> ReadOptions:
    """How to read new patients. A file in which nobody has the level "+" would otherwise lose "-" as a gap."""
    signs = [own.name for own in columns if not all(any(map(str.isalnum, level)) for level in own.levels)]
    return replace(options, text_columns=(*options.text_columns, *signs))


def cohort_digest(X: Floats) -> str:
    """One hash of all of these patients, in any order, at a precision that survives saving as text."""
    rows = pd.util.hash_pandas_object(pd.DataFrame(X.astype(np.float32)), index=False)
    return hashlib.sha256(np.sort(rows.to_numpy()).tobytes()).hexdigest()


def _require_panel_columns(table: pd.DataFrame, names: list[str]) -> None:
    missing = [name for name in names if name not in table.columns]
    if len(missing) > 1:
        raise InputError(f"The table lacks the panel's columns {listed(missing, 50)}. Add them, under these names.")
    require_columns(table, missing)
    if repeated := [name for name in names if (table.columns == name).sum() > 1]:
        raise InputError(f"Several columns are named {listed(repeated)}. Keep one of each.")


def _number(cells: pd.Series, column: PanelColumn) -> tuple[Matrix, Iterator[_Doubt]]:
    values = dense(encode(cells.to_frame(), np.arange(len(cells)), [column.name], []).X)
    return values, _number_doubts(cells, values[:, 0], column)


def _number_doubts(cells: pd.Series, values: Floats, column: PanelColumn) -> Iterator[_Doubt]:
    assert column.low is not None and column.high is not None
    blank, filled = np.asarray(cells.isna()), "The value that filled gaps in training is used."
    unreadable = np.isnan(values) & ~blank
    margin = FAR * (column.high - column.low)
    lowest = max(column.low - margin, FAR * column.low) if column.low > 0 else column.low - margin
    advice = f"Training values ran from about {column.low:,.10g} to {column.high:,.10g}. Check the units."
    yield _Doubt("blank-values", blank, "is blank", filled)
    yield _Doubt("not-a-number", unreadable, "is not a number", f"It holds {_quoted(cells[unreadable])}. {filled}")
    far = (values < lowest) | (values > column.high + margin)
    yield _Doubt("out-of-range", far, "is far outside the training range", advice)


def _category(cells: pd.Series, column: PanelColumn) -> tuple[Matrix, Iterator[_Doubt]]:
    codes = level_codes(cells, column.levels)
    return level_marks(codes, len(column.levels)), _category_doubts(cells, codes, column.levels)


def _category_doubts(cells: pd.Series, codes: Ints, levels: Sequence[str]) -> Iterator[_Doubt]:
    blank, unseen = codes == GAP, codes == UNSEEN
    treated = "The commoner level is used." if len(levels) == 2 else "That counts as none of its levels."
    # In a tick box a blank is an answer.
    yield _Doubt("blank-values", blank & (len(levels) > 1), "is blank", treated)
    detail = f"It holds {_quoted(cells[unseen])}, and training had {listed(levels)}. {treated}"
    yield _Doubt("unseen-category", unseen, "has a category not seen in training", detail)


def _quoted(cells: pd.Series) -> str:
    return listed(list(cells.astype("str").unique()), 5)
