"""The follow-up time and the horizon, which make the outcome a time to an event."""

from contextlib import suppress
from typing import Any

import streamlit as st

from mcf.cohort import edits
from mcf.cohort.event_time import other_times
from mcf.cohort.known_later import TIME_CODES, names_no_event
from mcf.errors import InputError
from mcf.project.dataset import Dataset
from mcf.project.project import Project
from mcf.tables.wording import quoted
from mcf.ui.event_time import ask_event_time
from mcf.ui.text import say
from mcf.ui.widgets import bound, column_options, fold_out

MOST_OFFERED = 3


def ask_follow_up(project: Project, dataset: Dataset) -> None:
    """Only once there is a time. The controls show the columns as the cohort has settled them."""
    if not project.draft.time:
        return
    asked, refused = project.draft, True
    with suppress(InputError):
        asked, refused = project.cohort.question, False
    time, start = str(asked.time), asked.time_from or ""
    has_start = bool(start) or dataset.cells(time).dtype.kind == "M"
    has_event = asked.event_time is not None or (refused and bool(other_times(dataset.reading.table, asked)))
    places = iter(st.columns(max(3, 2 + has_start + has_event)))
    _ask_time(project, dataset, next(places), time)
    if has_start:
        dates = [name for name, dtype in dataset.reading.table.dtypes.items() if dtype.kind == "M" and name != time]
        options = column_options([name for name in dict.fromkeys((*dates, start)) if name], blank="Choose a date")

        def save(new: str) -> None:
            project.revise(time_from=new or None)

        bound(next(places).selectbox, "Follow-up starts on", "time from", start, save, **options)
    if has_event:
        ask_event_time(next(places), "event time", asked, dataset, lambda new: _use_event_time(project, time, new))
    _ask_horizon(project, next(places))


def _use_event_time(project: Project, time: str, name: str) -> None:
    """The time in view stays, unless another tab has since taken the time away."""
    project.revise(time=project.draft.time and time, event_time=name)


def offer_follow_up(project: Project, dataset: Dataset) -> None:
    """One click for a time that the checks have seen, and any other column behind a fold."""
    if project.draft.time:
        return
    seen = [str(finding.column) for finding in project.cohort.findings if finding.code in TIME_CODES]
    for name in seen[:MOST_OFFERED]:
        with st.container(horizontal=True, vertical_alignment="center"):
            say(f"If {quoted(name)} is how long each patient was followed, predict the time to the event.")
            st.button(
                "Use it as the time", f"time {name}", on_click=_use, args=(project, name), icon=":material/schedule:"
            )
    with fold_out("Time to an event (a follow-up time, or two dates)", "follow-up", type="compact") as box:
        if box.open:
            _ask_time(project, dataset, st, "")


def _use(project: Project, name: str) -> None:
    """The positive class is the event, so "alive" changes sides."""
    with suppress(InputError):
        if name and not project.draft.time and names_no_event(project.draft.outcome, project.cohort.positive):
            positives, negatives = project.cohort.classes
            project.revise(positive=negatives, negative=positives)
    project.edit(edits.with_time, name or None)


def _ask_time(project: Project, dataset: Dataset, place: Any, time: str) -> None:
    names = [name for name in dataset.column_names if name != project.draft.outcome]
    options = column_options(names, [time], blank="None: two classes")
    about = "The time, or the date, of the event or else of the last follow-up. The positive class is the event."
    bound(place.selectbox, "Follow-up time", "time", time, lambda new: _use(project, new), help=about, **options)


def _ask_horizon(project: Project, place: Any) -> None:
    usual = "From the follow-up"
    with suppress(InputError):
        usual = usual if project.draft.horizon else project.cohort.horizon_text
    bound(
        place.number_input,
        "Predict the risk by",
        "horizon",
        project.draft.horizon and float(project.draft.horizon),
        lambda new: project.revise(horizon=new or None),
        optional=True,
        min_value=0.0,
        step=1.0,
        format="%g",
        placeholder=usual,
        help="The horizon, in the time's own unit, or in days between dates. Risks and ROC curves are for this time.",
    )
