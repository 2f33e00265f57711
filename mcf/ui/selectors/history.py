"""The selector studies that were run before the one on screen."""

import streamlit as st

from mcf.project.options import changed_options
from mcf.project.project import Project
from mcf.project.runs import Job
from mcf.selectors import PAPER_SELECTORS
from mcf.studies.selectors import SelectorStudy
from mcf.tables.wording import counted
from mcf.ui.selectors.settings import STEPS, adopt, asked_settings
from mcf.ui.text import say
from mcf.ui.workspace import Workspace

LISTED = 5


def show_history(workspace: Workspace, current: Job, classifier: str, size: int) -> SelectorStudy | None:
    """Earlier runs, newest first. Returns the one to overlay."""
    project = workspace.project
    earlier = [job for job in project.jobs("select") if job.finished and job.key != current.key]
    # Curves for another kind of outcome, or at another horizon, do not belong on these axes.
    earlier = [job for job in earlier if job.result.cohort.question.horizon == current.result.cohort.question.horizon]
    if not earlier:
        return None
    say("Earlier settings", "caption")
    for job in earlier[:LISTED]:
        _offer(project, job, _describe(job, current, classifier, size))
    if older := earlier[LISTED:]:
        with st.expander(counted(len(older), "older run"), key="older runs", on_change="rerun") as box:
            for job in older if box.open else ():
                _offer(project, job, _describe(job, current, classifier, size))
    return next((job.result for job in earlier if job.key.digest == project.controls.get("overlay")), None)


def _offer(project: Project, job: Job, description: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        say(description)
        name = job.key.digest
        on = project.controls.get("overlay") == name
        label, change = "Remove overlay" if on else "Overlay, dotted", {"overlay": None if on else name}
        st.button(label, key=f"overlay {name}", on_click=project.controls.update, args=(change,))
        about = "Sets the controls and the preparation back. The outcome and the columns stay as they are on Data."
        if job.settings != asked_settings(project):
            st.button("Return to it", key=f"return {name}", help=about, on_click=adopt, args=(project, job.settings))


def _describe(job: Job, current: Job, classifier: str, size: int) -> str:
    study, selection = job.result, job.settings.selection
    cutoff = f"{selection.chi2_keep:,}" if selection.chi2_keep >= 1 else f"p ≤ {selection.chi2_keep:g}"
    others = changed_options(job.settings).items()
    parts = [f"Cutoff {cutoff}", f"step {STEPS.get(selection.step, selection.step)}"]
    parts += [_in_words(name, value) for name, value in others if name not in ("chi2_keep", "step", "selectors")]
    if job.settings.selectors not in (current.settings.selectors, PAPER_SELECTORS):
        parts.append("with rivals")
    if (job.key.table, job.key.question) != (current.key.table, current.key.question):
        parts.append("other columns or outcome")
    score = f": MCF-RFE {study.at(classifier, size)[study.measure_key].iloc[0]:.3f}" if size in study.sizes else ""
    return ", ".join(parts) + score


def _in_words(option: str, value: object) -> str:
    name = option.replace("_", " ")
    if isinstance(value, bool):
        return f"{name} {'on' if value else 'off'}"
    return f"{name} {' + '.join(map(str, value)) if isinstance(value, tuple) else value}"
