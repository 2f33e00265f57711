"""An imbalance study on screen."""

from dataclasses import replace

import streamlit as st

from mcf.project.runs import Job
from mcf.studies.imbalance.study import ImbalanceStudy
from mcf.ui.imbalance.threshold import ask_prevalence, show_threshold
from mcf.ui.memo import once
from mcf.ui.runs import as_run
from mcf.ui.sections import show_section
from mcf.ui.widgets import fold_out
from mcf.ui.workspace import Workspace
from mcf.views import imbalance as views


def show_result(workspace: Workspace, job: Job) -> None:
    """Curves while it runs, and then the rest."""
    study: ImbalanceStudy = job.result
    show_section(once(views.curves, study, job.running), titled=False)
    if job.running:
        return
    heading = st.container()
    shown = once(_at_prevalence, study, ask_prevalence(study))
    table = once(views.performance, shown)
    heading.subheader(table.title, anchor=False)
    show_section(table, titled=False)
    for answer, details in once(views.changes, study):
        show_section(answer)
        with fold_out(details.title, details.title) as box:
            if box.open:
                show_section(details, titled=False)
    show_section(once(views.calibration, study))
    show_threshold(as_run(workspace, "imbalance", job).showing(shown.settings))


def _at_prevalence(study: ImbalanceStudy, prevalence: float | None) -> ImbalanceStudy:
    return replace(study, settings=replace(study.settings, prevalence=prevalence))
