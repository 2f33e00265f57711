"""A finished panel on screen."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

import streamlit as st

from mcf.errors import InputError
from mcf.models.panel import PanelModel
from mcf.project.project import Project
from mcf.project.runs import Job
from mcf.report.calculator import calculator_file
from mcf.report.studies import Run
from mcf.studies.panel.study import PanelStudy
from mcf.studies.registry import STUDIES
from mcf.ui.memo import once
from mcf.ui.panel.checks import CHECKS, with_finished_checks
from mcf.ui.panel.scoring import validation
from mcf.ui.panel.validation import announce_validation, offer_calculator, set_aside_validation, show_validation
from mcf.ui.runs import take_away
from mcf.ui.sections import show_section
from mcf.ui.text import say
from mcf.ui.widgets import choice, download, remembered
from mcf.ui.workspace import Workspace
from mcf.views.panel.added_value import ADDED_VALUE
from mcf.views.panel.nomogram import NOMOGRAM
from mcf.views.panel.report import sections_of
from mcf.views.panel.survival import RISK_GROUPS
from mcf.views.panel.validation import validation_section
from mcf.views.panel.why import WHY

# Any other view tells how the model was made.
GROUPS = {
    **dict.fromkeys(("The model", NOMOGRAM, WHY), "The model"),
    **{name: name for name in (ADDED_VALUE, "Performance", "Validation")},
    RISK_GROUPS: "Performance",
    **dict.fromkeys(CHECKS, "Checks"),
}
RENAMED = {"The model": "Odds ratios and formula"}
RENAMED_FOR_COX = {"The model": "Hazard ratios and formula", "Performance": "Measures and plots"}


def current_study(project: Project, job: Job, prevalence: float | None) -> PanelStudy:
    """The job's panel, with what has been said and tried since. Whoever gets a found one has seen a ranking."""
    assert job.provenance is not None
    if not job.settings.predictors:
        project.audit.note_ranking(job.provenance.cohort)
    tried = project.settings_tried("select", "fit")
    return replace(job.result, settings=replace(job.result.settings, prevalence=prevalence, settings_tried=tried))


def _ask_view(views: list[str], renamed: dict[str, str]) -> str:
    """A short row of groups, and under it the views of the one chosen, if it has several."""
    groups: dict[str, dict[str, str]] = {}
    for view in views:
        groups.setdefault(GROUPS.get(view, "How it was made"), {})[view] = renamed.get(view, view)
    group = choice("Show", "panel view", {name: name for name in groups}, label_visibility="collapsed")
    first, *others = parts = groups[group]
    if not others:
        return first
    look = {"options": parts, "format_func": parts.get, "required": True, "label_visibility": "collapsed"}
    return remembered(st.pills, "Part", f"panel view {group}", first, **look)


def show_result(workspace: Workspace, job: Job, study: PanelStudy) -> None:
    sections, validated = sections_of(study), announce_validation(workspace.project, job, study.model)
    renamed = RENAMED if study.cohort.time is None else RENAMED_FOR_COX
    view = _ask_view([*sections, *(["Validation"] if validated else []), *CHECKS], renamed)
    if view in sections:
        show_section(sections[view](study), titled=False)
    elif validated and view == "Validation":
        show_validation(validated)
    elif workspace.project.is_current(job) and workspace.project.dataset:
        CHECKS[view](workspace, job, workspace.project.dataset)
    else:
        say("The table or the question has changed. Make the panel again to check it.", "info")


def take_panel_away(project: Project, job: Job, study: PanelStudy) -> None:
    def save() -> None:
        download("Save the model (JSON)", "model.json", study.model.to_json)
        offer_calculator(study.model, checked.validation, external)

    checked, external = with_finished_checks(project, job, study), None
    with suppress(InputError):
        checked = replace(checked, validation=set_aside_validation(project, job, study.model))
    with suppress(InputError):
        external = validation(project, study.model, job)
    # The study's own settings hold the sizes and folds that the table allowed, which nobody asked for.
    asked = replace(checked.settings, sizes=job.settings.sizes, folds=job.settings.folds, repeats=job.settings.repeats)
    appended = (once(validation_section, external),) if external else ()
    amended = partial(calculator_file, study.model, checked.validation, external)
    take_away(Run(STUDIES["fit"], asked, checked, job.provenance, appended=appended, amended=amended), save)


def take_saved_away(project: Project, model: PanelModel, job: Job | None) -> None:
    """The saved model may be the project's own panel, which the rows set aside have tested."""
    set_aside, external = None, None
    with suppress(InputError):
        if job and job.finished and job.result.model.is_same_panel(model):
            set_aside = set_aside_validation(project, job, model)
    with suppress(InputError):
        external = validation(project, model, job)
    offer_calculator(model, set_aside, external)
