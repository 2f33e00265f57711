"""How the file was read, over a preview, with a way to override each guess and to join other files."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from mcf.project.dataset import Dataset
from mcf.project.source import Join, unused_name
from mcf.report.files import csv_bytes
from mcf.tables.columns import LIMIT_NAMES, as_labels
from mcf.ui.data.drafts import hold, waiting
from mcf.ui.memo import once
from mcf.ui.reading_form import ask_reading
from mcf.ui.tables import show_grid
from mcf.ui.text import refusals, say
from mcf.ui.widgets import column_options, download, fold_out, upload
from mcf.ui.workspace import Workspace

PREVIEW_ROWS, PREVIEW_COLUMNS, LAST_COLUMNS = 50, 30, 5


def show_reading(workspace: Workspace, dataset: Dataset) -> None:
    table = dataset.reading.table
    sentences = [dataset.reading.description]
    if table.shape[1] > PREVIEW_COLUMNS:
        sentences.append(f"Below are the first {PREVIEW_COLUMNS - LAST_COLUMNS} columns and the last {LAST_COLUMNS}.")
    say(" ".join(sentences))
    show_grid(once(_preview, dataset), height=143)
    if dataset.source.events:
        download("Download this table", "patient-table.csv", lambda: csv_bytes(table))
    if dataset.is_public:
        return
    if dataset.source.table in dataset.files:
        with fold_out("Misread? Change how the file is read", "reading options", type="compact") as box, refusals():
            if box.open and (source := ask_reading(dataset)):
                workspace.load(Dataset.read(source, dataset.files))
                st.rerun()
    with fold_out("Join another file by ID (outcomes, or more features)", "join", type="compact") as box:
        if box.open:
            _show_joins(workspace, dataset)
            with refusals():
                _offer_join(workspace, dataset)


def _preview(dataset: Dataset) -> pd.DataFrame:
    table = dataset.reading.table
    width = table.shape[1]
    columns = [at for at in range(width) if at < PREVIEW_COLUMNS - LAST_COLUMNS or at >= width - LAST_COLUMNS]
    head = table.iloc[:, columns].head(PREVIEW_ROWS)
    return pd.DataFrame({name: _with_limits_named(column).to_numpy() for name, column in head.items()})


def _with_limits_named(column: pd.Series) -> pd.Series:
    return as_labels(column) if column.dtype.kind == "f" and column.isin(LIMIT_NAMES).any() else column


def _show_joins(workspace: Workspace, dataset: Dataset) -> None:
    joins = dataset.source.joins
    for join in joins:
        with st.container(horizontal=True, vertical_alignment="center"):
            say(f"Joined: {join.file}")
            removed = st.button("Remove", f"remove join {join.file}")
        if removed:
            with refusals(f"{join.file} was not removed. "):
                rest = tuple(other for other in joins if other != join)
                workspace.load(Dataset.read(replace(dataset.source, joins=rest), dataset.files))
                st.rerun()


def _offer_join(workspace: Workspace, dataset: Dataset) -> None:
    """A file that could not be joined waits for other keys."""
    if file := upload("The file to join", "file to join"):
        hold(workspace, joining=file)
    pending = waiting(workspace).joining
    if pending and not file:
        say(f"Not joined yet: {pending[0]}", "quiet")
    with st.form(f"join keys {dataset.key}", border=False):
        left, middle, right = st.columns(3)
        on = left.selectbox("ID column", index=None, placeholder="Guess", **column_options(dataset.column_names))
        join_on = middle.text_input("Its name in that file", placeholder="The same") or None
        sheet = right.text_input("Sheet of that file", placeholder="Guess") or None
        pressed = st.form_submit_button("Join with these", disabled=pending is None)
    if pending and (file or pressed):
        name = unused_name(pending[0], dataset.files)
        source = replace(dataset.source, joins=(*dataset.source.joins, Join(name, on, join_on, sheet)))
        workspace.load(Dataset.read(source, {**dataset.files, name: pending[1]}))
        hold(workspace, joining=None)
        st.rerun()
