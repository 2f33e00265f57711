"""From a running page to its browser's workspace."""

import secrets

import streamlit as st

from mcf.ui.middleware import COOKIE, valid_cookie
from mcf.ui.server import server
from mcf.ui.workspace import Tab, Workspace


def visitor() -> str:
    """The browser's cookie. Where cookies are blocked, a name that lasts until the page is reloaded."""
    if COOKIE not in st.session_state:
        cookie = st.context.cookies.get(COOKIE)
        st.session_state[COOKIE] = cookie if valid_cookie(cookie) else secrets.token_urlsafe(32)
    return st.session_state[COOKIE]


def current_workspace() -> Workspace:
    return server().workspace(visitor())


def current_tab() -> Tab:
    """A tab starts afresh with each project, but for its dials."""
    workspace, tab = current_workspace(), st.session_state.get("tab")
    if tab is None or tab.project_tag != workspace.project_tag:
        tab = st.session_state["tab"] = Tab(tab.dials if tab else dict(workspace.dials), workspace.project_tag)
        workspace.tabs.add(tab)
    return tab
