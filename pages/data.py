import streamlit as st

from mcf.ui.data.checks import show_findings, show_overview
from mcf.ui.data.columns import show_columns
from mcf.ui.data.holdout import offer_holdout, offer_site_splits
from mcf.ui.data.opening import offer_tables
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
    # A new key for each table folds this away once another has been opened.
    with fold_out("Open another table", f"another table {workspace.project.dataset.origin}", type="compact") as box:
        if box.open:
            offer_tables(workspace)

st.subheader("What do you want to predict?", anchor=False)
with refusals():
    if ask_question(workspace, workspace.project.dataset):
        with st.container(horizontal=True):
            offer_selectors()
            two_classes = not workspace.project.draft.time
            if two_classes and st.button("Compare methods for a rare outcome", icon=":material/balance:"):
                st.switch_page("pages/imbalance.py")
show_findings(workspace, workspace.project.dataset)
show_columns(workspace, workspace.project.dataset)
offer_samples(workspace.project, workspace.project.dataset)
offer_preparation(workspace)
offer_holdout(workspace.project, workspace.project.dataset)
offer_site_splits(workspace.project, workspace.project.dataset)
show_overview(workspace, workspace.project.dataset)
