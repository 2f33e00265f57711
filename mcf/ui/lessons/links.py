"""A lesson's link holds its name, its dials and its seed, and nothing else."""

from urllib.parse import urlencode, urljoin

import streamlit as st

from mcf.ui.lessons.lesson import Lesson

FOLLOWED = "followed link"


def link_to(lesson: Lesson) -> str:
    # The browser's address gives only the origin: just after a change of screen, its path is the old screen's.
    path = f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")
    return urljoin(st.context.url or "", f"{path}/learn?{urlencode({'lesson': lesson.key, **lesson.values})}")


def follow_link(lesson: Lesson | None) -> bool:
    """Set the dials of the lesson that the address names, once on arrival. Returns whether it did."""
    link = st.query_params.to_dict()
    arrived, st.session_state[FOLLOWED] = link != st.session_state.get(FOLLOWED), link
    if lesson and arrived:
        lesson.turn(lesson.read(link))
    return lesson is not None and arrived


def drop_stale_link(shown: Lesson | None) -> None:
    """An address that no longer says what is on screen would undo the changes at a reload, and mislead if copied."""
    link = st.query_params.to_dict()
    if link and not (shown and shown.key == link.get("lesson") and shown.values == shown.read(link)):
        st.query_params.clear()
        st.session_state[FOLLOWED] = {}
