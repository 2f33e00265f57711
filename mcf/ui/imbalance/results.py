"""An imbalance study on screen."""

from dataclasses import replace

import streamlit as st

from mcf.project.runs import Job
from mcf.settings.imbalance import METHODS
from mcf.studies.imbalance.study import ImbalanceStudy
from mcf.ui.imbalance.threshold import show_threshold
from mcf.ui.memo import once
from mcf.ui.runs import as_run
from mcf.ui.sections import show_folded, show_section
from mcf.ui.text import explain
from mcf.ui.widgets import ask_prevalence, for_outcome
from mcf.ui.workspace import Workspace
from mcf.views import imbalance as views

PREVALENCE = (
    "The prevalence. A case–control table does not show it. Predictive values and the counts of patients below "
    "follow this figure; AUC, sensitivity and specificity do not depend on it."
)


def show_result(workspace: Workspace, job: Job) -> None:
    """Curves while it runs, and then the rest."""
    study: ImbalanceStudy = job.result
    show_section(once(views.curves, study, job.running), titled=False)
    with st.expander("What the methods do"):
        explain(METHODS.values())
    if job.running:
        return
    heading = st.container()
    prevalence = ask_prevalence(for_outcome("imbalance prevalence"), study.cohort.y.mean(), PREVALENCE, 0.1, width=380)
    shown = once(_at_prevalence, study, prevalence)
    table = once(views.performance, shown)
    heading.subheader(table.title, anchor=False)
    show_section(table, titled=False)
    for answer, details in once(views.changes, study):
        show_section(answer)
        show_folded(details)
    show_section(once(views.calibration, study))
    show_threshold(as_run(workspace, "imbalance", job).showing(shown.settings))


def _at_prevalence(study: ImbalanceStudy, prevalence: float | None) -> ImbalanceStudy:
    return replace(study, settings=replace(study.settings, prevalence=prevalence))
