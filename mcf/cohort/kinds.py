"""Which columns are numbers, which are categories, and which only label the rows."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from mcf.cohort.question import Question
from mcf.findings import Finding
from mcf.tables.names import PATIENT, names_an_id, sounds_like

# Below this many rows, values can all differ by chance.
MIN_ROWS_TO_JUDGE = 10
REASONS = {
    "date": "holds dates. They tell when a patient was seen, which can follow the outcome without predicting it",
    "row-number": "numbers the rows. In a file sorted by outcome, that would predict perfectly",
    "identifier": "is an ID. It says nothing about a new patient",
    "free-text": "is free text, different for nearly every patient",
}
LABEL_CODES = frozenset(REASONS)


@dataclass(frozen=True)
class Kinds:
    """The candidate columns by kind, and a finding for each column that labels the rows."""

    numbers: list[str] = field(default_factory=list)
    categories: list[str] = field(default_factory=list)
    labels: list[Finding] = field(default_factory=list)


def sort_columns(table: pd.DataFrame, question: Question) -> Kinds:
    kinds, unused = Kinds(), {question.outcome, question.group}
    numeric_types = {dtype for dtype in set(table.dtypes) if is_numeric_dtype(dtype)}
    numeric = {name for name, dtype in table.dtypes.items() if dtype in numeric_types}
    suspects, tick_boxes = _unusual_numbers(table, sorted(numeric))
    as_number, as_category = set(question.numbers), set(question.categories)
    wanted = as_number | as_category | set(question.keep)
    as_category |= tick_boxes
    for name in sorted(set(table.columns) - unused):
        is_code = name in numeric and names_an_id(name) and _is_whole(table[name])
        may_label = name not in wanted and (name not in numeric or is_code or name in suspects)
        if may_label and (code := _label_code(table[name])):
            kinds.labels.append(Finding(code, name, f"'{name}' {REASONS[code]}, so it is left out."))
        elif name in as_number or (name in numeric and not is_code and name not in as_category):
            kinds.numbers.append(name)
        else:
            kinds.categories.append(name)
    return kinds


def _unusual_numbers(table: pd.DataFrame, numeric: list[str]) -> tuple[set[str], set[str]]:
    """Columns that may number the rows, and tick boxes: 1 or blank.

    A look at the first rows clears nearly every column of a wide table.
    """
    head = np.sort(table.head(100)[numeric].to_numpy(float, na_value=np.nan), axis=0)
    distinct_and_whole = (head[1:] > head[:-1]).all(axis=0) & (head == np.round(head)).all(axis=0)
    ticked = (numeric[at] for at in np.flatnonzero(((head == 1) | np.isnan(head)).all(axis=0)))
    return (
        {numeric[at] for at in np.flatnonzero(distinct_and_whole)},
        {name for name in ticked if (table[name].dropna() == 1).all()},
    )


def _is_whole(column: pd.Series) -> bool:
    values = column.dropna().to_numpy(float)
    return bool((values == np.round(values)).all())


def _label_code(column: pd.Series) -> str | None:
    if column.dtype.kind == "M":
        return "date"
    values, name = column.dropna(), str(column.name)
    distinct = values.nunique()
    if distinct < MIN_ROWS_TO_JUDGE:
        # With two values, "patient" is more likely to tell patients from controls.
        return "identifier" if distinct > 2 and sounds_like(PATIENT, name) else None
    if is_numeric_dtype(values) and distinct == len(values) and _counts_rows(values):
        return "row-number"
    if sounds_like(PATIENT, name) or (names_an_id(name) and distinct > 0.2 * len(values)):
        return "identifier"
    if is_numeric_dtype(values) or distinct <= 0.5 * len(values):
        return None
    return "free-text" if values.head(200).astype(str).str.count(" ").mean() >= 2 else "identifier"


def _counts_rows(values: pd.Series) -> bool:
    """Distinct whole numbers that run in order, or that fill their range in any order."""
    in_order = values.is_monotonic_increasing or values.is_monotonic_decreasing
    return bool(in_order or int(values.max()) - int(values.min()) < 1.1 * len(values))
