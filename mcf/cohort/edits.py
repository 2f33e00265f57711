"""A user's changes, each from one question to the next. A question whose outcome is "" is still being put."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from mcf.cohort.question import Question, suggest_outcome, with_suggested_positive
from mcf.cohort.roles import USER
from mcf.settings.question import COLUMN_LISTS
from mcf.tables.column import Column, Role


def with_outcome(question: Question, table: pd.DataFrame, name: str | None) -> Question:
    question = question if name == question.outcome else with_time(question, None)
    return with_suggested_positive(coherent(replace(question, outcome=name or "", negative=()), table), table)


def with_time(question: Question, name: str | None) -> Question:
    """A horizon, a start and the event's own time belong to one time column."""
    if name == question.time:
        return question
    group = None if name and name == question.group else question.group
    keep = _without(question.keep, [name or ""])
    return replace(question, time=name, time_from=None, event_time=None, horizon=None, group=group, keep=keep)


def coherent(question: Question, table: pd.DataFrame) -> Question:
    """Without what no control would show: a column that is gone or is the outcome, and what hangs on that column.

    A tab that is out of date can ask for any of these.
    """

    def is_gone(name: str | None) -> bool:
        return bool(name) and (name not in table or name == question.outcome)

    lists: dict[str, Any] = {
        name: tuple(column for column in getattr(question, name) if column in table) for name in COLUMN_LISTS
    }
    singles = ("group", "split_by", "normalise_by", "event_time")
    cleared: dict[str, Any] = {name: None for name in singles if is_gone(getattr(question, name))}
    question = replace(question, **lists, **cleared)
    if not question.time or is_gone(question.time) or is_gone(question.time_from):
        question = replace(question, time=None, time_from=None, event_time=None, horizon=None)
    return question.undivided() if not question.validate_by or is_gone(question.validate_by) else question


def fitted_to(question: Question, table: pd.DataFrame) -> Question:
    """Without the columns that this table lacks. If the outcome is one of them, another is suggested."""
    question = coherent(question, table)
    if question.outcome in table:
        return question
    suggested = suggest_outcome(table)
    return with_outcome(question, table, None if suggested in question.drop else suggested)


def with_positives(question: Question, chosen: Sequence[str], classes: Collection[str]) -> Question:
    """Choosing the last class that was left swaps the sides, since one must stay negative."""
    positive = _without(chosen, question.positive) if set(chosen) == set(classes) else tuple(chosen)
    return replace(question, positive=positive, negative=_without(question.negative, positive))


def with_role(question: Question, table: pd.DataFrame, column: Column, role: Role) -> Question:
    """Making one column a feature overrules the check that left it out."""
    name = column.name
    if role == column.role:
        return question
    if role == "outcome":
        return with_outcome(question, table, name)
    if name == question.split_by:
        question = replace(question, split_by=None)
    if column.role == "outcome":
        question = replace(with_time(question, None), outcome="", positive=(), negative=())
    if role == "time":
        return with_time(question, name)
    if column.role == "time":
        question = with_time(question, None)
    if role == "patient":
        return replace(question, group=name)
    if column.role == "patient":
        question = replace(question, group="")
    if role == "left out":
        return leaving_out(question, [name])
    overruled = column.role == "patient" or (column.role == "left out" and column.reason != USER)
    return using(replace(question, keep=_with(question.keep, [name])) if overruled else question, [name])


def with_kind(question: Question, name: str, kind: str) -> Question:
    """Any kind but a number or a category leaves the column as it was read."""
    numbers, categories = _without(question.numbers, [name]), _without(question.categories, [name])
    return replace(
        question,
        numbers=(*numbers, name) if kind == "number" else numbers,
        categories=(*categories, name) if kind == "category" else categories,
    )


def leaving_out(question: Question, names: Sequence[str]) -> Question:
    keep, known = _without(question.keep, names), _without(question.known, names)
    return replace(question, drop=_with(question.drop, names), keep=keep, known=known)


def using(question: Question, names: Sequence[str]) -> Question:
    """The checks still apply, so that a broad search cannot bring in an ID or a copy of the outcome."""
    return replace(question, drop=_without(question.drop, names), only=question.only and _with(question.only, names))


def using_only(question: Question, names: Sequence[str]) -> Question:
    return replace(using(question, names), only=tuple(names))


def knowing(question: Question, names: Sequence[str]) -> Question:
    return replace(question, known=_with(question.known, names))


def _with(names: Iterable[str], more: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*names, *more]))


def _without(names: Iterable[str], others: Iterable[str]) -> tuple[str, ...]:
    gone = set(others)
    return tuple(name for name in names if name not in gone)
