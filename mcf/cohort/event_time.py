"""Follow-up in two columns: the event's own date or time, for those who had it, and the last follow-up."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from mcf.arrays import Flags, Floats
from mcf.errors import InputError
from mcf.settings.question import Question
from mcf.tables.column import Column, columns_of
from mcf.tables.columns import as_numbers
from mcf.tables.names import mentions, spoken_without_digits
from mcf.tables.times import UNITS, read_times, time_unit
from mcf.tables.wording import listed, quoted

# Shares of the rows that break the pattern: up to the first they are slips, and up to the second there is a doubt.
SLIPS, DOUBT = 0.05, 0.2
TIME_WORD = re.compile(r"time|\btt\w\b|zeit|temps|t[ei]e?mpo|时间")
LAST_SEEN = re.compile(r"last|follow|\bf ?up?\b|seen|contact|censor|surv|\bos\b|letzte|derni[eè]re|[uú]ltim|随访")
# Words that do not say which event a column is about.
FILLER = re.compile(
    "|".join(unit.pattern for unit in UNITS.values())
    + r"|[a-z]|date|dt|datum|fecha|time|tte|when|of|or|to|in|at|if|de|until|first|st|event|status|outcome|yes|true"
)
SAME_EVENT = {"death": r"\b(dead|died|deceased|mortality|dod)\b", "relapse": r"\b(relaps|recur)\w*"}


def with_event_time(table: pd.DataFrame, question: Question, events: Flags, censored: Flags, event: str) -> Question:
    """With the last follow-up as its `time` and any evident `event_time`, whichever of the two was given as the time.

    `event` is the positive class's name. Raises InputError where only the user can tell.
    """
    if not question.time or question.event_time == "" or not (events.any() and censored.any()):
        return question
    time = read_times(table, question.time, question.time_from)
    if question.event_time == question.time or np.isfinite(time[censored]).mean() <= DOUBT:
        last_seen = _last_seen(table, question, time, events, censored)
        return replace(question, time=last_seen, event_time=question.event_time or question.time)
    if question.event_time:
        return question
    return replace(question, event_time=_event_time(table, question, time, events, censored, event))


def other_times(table: pd.DataFrame, question: Question) -> dict[str, Column]:
    """Beside dates, the other dates. Beside numbers, those named as a time or after the outcome."""
    taken, outcome = (question.outcome, question.time, question.time_from), _subject(question.outcome)

    def is_alike(column: Column) -> bool:
        if question.time_from or column.kind != "number":
            return bool(question.time_from) and column.kind == "date"
        named = mentions(TIME_WORD, column.name) or mentions(LAST_SEEN, column.name)
        return bool(named or time_unit(column) or outcome & _subject(column.name))

    return {name: column for name, column in columns_of(table).items() if name not in taken and is_alike(column)}


def require_one_unit(table: pd.DataFrame, question: Question) -> None:
    columns = columns_of(table)
    if not question.time_from and _units_differ(columns[str(question.time)], columns[str(question.event_time)]):
        raise InputError(f"{listed([question.event_time, question.time])} are in different units. Convert one.")


def _event_time(
    table: pd.DataFrame, question: Question, time: Floats, events: Flags, censored: Flags, event: str
) -> str | None:
    last_seen, outcome = columns_of(table)[str(question.time)], _subject(f"{question.outcome} {event}")
    fitting, doubtful, named_so = [], [], set()
    for name, column in other_times(table, question).items():
        values = _values(table, name, question)
        # An outcome such as "status" does not say which event it is.
        if is_named := _subject(name) <= (outcome or set(SAME_EVENT)):
            named_so.add(name)
        filled = np.isfinite(values)
        blank, stray = (~filled[events]).mean(), (filled & ~((values == 0) & is_named))[censored].mean()
        if stray > DOUBT or len(np.unique(values[events & filled])) < 3:
            continue
        if (values == time)[events & filled].all():
            if is_named:
                return None
            continue
        other_unit = _units_differ(column, last_seen)
        later = DOUBT if other_unit else (values > time)[events & filled].mean()
        if max(blank, stray, later) <= SLIPS:
            fitting.append(name)
        elif is_named or (blank <= 0.5 and later <= DOUBT):
            doubtful.append(name)
    if len(fitting) == 1 and fitting[0] in named_so:
        return fitting[0]
    if names := fitting + doubtful:
        raise InputError(
            f"{quoted(question.time)} may run past the event: hardly anyone without the event has a value in "
            f"{listed(names)}. Say which column has the time of the event itself, or that none does "
            "(event_time, with '' for none)."
        )
    return None


def _last_seen(table: pd.DataFrame, question: Question, event_time: Floats, events: Flags, censored: Flags) -> str:
    names = [
        name
        for name in other_times(table, question)
        if np.isfinite(values := _values(table, name, question))[censored].mean() > 0.5
        and (event_time > values)[events].mean() <= DOUBT
        and (question.time_from or mentions(LAST_SEEN, name) or mentions(TIME_WORD, name))
    ]
    if len(names) == 1 and mentions(LAST_SEEN, names[0]):
        return names[0]
    raise InputError(
        f"{quoted(question.time)} gives no time for those without the event. Give the column with the last follow-up "
        f"as the time{f', which may be among {listed(names)}' if names else ''}."
    )


def _values(table: pd.DataFrame, name: str, question: Question) -> Floats:
    return read_times(table, name, question.time_from) if question.time_from else as_numbers(table[name]).to_numpy()


def _units_differ(first: Column, second: Column) -> bool:
    return len({time_unit(first), time_unit(second)} - {""}) > 1


def _subject(name: str) -> set[str]:
    """The words that say which event is meant: "relapse" for both 'Recurred?' and 'Date of first relapse'."""
    said = re.sub(r"(?<=\w{3})(date|datum)\b", "", spoken_without_digits(name))
    for word, others in SAME_EVENT.items():
        said = re.sub(others, word, said)
    return {word for word in said.split() if not FILLER.fullmatch(word)}
