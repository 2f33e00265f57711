"""The optional "Compare with what you know" control. Selectors and Panel share one baseline."""

import streamlit as st

from mcf.project.project import Project
from mcf.ui.widgets import ask_columns

BASELINE, AGAINST = "baseline columns", "panel against"


def chosen_baseline(project: Project) -> tuple[str, ...]:
    """A column that has gone out of use drops out, as it does from the control."""
    return tuple(sorted(name for name in project.controls.get(BASELINE, ()) if name in project.cohort.columns))


def ask_comparison(project: Project, scores: bool = True) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The baseline, and the existing scores."""
    cohort = project.cohort
    against: tuple[str, ...] = ()
    with st.expander(
        "Compare with what you know", expanded=any(project.controls.get(key) for key in (BASELINE, AGAINST))
    ):
        about = "The baseline, such as age and sex. It is in every model, and you see what the other columns add to it."
        baseline = tuple(sorted(ask_columns("What you know anyway", BASELINE, cohort.columns, about)))
        project.audit.note_lists(baseline=baseline)
        if scores:
            unused = [] if cohort.unused is None else cohort.unused.features["column"].unique()
            about = "A score or risk in use today. It is a rival to the panel, and never part of it."
            against = tuple(
                sorted(ask_columns("An existing score", AGAINST, sorted([*cohort.columns, *unused]), about))
            )
    return baseline, against
