import streamlit as st

from mcf.selectors import selectors_for
from mcf.studies.selectors import plan_selectors
from mcf.ui.navigation import open_screen
from mcf.ui.runs import run_controls, start_on_arrival
from mcf.ui.selectors.results import show_result
from mcf.ui.selectors.settings import ask_settings, asked_settings, growth
from mcf.ui.text import explain, say

workspace = open_screen("Selectors", "Which way of choosing features works best here, and how many do you need?")
start_on_arrival(workspace, "select", plan_selectors, asked_settings(workspace.project))

controls, results = st.columns([1, 2.6], gap="medium")
with controls, st.container(gap="xsmall"):
    settings = ask_settings(workspace)
with results:
    job = run_controls(workspace, "select", plan_selectors, settings, "Compare the selectors", growth=growth(workspace))
    if job and job.result is not None and job.result.fits:
        show_result(workspace, job)
    else:
        say(
            "A selector is a way of ranking the features. Each ranks them on most of the patients, and is then scored "
            "on the patients it did not see. The curves appear here as each round of that, a fold, ends."
        )
        explain(selectors_for(workspace.project.cohort.time is not None)[key] for key in settings.selectors)
