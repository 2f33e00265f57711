"""A second cohort's follow-up, as a saved Cox model needs it."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mcf.cohort.horizon import LEAST
from mcf.cohort.question import Outcome, Question
from mcf.errors import InputError
from mcf.models.panel.model import Training
from mcf.stats.target import Target, TimeToEvent, TwoClasses
from mcf.tables.column import columns_of
from mcf.tables.times import time_unit
from mcf.tables.wording import quoted

# Weeks and days, the nearest of the usual units, are 7 times apart.
OTHER_UNIT = 6


def timed_question(question: Question, trained: Training, table: pd.DataFrame) -> Question:
    """The time is found as in training, unless the question names it. The horizon is the model's."""
    if trained.horizon is None:
        if question.time:
            raise InputError(
                "This model is of two classes, so it cannot be tested on a time to an event. Give no time."
            )
        return question
    if question.horizon not in (None, trained.horizon):
        raise InputError(f"This model gives only risks{trained.by_horizon}. Give no horizon, or fit another model.")
    if not question.time:
        question = replace(question, time=trained.time, time_from=question.time_from or trained.time_from)
    if question.time not in table:
        raise InputError(
            f"A Cox model is tested on follow-up times, and the table has no column {quoted(question.time)}. "
            "Name its time column."
        )
    if question.event_time is None and (question.time == trained.time or trained.event_time in table):
        question = replace(question, event_time=trained.event_time)
    if question.event_time and question.event_time not in table:
        raise InputError(
            f"The table has no column {quoted(question.event_time)}. Say which has the time of the event itself, "
            f"or that {quoted(question.time)} already ends at the event (event_time, with '' for none)."
        )
    return question


def require_same_unit(question: Question, trained: Training, table: pd.DataFrame, outcome: Outcome) -> None:
    """Going by the column's name, and by the size of its times."""
    if outcome.time is None or not (trained.horizon and question.time):
        return
    name, unit = quoted(question.time), "days" if question.time_from else time_unit(columns_of(table)[question.time])
    if unit and trained.time_unit not in ("", unit):
        raise InputError(f"{name} is in {unit}, but the model counts {trained.time_unit}. Convert the times.")
    median, usual = float(np.median(outcome.time)), trained.median_time
    if usual and not min(usual, trained.horizon) / OTHER_UNIT < median < usual * OTHER_UNIT:
        cut = " If they are in that unit, censor them nearer the horizon." if median > usual else ""
        raise InputError(
            f"{name} may be in another unit: its median is {median:,.5g}, against about {usual:,.12g} in training. "
            f"Convert the times to {trained.time_unit or 'the unit of ' + quoted(trained.time)}.{cut}"
        )


def target_of(outcome: Outcome, trained: Training) -> Target:
    if outcome.time is None or trained.horizon is None:
        return TwoClasses(outcome.y)
    if (outcome.time > trained.horizon).sum() < LEAST:
        raise InputError(
            f"The model's horizon, {trained.horizon_text}, is past these patients' follow-up: "
            f"fewer than {LEAST} were followed beyond it. Check the unit, or fit a model with an earlier horizon."
        )
    return TimeToEvent(outcome.y, outcome.time, trained.horizon)
