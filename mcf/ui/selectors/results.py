"""A selector study on screen."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from mcf.project.runs import Job
from mcf.report.files import csv_bytes
from mcf.selectors import selectors_for
from mcf.settings.selection import MODEL_LABELS
from mcf.studies.selectors import SelectorStudy
from mcf.ui.memo import once
from mcf.ui.runs import as_run, take_away
from mcf.ui.sections import show_section
from mcf.ui.selectors.history import show_history
from mcf.ui.text import explain
from mcf.ui.widgets import choice, download, remembered
from mcf.ui.workspace import Workspace
from mcf.views.selectors import performance


def ask_size(study: SelectorStudy) -> int:
    """The number of features shown, which the Selectors and Features screens share."""
    if len(study.sizes) == 1:
        return study.sizes[0]
    return remembered(st.select_slider, "Number of features", "size", study.headline_size, options=study.sizes)


def show_result(workspace: Workspace, job: Job) -> None:
    study: SelectorStudy = job.result
    timed = study.cohort.time is not None
    opening, (left, right) = st.container(), st.columns(2, gap="medium")
    with left:
        size = ask_size(study)
    with right:
        models = {key: MODEL_LABELS[key] for key in study.classifiers}
        classifier = study.shown_classifier if timed else choice("Classifier", "classifier", models)
    body = st.container()
    if job.finished:
        _next_steps(workspace, study, size)
    shown = (classifier, size, job.running)
    earlier = show_history(workspace, job, classifier, size)
    with body:
        section = performance(study, *shown, earlier) if earlier else once(performance, study, *shown)
        show_section(section, titled=False, opening=opening)
    with st.expander("What the selectors do"):
        explain(selectors_for(timed)[key] for key in study.settings.selectors)
    if not job.running:
        settings = replace(
            job.settings,
            show_size=None if size == study.shown_size else size,
            show_classifier=None if classifier == study.shown_classifier else classifier,
        )
        take_away(as_run(workspace, "select", job).showing(settings))


def _next_steps(workspace: Workspace, study: SelectorStudy, size: int) -> None:
    def feature_list() -> bytes:
        workspace.project.note_ranking_seen(study.cohort)
        return csv_bytes(pd.concat(study.ranked(key, size) for key in study.settings.selectors))

    with st.container(horizontal=True, vertical_alignment="center"):
        download("Download the feature list", "features.csv", feature_list, type="primary")
        st.page_link("pages/features.py", label="Inspect the top features", icon=":material/arrow_forward:")
