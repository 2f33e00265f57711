"""The controls for a model of named predictors."""

from collections.abc import Sequence

import streamlit as st

from mcf.project.project import Project
from mcf.settings.panel import PanelSettings
from mcf.ui.compare import ask_comparison
from mcf.ui.text import say
from mcf.ui.widgets import column_options, remembered
from mcf.ui.workspace import Workspace


def ask_named(workspace: Workspace) -> PanelSettings | None:
    project = workspace.project
    described = project.cohort.described
    # A column that the checks left out is offered too, so that naming it brings the reason and the remedy.
    offered = [
        name for name, column in described.items() if column.role != "outcome" and name != project.cohort.question.time
    ]
    model = "logistic" if project.cohort.time is None else "Cox"
    about = f"All of them enter a {model} regression. Whether one is a number or a category is set on the Data screen."
    predictors = _ask_among(project, "Predictors", "panel predictors", offered, about)
    project.audit.note_lists(predictors=predictors)
    if not predictors:
        return None
    baseline, against = ask_comparison(project)
    if in_hindsight := project.audit.lists_in_hindsight(project.cohort, predictors=predictors, baseline=baseline):
        say("You picked these after you saw a ranking, so there will be no intervals or p-values.", "warning")
    used = [described[name] for name in dict.fromkeys((*baseline, *predictors)) if name in project.cohort.columns]
    numbers = [column.name for column in used if not column.levels]
    with st.expander("Curves, logs and references"):
        about = "A restricted cubic spline with four knots, in place of a straight line."
        curve = _ask_among(project, "Give a curve to", "panel curve", numbers, about)
        log_of = _ask_among(project, "Take the log of", "panel log", numbers, "Its ratio is then for a doubling.")
        levels = {column.name: _ask_reference(column.name, column.levels) for column in used if len(column.levels) > 1}
    return PanelSettings(
        predictors=predictors,
        baseline=baseline,
        against=against,
        curve=curve,
        log_of=log_of,
        reference=tuple(f"{name}={level}" for name, level in levels.items() if level is not None),
        preparation=project.preparation,
        prespecified=False if in_hindsight else None,
    )


def _ask_among(project: Project, label: str, key: str, names: Sequence[str], about: str) -> tuple[str, ...]:
    options = column_options(names, project.controls.get(key, ()))
    return tuple(remembered(st.multiselect, label, key, [], placeholder="None", help=about, wrap=True, **options))


def _ask_reference(name: str, levels: Sequence[str]) -> str | None:
    # A label is Markdown, so the column's name stands above it.
    say(f"Reference level of {name}", "quiet")
    look = {"placeholder": "Lowest, or commonest", "label_visibility": "collapsed"}
    return remembered(st.selectbox, "Reference level", f"panel reference of {name}", None, options=levels, **look)
