"""What a typed table's codes stand for: a file's value labels, and evident codes for a gap."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from mcf.findings import Wording, private
from mcf.tables.cells import Kind, gap_kinds
from mcf.tables.column import Column
from mcf.tables.column_types import TypedTable
from mcf.tables.columns import as_labels
from mcf.tables.gap_codes import CODES, coded_columns, marked_gaps, remember, set_aside
from mcf.tables.grid import TEXT, number_text
from mcf.tables.names import names_an_id
from mcf.tables.vocabulary import says_unknown
from mcf.tables.wording import cited, counted, findings_of_columns, listed


def with_value_labels(
    typed: TypedTable, labels: Mapping[str, Mapping[str, str]], missing: Mapping[str, tuple[str, ...]]
) -> TypedTable:
    """A column whose values all have labels gives those. A scale with a few, such as at its ends, stays numbers."""
    table, columns, said = typed.table.copy(deep=False), dict(typed.columns), {}
    for name in filter(missing.__contains__, typed.table.columns):
        column = columns.get(name, Column(name))
        columns[name] = replace(column, gaps=(*column.gaps, *missing[name]))
    for name in filter(labels.__contains__, typed.table.columns):
        codes, meanings = as_labels(table[name]), labels[name]
        gaps = _labelled_gaps(table[name], codes, meanings)
        is_gap, kept = codes.isin(gaps), {code: label or code for code, label in meanings.items() if code not in gaps}
        is_category = (codes.isna() | codes.isin(list(meanings))).all()
        table[name] = codes.map(kept).astype("str") if is_category else table[name].mask(is_gap)
        column = replace(columns.get(name, Column(name)), spellings=tuple(kept.items()))
        columns[name] = replace(
            column, gaps=tuple(dict.fromkeys([*column.gaps, *gaps])), kind="category" if is_category else column.kind
        )
        if is_gap.any():
            labelled = private(listed(map(meanings.get, codes[is_gap])), "as unknown")
            said[name] = f"{counted(int(is_gap.sum()), 'cell')} labelled " + labelled
    return _with_gaps_reported(replace(typed, table=table, columns=columns), said, "")


def _labelled_gaps(cells: pd.Series, codes: pd.Series, meanings: Mapping[str, str]) -> list[str]:
    """Codes labelled as unknown, and in any language a usual gap code that lies beyond a scale's plain values."""
    is_blank = gap_kinds(pa.array(list(meanings.values()), TEXT)) == Kind.GAP
    plain = cells[~codes.isin(list(meanings))].dropna() if cells.dtype.kind in "iuf" else pd.Series()
    beyond = CODES[(plain.min() - 1 > CODES) | (plain.max() + 1 < CODES)] if plain.nunique() > 2 else CODES[:0]
    usual = set(number_text(beyond).to_pylist())
    return [
        code
        for (code, label), blank in zip(meanings.items(), is_blank, strict=True)
        if (blank and label) or says_unknown(label) or (code in usual and code not in label)
    ]


def without_gap_codes(typed: TypedTable) -> TypedTable:
    table, columns, said = typed.table.copy(deep=False), dict(typed.columns), {}
    words = set_aside(table)
    for name, codes in coded_columns(typed.table):
        column = columns.get(name, Column(name))
        if column.spellings or names_an_id(name):
            continue
        values, texts = table[name].to_numpy(float, copy=True), number_text(np.array(codes)).to_pylist()
        is_gap, earlier = np.isin(values, codes), words.get(name, [])
        values[is_gap] = marked_gaps(len(earlier) + np.searchsorted(codes, values[is_gap]))
        table[name], words[name] = values, [*earlier, *texts]
        columns[name] = replace(column, gaps=(*column.gaps, *texts))
        said[name] = cited(int(is_gap.sum()), texts) + " far from its other values"
    remember(table, words)
    advice = " If those are real, turn off the guessing of gap codes."
    return _with_gaps_reported(replace(typed, table=table, columns=columns), said, advice)


def _with_gaps_reported(typed: TypedTable, said: Mapping[str, Wording], advice: str) -> TypedTable:
    messages = {name: "has " + cells + f", read as gaps.{advice}" for name, cells in said.items()}
    return replace(typed, findings=(*typed.findings, *findings_of_columns("gap-codes", messages)))
