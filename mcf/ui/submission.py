"""The one button that makes everything a journal asks for."""

from collections.abc import Callable

import streamlit as st

from mcf.report.submission import Progress
from mcf.settings.commands import Printing
from mcf.ui.text import refusals
from mcf.ui.widgets import choice, download

WIDTHS = {180: "180 mm, two columns", 85: "85 mm, one column"}
RESOLUTIONS = {300: "300 dpi", 600: "600 dpi"}
HOLDS = "One ZIP with a Word document, figures for print and the tables. It holds no patient's row."


def offer_submission(name: str, make: Callable[[Printing, Progress], bytes]) -> None:
    """The ZIP is offered only until the page is next drawn, so it is never that of an earlier result."""
    slot = st.empty()
    pressed = slot.button("Make the submission", f"submit {name}", type="primary", icon=":material/inventory_2:")
    st.caption(HOLDS)
    with st.expander("Size of the figures", type="compact"), st.container(horizontal=True):
        width, dpi = choice("Width", "figure width", WIDTHS), choice("Resolution", "figure dpi", RESOLUTIONS)
    if pressed:
        with refusals():
            content = make(Printing(figure_width=width, dpi=dpi), slot.progress(0.0, "Starting…").progress)
            with slot:
                download("Download the submission (ZIP)", f"{name}-submission.zip", lambda: content, type="primary")
