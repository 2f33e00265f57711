import streamlit as st

from mcf.studies.imbalance.settings import METHODS, PAPER_REPEATS
from mcf.studies.imbalance.study import plan_imbalance
from mcf.ui.imbalance.results import show_result
from mcf.ui.imbalance.settings import REPEATS_KEY, ask_settings, growth
from mcf.ui.navigation import open_screen
from mcf.ui.runs import START_ON_ARRIVAL, as_run, run_controls, take_away

workspace = open_screen("Imbalance", "Which method copes with your rare outcome, and can you trust its risks?")


def repeat_as_the_paper() -> None:
    workspace.choices[REPEATS_KEY] = PAPER_REPEATS
    st.session_state[START_ON_ARRIVAL] = "imbalance"


settings = ask_settings(workspace)
job = run_controls(workspace, "imbalance", plan_imbalance, settings, "Compare the methods", growth=growth)
offer = st.empty()
if job is None:
    st.markdown(
        "Five methods for rare outcomes learn from the same patients, and are scored on patients they did not see. "
        "Two plain models run beside them, for reference. The curves appear here as each split ends."
    )
elif job.result is not None:
    if job.finished and job.settings == settings and settings.folds is None and settings.rounds < PAPER_REPEATS:
        label = f"Repeat {PAPER_REPEATS} times, as the paper does"
        offer.button(label, icon=":material/repeat:", type="tertiary", on_click=repeat_as_the_paper)
    view = show_result(job)
    if job.finished:
        take_away(as_run(workspace, "imbalance", job), **view)
with st.expander("What the methods do", expanded=job is None):
    st.markdown("\n".join(f"- **{method.label}**: {method.description}" for method in METHODS.values()))
