"""How the file was read, over a preview, with a way to override each guess and to join a second file."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from mcf.report.files import csv_bytes
from mcf.ui.dataset import BUILT_TABLE, Dataset
from mcf.ui.memo import once
from mcf.ui.tables import show_grid
from mcf.ui.text import refusals, say
from mcf.ui.widgets import column_options, download, fold_out, upload
from mcf.ui.workspace import Workspace

PREVIEW_ROWS, PREVIEW_COLUMNS = 50, 30
SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", " ": "Spaces"}
ROW_OPTIONS = {
    "header_row": "Row with the names (0 for none)",
    "header_depth": "Rows in the header, with any units",
    "last_row": "Last row (0 for all)",
}
ENCODINGS = {"utf-8": "UTF-8", "utf-16": "UTF-16", "gb18030": "GBK (Chinese)", "cp1252": "Windows-1252"}


def show_reading(workspace: Workspace, dataset: Dataset) -> None:
    table = dataset.reading.table
    some = f" Below are the first {PREVIEW_COLUMNS - 5} columns and the last 5." * (table.shape[1] > PREVIEW_COLUMNS)
    say(dataset.reading.description + some)
    show_grid(once(_preview, dataset), height=143)
    if dataset.build:
        download("Download this table", BUILT_TABLE, lambda: csv_bytes(table))
    if dataset.source.table not in dataset.files:
        return
    with fold_out("Misread? Change how the file is read", "reading options", type="compact") as box, refusals():
        if box.open:
            _override(workspace, dataset)
    with fold_out("Join a second file by ID (outcomes, or more features)", "join", type="compact") as box, refusals():
        if box.open:
            _join(workspace, dataset)


def _preview(dataset: Dataset) -> pd.DataFrame:
    table = dataset.reading.table
    width = table.shape[1]
    columns = range(width) if width <= PREVIEW_COLUMNS else [*range(PREVIEW_COLUMNS - 5), *range(width - 5, width)]
    head = table.iloc[:, list(columns)].head(PREVIEW_ROWS)
    return pd.DataFrame({name: column.to_numpy() for name, column in head.items()})


def _override(workspace: Workspace, dataset: Dataset) -> None:
    reading, given = dataset.reading, dataset.source.options
    sheets = {name: name for name in reading.sheets}
    menus: dict[str, tuple[str, Mapping[Any, str]]] = {
        "sheet": ("Sheet, or file in the zip", sheets),
        "names_sheet": ("Sheet with display names", {"": "None", **sheets} if len(sheets) > 1 else {}),
        "samples_in_columns": ("Each patient is", {False: "A row", True: "A column"}),
        "separator": ("Separator", SEPARATORS),
        "decimal": ("Decimal mark", {".": "Point: 1,234.5", ",": "Comma: 1.234,5"}),
        "encoding": ("Encoding", ENCODINGS),
        "day_first": ("01/02/2024 is", {True: "1 February", False: "2 January"}),
    }
    with st.form("reading", border=False):
        places, changes = list(st.columns(3)) * 4, dict[str, Any]()
        for name, (label, labels) in ((name, menu) for name, menu in menus.items() if menu[1]):
            found = getattr(reading.options, name)
            guess = "Guess" if found is None else f"Guess ({labels.get(found, found)})"
            options: dict[Any, str] = {None: guess, **labels}
            index = list(options).index(getattr(given, name))
            changes[name] = places.pop(0).selectbox(label, list(options), index, options.__getitem__)
        for name, label in ROW_OPTIONS.items():
            guess = f"Guess ({getattr(reading.options, name) or 0})"
            changes[name] = places.pop(0).number_input(label, 0, value=getattr(given, name), placeholder=guess)
        gaps = places.pop(0).text_input("More spellings of a gap", " ".join(given.gaps), placeholder="Such as 999 -1")
        changes["gaps"] = tuple(gaps.split())
        columns = column_options(dataset.column_names, given.text_columns)
        default = [name for name in given.text_columns if name in columns["options"]]
        changes["text_columns"] = tuple(st.multiselect("Keep as text, exactly as written", default=default, **columns))
        if st.form_submit_button("Read again"):
            workspace.load(Dataset.read(replace(dataset.source, options=replace(given, **changes)), dataset.files))
            st.rerun()


def _join(workspace: Workspace, dataset: Dataset) -> None:
    source = dataset.source
    first = {source.table: dataset.files[source.table]}
    if file := upload("The second file", "second file"):
        # Two files of one name stay two files.
        workspace.hold("second file", (f"second {file[0]}" if file[0] in first else file[0], file[1]))
    second = workspace.held.get("second file")
    with st.form("join keys", border=False):
        left, middle, right = st.columns(3)
        columns = column_options(dataset.column_names)
        on = left.selectbox("ID column", index=None, placeholder="Guess", **columns)
        join_on = middle.text_input("Its name in the second file", placeholder="The same") or None
        sheet = right.text_input("Sheet of the second file", placeholder="Guess") or None
        pressed = st.form_submit_button("Join with these", disabled=second is None)
    if second and (file or pressed):
        joined = replace(source, join=second[0], on=on, join_on=join_on, join_sheet=sheet)
        workspace.load(Dataset.read(joined, first | dict([second])))
        st.rerun()
    if source.join and st.button("Undo the join"):
        workspace.load(Dataset.read(replace(source, join=None, on=None, join_on=None, join_sheet=None), first))
        st.rerun()
