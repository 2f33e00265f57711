"""Saving the project, and opening a project or a run.json. Both happen in memory alone."""

from functools import partial
from pathlib import PurePath

import streamlit as st

from mcf.errors import InputError
from mcf.project.awaited import Awaited, Recorded
from mcf.project.file import open_project, save_project
from mcf.tables.wording import listed
from mcf.ui.recorded import open_record
from mcf.ui.text import refusals, say
from mcf.ui.widgets import download, upload
from mcf.ui.workspace import Workspace

NOTICE = "opening notice"
WITH_DATA = "One file with your table, question, settings and results. Keep it as safely as the table itself."
WITHOUT_DATA = (
    "The file leaves out your table and any new patients. It still holds names of columns, classes and sites, and the "
    "results: each patient's scores, without an ID, and summaries such as a column's median and range. "
    "Opening it asks for the original files."
)


def offer_saving(workspace: Workspace) -> None:
    if (dataset := workspace.project.dataset) is None:
        return
    with st.popover("Save project", icon=":material/save:", width="stretch"), st.container(width=340):
        with_data = st.checkbox("Include the patients' data", True, key="save with data")
        st.caption(WITH_DATA if with_data else WITHOUT_DATA)
        name = f"{PurePath(dataset.source.example or dataset.source.table).stem}{'' if with_data else '-no-data'}.mcf"
        download("Download the project", name, lambda: save_project(workspace.project, with_data), "project")
        st.caption("To go on later, drop this file on the Data screen.")


def open_saved(workspace: Workspace, name: str, content: bytes) -> bool:
    """Whether the file is a project or a run.json. If it is, it is opened, refused, or waits for its table."""
    with refusals(f"{name} was not opened. "), st.spinner("Reading the file…"):
        if (awaited := Awaited.recognise(name, content, partial(workspace.server.reserve, workspace))) is None:
            return False
        dataset = workspace.project.dataset
        _proceed(workspace, awaited.given(*dataset.files.values()) if dataset else awaited)
        st.rerun()
    return True


def _proceed(workspace: Workspace, awaited: Awaited) -> None:
    if awaited.missing:
        workspace.wait_for(awaited)
        return
    workspace.wait_for(None)
    if isinstance(awaited.saved, Recorded):
        page, st.session_state[NOTICE] = open_record(workspace, awaited.saved, awaited.dataset())
        st.switch_page(page)
    else:
        project, notice = open_project(awaited.saved, awaited.dataset(), partial(workspace.server.reserve, workspace))
        workspace.open(project)
        results = "Its results are on their screens." if project.runs else "It holds no results yet."
        st.session_state[NOTICE] = f"Opened {awaited.name}. {notice or results}"


def ask_for_awaited(workspace: Workspace) -> None:
    """Ends the page while a project or a record waits for its table."""
    if (awaited := workspace.awaited) is None:
        return
    names = listed([PurePath(name).name for name in awaited.missing])
    say(f"{awaited.name} does not include the patients' data. To open it, add {names}.", "info")
    if file := upload("The original file", "awaited file"):
        with refusals(f"{awaited.name} was not opened. "), st.spinner("Reading the file…"):
            if (further := awaited.given(file[1])).missing == awaited.missing:
                raise InputError(f"{file[0]} differs from what was analysed. Add the original, unchanged.")
            _proceed(workspace, further)
            st.rerun()
    st.button("Cancel", on_click=workspace.wait_for, args=(None,))
    st.stop()


def show_notice() -> None:
    """Once, after opening."""
    if notice := st.session_state.pop(NOTICE, None):
        say(notice, "info")
