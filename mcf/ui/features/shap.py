"""XGBoost's SHAP summary, on the Features screen."""

import streamlit as st

from mcf.studies.comparison import row_noun
from mcf.studies.imbalance.shap import ShapSettings, plan_shap
from mcf.ui.memo import once
from mcf.ui.runs import run_controls
from mcf.ui.sections import show_section
from mcf.ui.text import say
from mcf.ui.workspace import Workspace
from mcf.views.features import shap


def show_shap(workspace: Workspace) -> None:
    """It follows the model settings of the latest imbalance comparison."""
    st.subheader("What XGBoost relies on", anchor=False)
    compared = workspace.project.latest("imbalance")
    like = compared.settings if compared else ShapSettings()
    settings = ShapSettings(like.seed, like.models, workspace.project.preparation)
    job = run_controls(workspace, "shap", plan_shap, settings, "Show XGBoost's SHAP summary", whole=True)
    if job is None or not job.finished:
        say("A second opinion, from trees that can use curved effects, combinations of features, and gaps.", "quiet")
        return
    assert job.provenance is not None
    cohort = job.provenance.cohort
    show_section(once(shap, job.result, job.settings, row_noun(cohort), len(cohort.y)), titled=False)
