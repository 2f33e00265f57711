"""A finished panel on screen."""

from dataclasses import replace

import streamlit as st

from mcf.models.panel_file import model_json
from mcf.project.runs import Job
from mcf.report import panel_content as content
from mcf.report.panel import external_section
from mcf.report.studies import Run
from mcf.studies.panel.external import Validation
from mcf.studies.panel.study import PanelStudy
from mcf.studies.registry import STUDIES
from mcf.ui.charts import show_chart, show_charts
from mcf.ui.memo import once
from mcf.ui.panel.checks import show_shuffles, show_sites, show_subgroups, with_finished_checks
from mcf.ui.runs import take_away
from mcf.ui.tables import show_table
from mcf.ui.text import say
from mcf.ui.widgets import choice, download
from mcf.ui.workspace import Workspace

VIEWS = {
    "model": "The model",
    "performance": "Performance",
    "choice": "Why this panel",
    "subgroups": "Subgroups",
    "sites": "Sites",
    "shuffles": "Is it luck?",
}
CHECKS = {"subgroups": show_subgroups, "sites": show_sites, "shuffles": show_shuffles}


def current_study(workspace: Workspace, job: Job, prevalence: float | None) -> PanelStudy:
    """The job's panel, with all that has been said and checked since. Whoever gets it has seen a ranking."""
    workspace.project.note_ranking_seen()
    tried = workspace.project.settings_tried("select", "fit")
    settings = replace(job.result.settings, prevalence=prevalence, settings_tried=tried)
    return with_finished_checks(workspace, job, replace(job.result, settings=settings))


def show_verdict(study: PanelStudy) -> None:
    say(study.verdict(), "verdict" if study.settings.honest else "warning")
    nested = "The AUC is from nested cross-validation of every choice that the procedure made. " * study.settings.honest
    say(nested + " ".join(study.caveats), "quiet")


def show_result(workspace: Workspace, job: Job, study: PanelStudy) -> None:
    view = choice("Show", "panel view", VIEWS, label_visibility="collapsed")
    if view not in CHECKS:
        {"model": _model, "performance": _performance, "choice": _choice}[view](study)
    elif workspace.project.is_current(job):
        CHECKS[view](workspace, job, study)
    else:
        say("The table or the question has changed. Make the panel again to check it.", "info")


def _model(study: PanelStudy) -> None:
    say(content.model_text(study.model))
    show_table(content.odds_table(study.model, study.features), "panel-coefficients", study.model.coefficients)
    say(content.COEFFICIENT_NOTE, "quiet")
    show_chart(content.weight_chart(study.model))
    say("The formula", "caption")
    st.code(study.model.formula, None, wrap_lines=True)


def _performance(study: PanelStudy) -> None:
    say(content.thousand_text(study))
    show_table(content.measure_table(study.summary), "panel-summary", study.summary)
    show_charts(content.nested_charts(study))


def _choice(study: PanelStudy) -> None:
    say(content.choice_text(study))
    if len(study.candidates) > 1:
        show_chart(content.choice_chart(study))
    say("What each outer fold chose", "caption")
    show_table(content.readable(study.choices), "panel-choices", study.choices)


def take_panel_away(job: Job, study: PanelStudy, validation: Validation | None = None) -> None:
    def save() -> None:
        download("Save the model (JSON)", "model.json", lambda: model_json(study.model).encode(), type="primary")

    # The study's own settings hold the sizes and folds that the table allowed, which nobody asked for.
    asked = replace(study.settings, sizes=job.settings.sizes, folds=job.settings.folds)
    appended = (once(external_section, validation),) if validation else ()
    take_away(Run(STUDIES["fit"], asked, study, job.provenance, appended=appended), save)
