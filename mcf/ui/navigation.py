"""The frame around every screen."""

import time
from contextlib import suppress
from contextvars import ContextVar
from importlib.resources import files
from threading import Lock
from typing import NoReturn

import streamlit as st

from mcf.cohort.cohort import Cohort
from mcf.cohort.description import head_count
from mcf.errors import InputError
from mcf.tables.wording import counted, listed
from mcf.ui.charts import preload_charts
from mcf.ui.data.listing import queried_columns
from mcf.ui.project_file import offer_saving, show_notice
from mcf.ui.server import server
from mcf.ui.session import current_workspace, visitor
from mcf.ui.text import refusals, say
from mcf.ui.workspace import Workspace

SCREENS = {
    "data": "table_chart",
    "selectors": "filter_alt",
    "features": "format_list_numbered",
    "imbalance": "balance",
    "panel": "medical_information",
    "learn": "school",
}
STYLE = f"<style>{files('mcf.ui').joinpath('style.css').read_text('utf-8')}</style>"
ERASURE_CHECK_SECONDS = 30
TURN_SECONDS = 0.25
_turn, _turn_ends = Lock(), [0.0]
_navigating = ContextVar("navigating", default=False)


def navigate() -> None:
    # Redraws share one interpreter, so a crowd is served sooner in turn than all at once.
    # A slow one, such as reading a large file, is waited for only until its turn ends, not by each page anew.
    has_turn = _turn.acquire(timeout=max(_turn_ends[0] - time.monotonic(), 0))
    if has_turn:
        _turn_ends[0] = time.monotonic() + TURN_SECONDS
    try:
        _draw()
    finally:
        if has_turn:
            _turn.release()


def _draw() -> None:
    st.set_page_config(page_title="mcf", page_icon="📈", layout="wide", initial_sidebar_state=200)
    pages = [
        st.Page(f"pages/{name}.py", title=name.title(), icon=f":material/{icon}:") for name, icon in SCREENS.items()
    ]
    page, workspace = st.navigation(pages), current_workspace()
    workspace.last_seen = time.monotonic()
    st.html(STYLE)
    with st.sidebar:
        offer_saving(workspace)
        _privacy(workspace)
        _notice_erasure(workspace.tag)
        preload_charts()
    token = _navigating.set(True)
    try:
        with refusals():
            page.run()
    finally:
        _navigating.reset(token)


def open_screen(title: str, question: str, needs_table: bool = True) -> Workspace:
    """The top of a page: its title and the table that it speaks of. Ends the page if it needs a table and has none."""
    if not _navigating.get():
        # Run as a script, Streamlit may start a page without app.py.
        navigate()
        st.stop()
    workspace = current_workspace()
    with st.container(gap=None):
        with st.container(horizontal=True, key="title"):
            st.title(title, anchor=False, width="content")
            say(question)
        with suppress(InputError):
            # The lessons have patients of their own.
            if title != "Learn":
                _describe_table(workspace, workspace.project.cohort)
                _caution(workspace.project.cohort, title)
    if dropped := workspace.dropped:
        say(f"To stay within your memory allowance, {counted(dropped, 'older run')} had to be let go.", "caution")
    show_notice()
    if needs_table:
        require_table(workspace)
    return workspace


def require_table(workspace: Workspace) -> Cohort:
    """Ends the page, with the way to Data, while there is no cohort."""
    try:
        return workspace.project.cohort
    except InputError as error:
        send_to_data(error)


def send_to_data(refusal: InputError) -> NoReturn:
    """Ends the page."""
    say(str(refusal), "info")
    st.page_link("pages/data.py", label="Go to Data", icon=":material/arrow_back:")
    st.stop()


def _describe_table(workspace: Workspace, cohort: Cohort) -> None:
    assert workspace.project.dataset is not None
    noun = "event" if cohort.n_patients == len(cohort.y) else "positive row"
    size, events = head_count(cohort.patients), f"{counted(cohort.positives, noun)} ({cohort.y.mean():.1%})"
    positive = f"positive class: {cohort.question.outcome} = {cohort.positive}"
    if cohort.time is not None:
        events = counted(cohort.positives, "event")
        positive = f"risk of {cohort.question.outcome} = {cohort.positive} by {cohort.horizon_text}"
    say(" · ".join([workspace.project.dataset.reading.name, size, events, positive]), "quiet")


def _caution(cohort: Cohort, screen: str) -> None:
    if any(finding.code == "few-events" for finding in cohort.findings):
        say("The rarer class has few patients, so every figure will be rough.", "caution")
    if queried := queried_columns(cohort.findings):
        where = "See why below, before you go on." if screen == "Data" else "The Data screen says why."
        say(f"May give the outcome away: {listed(queried, 3)}. {where}", "caution")


def _privacy(workspace: Workspace) -> None:
    settings = workspace.server.settings
    if settings.scheduler:
        promise = "Your data is held in the memory of this server, and travels to its cluster for computing."
    else:
        promise = "Nothing that you upload is written to disk or to a log, or sent to another host."
    st.caption(f"{promise} Only this browser can reach it. It is erased after {settings.idle_minutes:g} idle minutes.")
    st.button("Forget my data", icon=":material/delete:", on_click=_forget, width="stretch")


def _forget() -> None:
    server().forget(visitor())
    st.session_state.clear()


@st.fragment(run_every=ERASURE_CHECK_SECONDS)
def _notice_erasure(tag: str) -> None:
    """Clear a screen that was left open, once its workspace has been erased."""
    workspace = server().workspaces.get(visitor())
    if workspace is None or workspace.tag != tag:
        st.session_state.clear()
        st.rerun()
