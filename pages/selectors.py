import streamlit as st

from mcf.studies.selectors import plan_selectors
from mcf.ui.navigation import open_screen
from mcf.ui.runs import as_run, run_controls, take_away
from mcf.ui.selectors.results import show_result
from mcf.ui.selectors.settings import ask_settings, growth

workspace = open_screen("Selectors", "Which way of choosing features works best here, and how many do you need?")

controls, results = st.columns([1, 2.6], gap="medium")
with controls:
    settings = ask_settings(workspace)
with results:
    job = run_controls(workspace, "select", plan_selectors, settings, "Compare the selectors", growth=growth(workspace))
    if job is None:
        st.markdown(
            "Each selector ranks the features on most of the patients, and is then scored on the patients it did "
            "not see. All five get the same folds. The curves appear here as each fold ends."
        )
    elif job.result is not None and job.result.fits:
        view = show_result(workspace, job)
        if job.finished:
            take_away(as_run(workspace, "select", job), **view)
