"""How the file was read, over a preview, with a way to override each guess and to join a second file."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from mcf.project.dataset import Dataset
from mcf.project.source import Join
from mcf.report.files import csv_bytes
from mcf.ui.memo import once
from mcf.ui.reading_form import ask_reading
from mcf.ui.tables import show_grid
from mcf.ui.text import refusals, say
from mcf.ui.widgets import column_options, download, fold_out, upload
from mcf.ui.workspace import Workspace

PREVIEW_ROWS, PREVIEW_COLUMNS = 50, 30


def show_reading(workspace: Workspace, dataset: Dataset) -> None:
    table = dataset.reading.table
    some = f" Below are the first {PREVIEW_COLUMNS - 5} columns and the last 5." * (table.shape[1] > PREVIEW_COLUMNS)
    say(dataset.reading.description + some)
    show_grid(once(_preview, dataset), height=143)
    if dataset.source.events:
        download("Download this table", "patient-table.csv", lambda: csv_bytes(table))
    if dataset.source.table not in dataset.files:
        return
    with fold_out("Misread? Change how the file is read", "reading options", type="compact") as box, refusals():
        if box.open and (source := ask_reading(dataset)):
            workspace.load(Dataset.read(source, dataset.files))
            st.rerun()
    with fold_out("Join a second file by ID (outcomes, or more features)", "join", type="compact") as box, refusals():
        if box.open:
            _join(workspace, dataset)


def _preview(dataset: Dataset) -> pd.DataFrame:
    table = dataset.reading.table
    width = table.shape[1]
    columns = range(width) if width <= PREVIEW_COLUMNS else [*range(PREVIEW_COLUMNS - 5), *range(width - 5, width)]
    head = table.iloc[:, list(columns)].head(PREVIEW_ROWS)
    return pd.DataFrame({name: column.to_numpy() for name, column in head.items()})


def _join(workspace: Workspace, dataset: Dataset) -> None:
    source = dataset.source
    first = {source.table: dataset.files[source.table]}
    if file := upload("The second file", "second file"):
        # Two files of one name stay two files.
        _hold(workspace, "second file", (f"second {file[0]}" if file[0] in first else file[0], file[1]))
    second = (workspace.project.drafts or {}).get("second file")
    with st.form("join keys", border=False):
        left, middle, right = st.columns(3)
        columns = column_options(dataset.column_names)
        on = left.selectbox("ID column", index=None, placeholder="Guess", **columns)
        join_on = middle.text_input("Its name in the second file", placeholder="The same") or None
        sheet = right.text_input("Sheet of the second file", placeholder="Guess") or None
        pressed = st.form_submit_button("Join with these", disabled=second is None)
    if second and (file or pressed):
        joined = replace(source, joins=(Join(second[0], on, join_on, sheet),))
        workspace.load(Dataset.read(joined, first | dict([second])))
        st.rerun()
    if source.joins and st.button("Undo the join"):
        workspace.load(Dataset.read(replace(source, joins=()), first))
        st.rerun()


def _hold(workspace: Workspace, name: str, thing: object) -> None:
    workspace.project.hold("drafts", (workspace.project.drafts or {}) | {name: thing})
