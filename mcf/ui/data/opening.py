"""The ways to get a table: an upload, an example, or time-stamped records."""

import streamlit as st

from mcf.cohort.examples import EXAMPLES
from mcf.errors import InputError
from mcf.project.dataset import Dataset, example_dataset
from mcf.project.source import Source
from mcf.ui.data.drafts import hold, waiting
from mcf.ui.data.events import build_from_events
from mcf.ui.project_file import open_saved
from mcf.ui.reading_form import ask_options
from mcf.ui.text import refusals, say
from mcf.ui.widgets import fold_out, upload
from mcf.ui.workspace import Workspace

WAY_BACK = "Go back to the earlier table, as you left it"


def offer_tables(workspace: Workspace) -> None:
    label = "Your table: CSV, Excel, ODS, Parquet, R, SPSS, Stata or SAS (also zipped). Or a saved project or run.json"
    if (file := upload(label, "table")) and not open_saved(workspace, *file):
        _open(workspace, Source(file[0]), file[1])
    _show_refused(workspace)
    st.markdown("Or try an example:")
    for column, (key, example) in zip(st.columns(len(EXAMPLES), border=True), EXAMPLES.items(), strict=True):
        if column.button(example.label, key=f"example {key}", width="stretch", wrap=True):
            workspace.load(example_dataset(key))
            st.rerun()
        column.caption(example.description)
    with (
        fold_out("Or build a table from time-stamped records", "events", icon=":material/timeline:") as box,
        refusals(),
    ):
        if box.open:
            build_from_events(workspace)


def offer_way_back(workspace: Workspace) -> None:
    if (earlier := workspace.earlier) and st.button(WAY_BACK, icon=":material/undo:", type="tertiary"):
        with refusals():
            workspace.open(earlier)
            st.rerun()


def another_table_key(dataset: Dataset) -> str:
    """A new key for each table folds "Open another table" away once another has been opened."""
    return f"another table {dataset.origin}"


def _open(workspace: Workspace, source: Source, content: bytes) -> None:
    """A file that is refused stays at hand, beside the open work."""
    try:
        with st.spinner("Reading the file…"):
            workspace.load(Dataset.read(source, {source.table: content}))
    except InputError as error:
        with refusals(f"{source.table} was not opened. "):
            hold(workspace, refused=None)
            hold(workspace, refused=(source, content, str(error)))
    else:
        hold(workspace, refused=None)
        st.rerun()


def _show_refused(workspace: Workspace) -> None:
    if not (refused := waiting(workspace).refused):
        return
    source, content, reason = refused
    with st.container(border=True):
        say(f"{source.table} was not opened. {reason}", "error")
        with st.expander("Change how this file is read", type="compact"):
            options = ask_options(f"refused {source.table}", source.options)
        st.button("Discard this file", on_click=lambda: hold(workspace, refused=None))
    if options:
        _open(workspace, Source(source.table, options), content)
        st.rerun()
