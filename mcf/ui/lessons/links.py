"""A lesson's link holds its name, its dials and its seed, and nothing else."""

from urllib.parse import urlencode, urljoin

import streamlit as st

from mcf.ui.guards import base_path
from mcf.ui.lessons.lesson import Lesson

FOLLOWED = "followed link"


def link_to(lesson: Lesson) -> str:
    # The browser's address gives only the origin: just after a change of screen, its path is the old screen's.
    return urljoin(st.context.url or "", f"{base_path()}/learn?{urlencode({'lesson': lesson.key, **lesson.values})}")


def link_is_new() -> bool:
    """True once for each address, so that a link sets the dials on arrival and then lets go of them."""
    link, before = st.query_params.to_dict(), st.session_state.get(FOLLOWED)
    st.session_state[FOLLOWED] = link
    return link != before


def drop_link() -> None:
    """An address that no longer says what is on screen would undo the changes at a reload, and mislead if copied."""
    st.query_params.clear()
    st.session_state[FOLLOWED] = {}
