"""What the user asks of a table: which outcome, for which rows."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from mcf.arrays import Flags, Floats, Ints
from mcf.cohort.classes import MAX_CLASSES, TECHNICAL, Classes, class_counts
from mcf.cohort.event_time import require_one_unit, with_event_time
from mcf.cohort.suggestions import suggest_outcome
from mcf.cohort.technical import Technical, find_technical
from mcf.errors import InputError
from mcf.findings import Finding, private
from mcf.settings.question import Question
from mcf.tables import as_labels
from mcf.tables.columns import require_columns
from mcf.tables.times import read_times
from mcf.tables.wording import counted, listed

__all__ = ["Outcome", "Question", "class_counts", "resolve_outcome", "suggest_outcome", "suggest_question"]

# A pooled class's name has to fit beside a chart. Its finding lists every value.
MAX_NAMED = 5
EVENT_TIME = "event-time"


@dataclass(frozen=True)
class Outcome:
    """The rows that have one of the two classes, and how many others were left out for each reason."""

    rows: Ints
    y: Flags
    positive: str
    negative: str
    rows_left_out: dict[str, int]
    # The column's values in each class. `positive` and `negative` are the classes' names.
    positives: tuple[str, ...]
    negatives: tuple[str, ...]
    findings: tuple[Finding, ...] = ()
    technical: Technical | None = None
    # For a time to an event: when the follow-up of each of the `rows` ended.
    time: Floats | None = None
    # The question's `time` and `event_time`, as they were settled.
    timed_by: tuple[str | None, str | None] = (None, None)


def resolve_outcome(table: pd.DataFrame, question: Question, *, allow_absent: bool = False) -> Outcome:
    """With `allow_absent`, as for new patients, some of the values named for a class may be missing."""
    classes = Classes.of(table[question.outcome])
    positives, negatives = _two_sides(classes, question, allow_absent)
    why = classes.never_controls(positives)
    unused = {label: why.get(label, "another class") for label in classes.rows if label not in positives + negatives}
    labels = as_labels(table[question.outcome])
    used, y = labels.isin(positives + negatives).to_numpy(), labels.isin(positives).to_numpy()
    # Whoever names QC as a class wants those rows.
    finds = question.find_qc and TECHNICAL not in map(classes.no_class.get, positives + negatives)
    technical = find_technical(table, question.outcome, ~used) if finds else None
    people = np.ones(len(table), dtype=bool) if technical is None else ~technical.rows
    left_out, counts = Counter({"no outcome recorded": int(labels[people].isna().sum())}), labels[people].value_counts()
    for label, reason in unused.items():
        left_out[reason] += int(counts.get(label, 0))
    left_out[TECHNICAL] += int((~people).sum())
    if len(np.unique(y[used & people])) < len(np.unique(y[used])):
        raise InputError(f"One class of '{question.outcome}' has only QC samples. Choose another, or turn find_qc off.")
    used = used & people
    question = with_event_time(table, question, used & y, used & ~y, _class_name(classes, positives))
    time, untimed = _times(table, question, used, y)
    left_out["no time recorded"] += int(untimed.sum())
    used = used & ~untimed
    doubtful = [label for label in unused if label in why]
    return Outcome(
        rows=np.flatnonzero(used),
        y=y[used],
        positive=_class_name(classes, positives),
        negative=_class_name(classes, negatives),
        rows_left_out=dict(+left_out),
        positives=positives,
        negatives=negatives,
        findings=(
            *_untimed(question, y[untimed]),
            *_two_columns(table, question, used & ~y),
            *_left_out(classes, question.outcome, {label: why[label] for label in doubtful}),
            *_pooled(classes, question.outcome, {"positive": positives, "negative": negatives}),
            *_technical(technical, question.outcome),
        ),
        technical=technical,
        time=None if time is None else time[used],
        timed_by=(question.time, question.event_time),
    )


def _times(table: pd.DataFrame, question: Question, used: Flags, y: Flags) -> tuple[Floats | None, Flags]:
    """Every row's time, and the rows in use that lack one."""
    if not question.time:
        return None, np.zeros(len(table), dtype=bool)
    time = _ends(table, question.time, question.time_from, used & ~y if question.event_time else used)
    if question.event_time:
        time = np.where(y, _ends(table, question.event_time, question.time_from, used & y), time)
        require_one_unit(table, question)
    return time, used & np.isnan(time)


def _ends(table: pd.DataFrame, name: str, start: str | None, used: Flags) -> Floats:
    time = read_times(table, name, start)
    if negative := int((time[used] < 0).sum()):
        fault = f"before '{start}'" if start else "negative"
        raise InputError(
            f"'{name}' is {fault} in {counted(negative, 'row')}. Follow-up cannot end before it starts. "
            "Correct those cells, or make them blank to leave the rows out."
        )
    return time


def _untimed(question: Question, events: Flags) -> Iterator[Finding]:
    if len(events):
        lacking = " or ".join(f"'{name}'" for name in question.time_columns if name)
        message = (
            f"{lacking} is missing in {counted(len(events), 'row')}, left out, with {counted(events.sum(), 'event')}. "
            "Everyone needs a time: that of the event, or else of the last follow-up."
        )
        yield Finding("no-time", question.time, message)


def _two_columns(table: pd.DataFrame, question: Question, censored: Flags) -> Iterator[Finding]:
    if name := question.event_time:
        said = f"The time runs to '{name}' for those with the event, and to '{question.time}' for the others."
        if stray := int((read_times(table, name, question.time_from)[censored] > 0).sum()):
            said += f" '{name}' is also filled in {counted(stray, 'row')} without the event, still counted as censored."
        yield Finding(EVENT_TIME, None, said)


def technical_in(table: pd.DataFrame, question: Question) -> Flags:
    """The rows that are taken for QC samples, blanks and the like."""
    require_columns(table, [question.outcome])
    found = resolve_outcome(table, question).technical
    return np.zeros(len(table), dtype=bool) if found is None else found.rows


def _technical(found: Technical | None, outcome: str) -> Iterator[Finding]:
    """The outcome column has its own finding."""
    if found and set(found.columns) - {outcome}:
        rows = counted(int(found.rows.sum()), "row")
        said = f"Left out as QC samples, blanks or control wells, going by {listed(found.columns)}: {rows}"
        yield Finding("qc-rows", None, f"{said}, {found.pooled.sum():,} of them pooled QC samples.")


def _two_sides(classes: Classes, question: Question, allow_absent: bool) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The positive and the negative values. A value that the user names goes where they put it."""
    cases, controls = (
        _named(classes, question.outcome, wanted, allow_absent) for wanted in (question.positive, question.negative)
    )
    if not cases and (evident := classes.unmistakable_positive()):
        cases = [evident]
    values = listed(classes.rows, MAX_CLASSES)
    if not cases:
        raise InputError(f"Say which value of '{question.outcome}' is the positive class: {values}.")
    if both := [label for label in cases if label in controls]:
        raise InputError(f"{listed(both)} cannot be both the positive and the negative class. Change one.")
    positives = tuple(label for label in classes.spellings(cases) if label not in controls)
    never = classes.never_controls(positives)
    others = classes.spellings(controls) or [label for label in classes.rows if label not in never]
    if negatives := tuple(label for label in others if label not in positives):
        return positives, negatives
    raise InputError(
        f"No value of '{question.outcome}' is left as the negative class: unknown outcomes and quality-control "
        f"samples count only if you name them. Say which is negative: {values}."
    )


def _named(classes: Classes, outcome: str, wanted: tuple[str, ...], allow_absent: bool) -> list[str]:
    found = [label for label in map(classes.find, wanted) if label is not None]
    absent = [label for label in wanted if classes.find(label) is None]
    if absent and not (allow_absent and found):
        values = listed(classes.rows, MAX_CLASSES)
        raise InputError(f"'{outcome}' has no value {listed(absent)}. Its values are {values}.")
    return found


def _class_name(classes: Classes, labels: tuple[str, ...]) -> str:
    names = [label for label in labels if classes.usual[label] == label or classes.usual[label] not in labels]
    if len(names) > MAX_NAMED:
        names = [*names[: MAX_NAMED - 1], f"{len(names) - MAX_NAMED + 1} others"]
    return " or ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _left_out(classes: Classes, outcome: str, reasons: dict[str, str]) -> Iterator[Finding]:
    for reason in dict.fromkeys(reasons.values()):
        labels = [label for label in reasons if reasons[label] == reason]
        rows = counted(sum(classes.rows[label] for label in labels), "row")
        values = private(listed(labels, MAX_CLASSES), "in neither class")
        message = f"'{outcome}' is " + values + f" in {rows}, left out ({reason})."
        yield Finding.of("outcome-left-out", outcome, message + " To use a value, name it as positive or negative.")


def _pooled(classes: Classes, outcome: str, sides: dict[str, tuple[str, ...]]) -> Iterator[Finding]:
    for side, labels in sides.items():
        if len(labels) > 1:
            rows = counted(sum(classes.rows[label] for label in labels), "row")
            message = f"'{outcome}' has {listed(labels, MAX_CLASSES)} pooled as the {side} class, with {rows}."
            yield Finding("pooled-classes", outcome, message)


def suggest_question(table: pd.DataFrame) -> Question | None:
    outcome = suggest_outcome(table)
    return None if outcome is None else with_suggested_positive(Question(outcome), table)


def with_suggested_positive(question: Question, table: pd.DataFrame) -> Question:
    try:
        require_columns(table, [question.outcome])
        likely = Classes.of(table[question.outcome]).likely_positive()
    except InputError:
        likely = None
    return replace(question, positive=() if likely is None else (likely,))
