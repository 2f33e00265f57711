"""The control for the event's own date or time, of the open table or of a second cohort."""

from collections.abc import Callable
from typing import Any

from mcf.cohort.event_time import other_times
from mcf.cohort.question import Question
from mcf.project.dataset import Dataset
from mcf.ui.widgets import bound, column_options


def ask_event_time(place: Any, key: str, asked: Question, dataset: Dataset, save: Callable[[str], None]) -> None:
    names = dict.fromkeys(filter(None, [*other_times(dataset.reading.table, asked), asked.event_time]))
    options = column_options(list(names), [asked.event_time], blank="None: use the follow-up time")
    label = "Date of the event" if asked.time_from else "Time of the event"
    about = "A column that is filled for those with the event. Their time ends there, and not at the last follow-up."
    bound(place.selectbox, label, key, asked.event_time, save, placeholder="Choose a column", help=about, **options)
