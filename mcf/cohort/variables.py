"""The table's columns as a reader thinks of them: a number, or a category with all of its levels."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mcf.arrays import Floats, Matrix, binary_columns, dense
from mcf.cohort.cohort import Cohort
from mcf.cohort.preparation import within_limits
from mcf.errors import InputError
from mcf.tables.column import Column
from mcf.tables.columns import require_columns
from mcf.tables.wording import listed

MOST_LEVELS = 12


@dataclass(frozen=True, eq=False)
class Variable:
    """`values` follows the cohort's rows, with gaps as NaN. For a category they are places among its `levels`.

    With one level, a value of 0 has that level, and 1 does not.
    """

    column: Column
    values: Floats
    levels: tuple[str, ...] = ()


def describable(cohort: Cohort) -> list[str]:
    """In the table's order: the columns in use, and the other numbers and categories that name no patient."""
    known = {*cohort.columns, *(cohort.unused.features["column"].tolist() if cohort.unused else ())}
    names = [name for name, column in cohort.described.items() if name in known and column.role != "patient"]
    return names or cohort.columns


def require_describable(cohort: Cohort, names: Sequence[str]) -> None:
    if not names:
        return
    require_columns(pd.DataFrame(columns=list(cohort.described) or cohort.columns), list(names))
    if others := sorted(set(names) - set(describable(cohort))):
        raise InputError(
            f"Table 1 cannot describe {listed(others)}. It takes numbers and categories, "
            "but not the outcome, an ID, a date or free text."
        )


def variables(cohort: Cohort, names: Sequence[str]) -> Iterator[Variable]:
    found = _by_column(cohort.measured, cohort.features, names)
    if cohort.unused and set(names) - set(found):
        found |= _by_column(within_limits(cohort.unused.X[cohort.rows]), cohort.unused.features, names)
    for name in names:
        X, features, at = found[name]
        yield _variable(cohort.described.get(name, Column(name)), X[:, at], features.iloc[at])


def _by_column(X: Matrix, features: pd.DataFrame, names: Sequence[str]) -> dict[str, tuple]:
    X, places = X if isinstance(X, np.ndarray) else X.tocsc(), features.groupby("column").indices
    return {name: (X, features, places[name]) for name in names if name in places}


def _variable(column: Column, X: Matrix, features: pd.DataFrame) -> Variable:
    levels, versus = features["level"].tolist(), features["versus"].iat[0]
    if len(levels) > 1:
        # To a model, a blank category is 0 for every level.
        numbers = X @ np.arange(1.0, len(levels) + 1)
        return _category(column, np.where(numbers > 0, numbers - 1, np.nan), levels)
    values = dense(X).ravel()
    if pd.notna(versus):
        return _category(column, values, [versus, *levels])
    # A tick box has one level, and its blank does mean no.
    if pd.notna(levels[0]):
        return Variable(column, 1 - values, (levels[0],))
    is_flag = binary_columns(values[:, np.newaxis])[0] and not np.isnan(values).all()
    return Variable(column, 1 - values, ("1",)) if is_flag else Variable(column, values)


def _category(column: Column, places: Floats, levels: list[str]) -> Variable:
    """The levels that occur, in reading order. Beyond MOST_LEVELS, the rarest are pooled."""
    known = ~np.isnan(places)
    counts = np.bincount(places[known].astype(int), minlength=len(levels))
    present = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    kept = present if len(present) <= MOST_LEVELS else present[: MOST_LEVELS - 1]
    codes = {label: code for code, label in column.spellings}
    order = sorted(kept, key=lambda at: _reading_order(codes.get(levels[at], levels[at])))
    renumbered = np.full(len(levels), len(order), float)
    renumbered[order] = np.arange(len(order))
    values = places.copy()
    values[known] = renumbered[places[known].astype(int)]
    pooled = [f"{len(present) - len(kept):,} other levels"] if len(kept) < len(present) else []
    return Variable(column, values, (*(levels[at] for at in order), *pooled))


def _reading_order(text: str) -> list[str | float]:
    """Puts "2 to 9" before "10 to 19"."""
    return [float(part) if at % 2 else part for at, part in enumerate(re.split(r"(\d+(?:\.\d+)?)", text.casefold()))]
