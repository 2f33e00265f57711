import streamlit as st

from mcf.ui.feature_views import show_agreement, show_feature, show_ranking
from mcf.ui.navigation import open_screen
from mcf.ui.runs import START_ON_ARRIVAL
from mcf.ui.shap_view import show_shap
from mcf.ui.text import say

workspace = open_screen("Features", "Which features matter, how reliably, and in which direction?")

job = workspace.job("select")
if job and job.finished:
    if job.key[1] != workspace.table_key:
        say("Out of date: this ranking is from before your last change on the Data screen.", "warning")
    workspace.note_ranking_seen()
    ranked, size = show_ranking(workspace, job.result)
    show_feature(job, ranked)
    show_agreement(job.result, size)
elif job and job.running:
    say("The selectors are still being compared. The ranking appears here when they finish.", "info")
    st.page_link("pages/selectors.py", label="Watch the comparison", icon=":material/arrow_back:")
else:
    say("The ranking comes from a finished comparison of the selectors.", "info")
    if st.button("Compare the five selectors", type="primary", icon=":material/play_arrow:"):
        st.session_state[START_ON_ARRIVAL] = "select"
        st.switch_page("pages/selectors.py")
show_shap(workspace)
