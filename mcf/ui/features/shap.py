"""XGBoost's SHAP summary, on the Features screen."""

import streamlit as st

from mcf.figures.imbalance import shap_swarm
from mcf.studies.comparison import row_noun
from mcf.studies.imbalance.shap import ShapSettings, ShapSummary, plan_shap
from mcf.tables.wording import listed
from mcf.ui.charts import chart
from mcf.ui.runs import run_controls
from mcf.ui.text import say
from mcf.ui.workspace import Workspace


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
    summary: ShapSummary = job.result
    if summary.importance.empty:
        say("XGBoost found no feature worth splitting on, so there is nothing to explain.", "info")
        return
    workspace.project.note_ranking_seen()
    top = summary.importance.head(3)
    share = top["mean_absolute_shap"].sum() / summary.importance["mean_absolute_shap"].sum()
    say(f"XGBoost relies most on {listed(list(top['label']))}: {share:.0%} of all that moves its scores.", "verdict")
    note = (
        f"Each dot is a {row_noun(workspace.project.cohort)}, placed by how far that feature moved the score. "
        "The model was fitted to all patients, so this shows what it uses: "
        "not how well it predicts, and not what causes the outcome."
    )
    chart(shap_swarm(summary.points), summary.importance, "shap", note)
