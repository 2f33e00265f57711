import streamlit as st

from mcf.ui.data.checks import show_findings, show_overview
from mcf.ui.data.columns import show_columns
from mcf.ui.data.holdout import offer_holdout, offer_site_splits
from mcf.ui.data.opening import another_table_key, offer_tables, offer_way_back
from mcf.ui.data.question import ask_question, offer_preparation
from mcf.ui.data.reading import show_reading
from mcf.ui.data.samples import offer_samples
from mcf.ui.navigation import open_screen
from mcf.ui.project_file import ask_for_awaited
from mcf.ui.runs import offer_selectors
from mcf.ui.text import refusals
from mcf.ui.widgets import fold_out

workspace = open_screen("Data", "Open a table with a row for each patient, and say what to predict.", needs_table=False)
ask_for_awaited(workspace)

if workspace.project.dataset is None:
    offer_tables(workspace)
    st.stop()

with st.container(gap="xsmall"):
    show_reading(workspace, workspace.project.dataset)
    with fold_out("Open another table", another_table_key(workspace.project.dataset), type="compact") as box:
        if box.open:
            offer_tables(workspace)
    offer_way_back(workspace)

st.subheader("What do you want to predict?", anchor=False)
# Until there is a positive class, a refusal only says what to choose next.
with refusals(tone="error" if workspace.project.draft.positive else "info"):
    if ask_question(workspace, workspace.project.dataset):
        with st.container(horizontal=True):
            offer_selectors()
            two_classes = not workspace.project.draft.time
            if two_classes and st.button("Compare methods for a rare outcome", icon=":material/balance:"):
                st.switch_page("pages/imbalance.py")
show_findings(workspace, workspace.project.dataset)
show_columns(workspace, workspace.project.dataset)
with st.container(gap="xsmall"):
    offer_samples(workspace.project, workspace.project.dataset)
    offer_preparation(workspace)
    offer_holdout(workspace.project, workspace.project.dataset)
    offer_site_splits(workspace.project, workspace.project.dataset)
show_overview(workspace, workspace.project.dataset)
