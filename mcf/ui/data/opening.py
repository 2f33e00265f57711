"""The ways to get a table: an upload, an example, or time-stamped records."""

import streamlit as st

from mcf.cohort.examples import EXAMPLES
from mcf.project.dataset import Dataset, example_dataset
from mcf.project.source import Source
from mcf.ui.data.events import build_from_events
from mcf.ui.text import refusals
from mcf.ui.widgets import fold_out, upload
from mcf.ui.workspace import Workspace


def offer_tables(workspace: Workspace) -> None:
    if file := upload("Your table: CSV or text (also zipped), Excel, Parquet, SPSS, Stata or SAS", "table"):
        with refusals(f"{file[0]} was not opened. "):
            with st.spinner("Reading the file…"):
                workspace.load(Dataset.read(Source(file[0]), dict([file])))
            st.rerun()
    st.markdown("Or try an example:")
    for column, (key, example) in zip(st.columns(len(EXAMPLES), border=True), EXAMPLES.items(), strict=True):
        if column.button(example.label, key=f"example {key}", width="stretch"):
            workspace.load(example_dataset(key))
            st.rerun()
        column.caption(example.description)
    with (
        fold_out("Or build a table from time-stamped records", "events", icon=":material/timeline:") as box,
        refusals(),
    ):
        if box.open:
            build_from_events(workspace)
