"""A panel's validation in the rows that were set aside, and its recalibration."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import streamlit as st

from mcf.cohort.event_time import other_times
from mcf.cohort.question import Question
from mcf.errors import InputError
from mcf.models.panel import PanelModel, Training
from mcf.project.dataset import Dataset
from mcf.project.project import Project
from mcf.project.provenance import Provenance
from mcf.project.runs import Job
from mcf.report.calculator import CALCULATOR, calculator
from mcf.studies.panel.external import validate_set_aside
from mcf.studies.panel.validation import Validation
from mcf.tables.column import columns_of
from mcf.ui.event_time import ask_event_time
from mcf.ui.memo import once
from mcf.ui.sections import show_blocks
from mcf.ui.text import refusals, say
from mcf.ui.widgets import bound, column_options, download
from mcf.views.panel.validation import validation_section


def set_aside_validation(project: Project, job: Job, model: PanelModel) -> Validation | None:
    """None if the job's question set no rows aside. Raises InputError if they cannot test the model."""
    assert job.provenance is not None
    cohort = job.provenance.cohort
    if not cohort.question.sets_aside:
        return None
    if (dataset := project.table_of(job)) is None:
        raise InputError(f"The table has changed. Make the {model.training.noun} again to validate it.")
    return once(_validate, job.provenance, dataset, model, project.audit.saw_other_rows(cohort))


def _validate(asked: Provenance, dataset: Dataset, model: PanelModel, seen_before: bool) -> Validation:
    return validate_set_aside(model, asked.cohort, dataset.reading.table, seen_before)


def announce_validation(project: Project, job: Job, model: PanelModel) -> Validation | None:
    """Its verdict stands under the panel's own, whichever view is open."""
    found = None
    with refusals("Not validated. "):
        if found := set_aside_validation(project, job, model):
            say(f"Validated on {found.source}. {found.verdict()}", "verdict")
    return found


def ask_time(asked: Question, trained: Training, dataset: Dataset, save: Callable[[Question], None]) -> None:
    """A second cohort's follow-up, which is found as in training until the user names it."""
    time, start = (asked.time, asked.time_from) if asked.time else (trained.time, trained.time_from)
    time, start = (name if name in dataset.column_names else None for name in (time, start))
    places = st.columns(3)
    label = f"Time column, in {trained.time_unit}" if trained.time_unit else "Time column"
    options = column_options(dataset.column_names, [time, start])

    def choose(time: str | None, start: str | None = None) -> None:
        save(replace(asked, time=time, time_from=start, event_time=None))

    bound(places[0].selectbox, label, "external time", time, choose, **options)
    if start or (time and columns_of(dataset.reading.table)[time].kind == "date"):
        bound(places[1].selectbox, "Follow-up starts on", "external start", start, partial(choose, time), **options)
    named = (trained.event_time or None) if asked.event_time is None else asked.event_time
    shown = replace(
        asked, time=time, time_from=start, event_time=named if named in ("", *dataset.column_names) else None
    )
    if time and (named is not None or other_times(dataset.reading.table, shown)):
        ask_event_time(places[2], "external event", shown, dataset, lambda new: save(replace(shown, event_time=new)))


def show_validation(found: Validation) -> None:
    show_blocks(once(validation_section, found).blocks[1:])
    offer_recalibrated(found)


def offer_recalibrated(found: Validation) -> None:
    if found.can_recalibrate:
        about = "A new model whose risks fit these patients. It flags the same ones, and needs others to test it."
        download("Save a recalibrated model", "recalibrated.json", lambda: found.recalibrated().to_json(), help=about)


def offer_calculator(model: PanelModel, *validations: Validation | None) -> None:
    about = "One file that gives a patient's risk in any browser, offline, and says what the model was tested on."
    download("Calculator (HTML)", CALCULATOR, lambda: calculator(model, *validations), help=about)
