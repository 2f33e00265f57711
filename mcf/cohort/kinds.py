"""Which columns are numbers, which are categories, and which only label the rows."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from mcf.cohort.question import Question
from mcf.findings import Finding
from mcf.tables.column import descriptions
from mcf.tables.columns import distinct_texts
from mcf.tables.names import PATIENT, names_a_row_number, names_an_id, sounds_like

# Below this many rows, values can all differ by chance.
MIN_ROWS_TO_JUDGE = 10
# A measurement has about one tie for every two values that are 1 apart, so this many with no tie were handed out.
STEPS_WITHOUT_A_TIE = 24
# Ages and scores stay under this. A run that passes it, such as 1001 to 1040, is of serial numbers wherever it starts.
SERIAL_FROM = 110
REASONS = {
    "date": "holds dates. They tell when a patient was seen, which can follow the outcome without predicting it",
    "row-number": "numbers the rows. In a file sorted by outcome, that would predict perfectly",
    "identifier": "is an ID. It says nothing about a new patient",
    "free-text": "is free text, different for nearly every patient",
    "two-units": "mixes numbers in different units, which cannot be compared until they are converted to one",
    "unreadable": "holds numbers mixed with cells that cannot be read as numbers",
}
LABEL_CODES = frozenset(REASONS)


@dataclass(frozen=True)
class ColumnKinds:
    """The candidate columns by kind, and a finding for each column that labels the rows."""

    numbers: list[str] = field(default_factory=list)
    categories: list[str] = field(default_factory=list)
    labels: list[Finding] = field(default_factory=list)

    def offered(self, question: Question) -> tuple[list[str], list[str]]:
        """The numbers and the categories that the user lets be features."""
        return list(filter(question.offers, self.numbers)), list(filter(question.offers, self.categories))


def sort_columns(table: pd.DataFrame, question: Question) -> ColumnKinds:
    kinds, unused = ColumnKinds(), {question.outcome, question.group, *question.time_columns}
    numeric_types = {dtype for dtype in set(table.dtypes) if is_numeric_dtype(dtype)}
    numeric = {name for name, dtype in table.dtypes.items() if dtype in numeric_types}
    suspects, tick_boxes = _unusual_numbers(table, sorted(numeric))
    as_number, as_category = set(question.numbers), set(question.categories)
    wanted = as_number | as_category | set(question.keep)
    as_category |= tick_boxes
    unusable = {
        name: column.reason
        for name, column in descriptions(table).items()
        if column.kind == "text" and column.reason in REASONS and name not in numeric
    }
    for name in sorted(set(table.columns) - unused):
        is_code = name in numeric and names_an_id(name) and _may_be_codes(table[name])
        may_label = name not in wanted and (name not in numeric or is_code or name in suspects)
        if may_label and (code := unusable.get(name) or _label_code(table[name], is_code)):
            kinds.labels.append(_left_out(name, code))
        elif name in as_number or (name in numeric and not is_code and name not in as_category):
            kinds.numbers.append(name)
        else:
            kinds.categories.append(name)
    return kinds


def _left_out(name: str, code: str) -> Finding:
    return Finding(code, name, f"'{name}' {REASONS[code]}, so it is left out.")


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


def _may_be_codes(column: pd.Series) -> bool:
    """Whole numbers, unless they pile up around a typical value as measurements do."""
    values = column.dropna().to_numpy(float)
    if not (np.isfinite(values) & (values == np.round(values))).all():
        return False
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) < MIN_ROWS_TO_JUDGE or counts.max() > 0.2 * len(values) or sounds_like(PATIENT, str(column.name)):
        return True
    # The middle half of evenly used codes spans half of their range, and that of a bell curve about a quarter.
    piles_up = np.ptp(np.quantile(values, [0.25, 0.75])) < 0.4 * np.ptp(distinct)
    has_tails = 0.4 * np.ptp(distinct) < len(distinct) <= np.ptp(distinct)
    return not (piles_up and has_tails and len(distinct) < 0.8 * len(values))


def _label_code(column: pd.Series, is_code: bool) -> str | None:
    if column.dtype.kind == "M":
        return "date"
    name, is_number = str(column.name), is_numeric_dtype(column)
    positions, texts = distinct_texts(column)
    distinct = len(texts) - 1
    filled = np.count_nonzero(positions < distinct)
    if is_number and MIN_ROWS_TO_JUDGE <= distinct == filled and _counts_rows(column):
        return "row-number"
    if is_number and not is_code:
        return None
    if distinct < MIN_ROWS_TO_JUDGE:
        # With two values, "patient" is more likely to tell patients from controls.
        return "identifier" if distinct > 2 and sounds_like(PATIENT, name) else None
    if sounds_like(PATIENT, name) or (names_an_id(name) and distinct > 0.2 * filled):
        return "identifier"
    if is_number or distinct <= 0.5 * filled:
        return None
    return "free-text" if column.dropna().head(200).astype(str).str.count(" ").mean() >= 2 else "identifier"


def _counts_rows(column: pd.Series) -> bool:
    """Whether distinct whole numbers lie too evenly, or too close together, to be distinct by chance."""
    values = np.sort(column.dropna().to_numpy(float))
    # The first few rows may have been removed.
    starts_at_the_top = values[0] <= max(1, len(values) / 10)
    if not (starts_at_the_top or values[-1] >= SERIAL_FROM or names_a_row_number(str(column.name))):
        return False
    steps = np.diff(values)
    is_even = np.mean(steps == steps.min()) >= 0.9 and steps.min() in (1, 10, 100, 1000)
    return bool(is_even or np.count_nonzero(steps == 1) >= STEPS_WITHOUT_A_TIE)
