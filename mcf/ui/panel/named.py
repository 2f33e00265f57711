"""The controls for a model of named predictors."""

from collections.abc import Sequence

import streamlit as st

from mcf.settings.panel import PanelSettings
from mcf.ui.compare import ask_comparison
from mcf.ui.text import say
from mcf.ui.widgets import ask_columns, remembered, users_label
from mcf.ui.workspace import Workspace


def ask_named(workspace: Workspace) -> PanelSettings | None:
    project = workspace.project
    described = project.cohort.described
    # A column that the checks left out is offered too, so that naming it brings the reason and the remedy.
    offered = [name for name, column in described.items() if column.role not in ("outcome", "time")]
    model = "logistic" if project.cohort.time is None else "Cox"
    about = f"All of them enter a {model} regression. Whether one is a number or a category is set on the Data screen."
    predictors = ask_columns("Predictors", "panel predictors", offered, about)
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
        curve = ask_columns("Give a curve to", "panel curve", numbers, about)
        log_of = ask_columns("Take the log of", "panel log", numbers, "Its ratio is then for a doubling.")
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


def _ask_reference(name: str, levels: Sequence[str]) -> str | None:
    field, hint = users_label(f"Reference level of {name}"), "Lowest, or commonest"
    return remembered(
        st.selectbox, key=f"panel reference of {name}", default=None, options=levels, placeholder=hint, **field
    )
