"""Rows that the question sets aside, by site or by date, to validate a panel made from the others."""

from dataclasses import replace

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from mcf.arrays import Flags, Ints
from mcf.cohort.question import Outcome, Question
from mcf.errors import InputError
from mcf.tables import as_levels
from mcf.tables.columns import as_dates, levels_spelt, require_columns
from mcf.tables.wording import listed


def sides(table: pd.DataFrame, question: Question) -> tuple[Flags, Flags]:
    """The rows for development, and those for validation. A row with a blank in the column is on neither side."""
    name = question.validate_by
    if not name or bool(question.validate_on) == bool(question.validate_from):
        raise InputError("To set rows aside, give the column as validate_by, and either validate_on or validate_from.")
    if name == question.outcome:
        raise InputError(f"'{name}' is the outcome, so it cannot set rows aside. Choose a site or a date.")
    require_columns(table, [name])
    cells = table[name]
    known, aside = _from(cells, question.validate_from) if question.validate_from else _on(cells, question.validate_on)
    return known & ~aside, aside


def _on(cells: pd.Series, wanted: tuple[str, ...]) -> tuple[Flags, Flags]:
    labels, meant = as_levels(cells).astype("str"), levels_spelt(cells, wanted)
    if absent := [value for value in wanted if not meant[value]]:
        values = listed(sorted(labels.dropna().unique()), 12)
        raise InputError(f"'{cells.name}' has no value {listed(absent)}. Its values are {values}.")
    return labels.notna().to_numpy(), labels.isin(set().union(*meant.values())).to_numpy()


def _from(cells: pd.Series, start: str) -> tuple[Flags, Flags]:
    if is_numeric_dtype(cells):
        values, first, form = cells.astype(float), pd.to_numeric(start, errors="coerce"), "a number"
    elif (values := as_dates(cells)) is not None:
        first = pd.to_datetime(start, format="ISO8601", errors="coerce", utc=True).tz_localize(None)
        form = "a date written as 2021-06-30"
    else:
        raise InputError(f"'{cells.name}' holds neither dates nor numbers. Name the values to set aside instead.")
    if pd.isna(first):
        raise InputError(f"The rows of '{cells.name}' cannot be set aside from '{start}'. Give {form}.")
    return values.notna().to_numpy(), (values >= first).to_numpy()


def rule(question: Question) -> str:
    """Which rows are set aside, to follow "the rows where"."""
    start = question.validate_from
    values = f"{start} or later" if start else " or ".join(f"'{value}'" for value in question.validate_on)
    return f"'{question.validate_by}' is {values}"


def development(table: pd.DataFrame, question: Question, outcome: Outcome) -> tuple[pd.DataFrame, Outcome, Ints]:
    """The table and its outcome without the rows set aside, and where each row that is left stood."""
    if not question.sets_aside:
        return table, outcome, np.arange(len(table))
    developed, aside = sides(table, question)
    used, tested = developed[outcome.rows], aside[outcome.rows]
    for members, side in ((tested, "set aside"), (used, "left to make a panel from")):
        for y, label in ((outcome.y, outcome.positive), (~outcome.y, outcome.negative)):
            if (count := int(y[members].sum())) < 2:
                raise InputError(
                    f"Validating where {rule(question)}, the class '{label}' has {count} of the rows {side}. "
                    "Each side needs at least two of each class. Choose another split."
                )
    reasons = {
        f"set aside for validation, where {rule(question)}": int(tested.sum()),
        f"no '{question.validate_by}' recorded": int((~used & ~tested).sum()),
    }
    left_out = outcome.rows_left_out | {reason: count for reason, count in reasons.items() if count}
    places = np.flatnonzero(developed)
    outcome = replace(outcome, rows=places.searchsorted(outcome.rows[used]), y=outcome.y[used], rows_left_out=left_out)
    outcome = replace(outcome, time=None if outcome.time is None else outcome.time[used])
    return table.iloc[places].reset_index(drop=True), outcome, places
