import streamlit as st

from mcf.ui.features.shap import show_shap
from mcf.ui.features.views import show_agreement, show_feature, show_ranking
from mcf.ui.navigation import open_screen
from mcf.ui.runs import START_ON_ARRIVAL, watch
from mcf.ui.text import say

workspace = open_screen("Features", "Which features matter, how reliably, and in which direction?")

latest = workspace.job("select")
job = next((own for own in reversed(workspace.history.get("select", [])) if own.finished), None)
if latest and latest.running:
    watch("select", latest)
if job:
    if job is not latest or job.key[1] != workspace.table_key or job.settings.preparation != workspace.preparation:
        say("Out of date: this ranking is from earlier settings. The Selectors screen brings it up to date.", "warning")
    workspace.note_ranking_seen()
    selector, size = show_ranking(workspace, job.result)
    show_feature(job.result, selector)
    show_agreement(job.result, size)
elif latest and latest.running:
    say("The selectors are still being compared. The ranking appears here when they finish.", "info")
else:
    say("The ranking comes from a finished comparison of the selectors.", "info")
    if st.button("Compare the five selectors", type="primary", icon=":material/play_arrow:"):
        st.session_state[START_ON_ARRIVAL] = "select"
        st.switch_page("pages/selectors.py")
show_shap(workspace)
