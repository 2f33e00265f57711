"""The control for logs and curves, which the Data and Selectors screens share."""

from dataclasses import replace

import streamlit as st

from mcf.project.project import Project
from mcf.ui.widgets import bound

USES = {"In the panel only": None, "In every study": True, "Nowhere": False}
ABOUT = (
    "A skewed number is logged, and one whose risk clearly bends, such as a U shape, gets a curve. "
    "Each fold learns both from its own training patients. The papers use neither."
)


def ask_shapes(project: Project) -> None:
    def save(use: str) -> None:
        project.preparation = replace(project.preparation, shapes=USES[use])

    use = next(use for use, shapes in USES.items() if shapes is project.preparation.shapes)
    bound(st.selectbox, "Logs and curves", "shapes", use, save, options=list(USES), help=ABOUT, width=320)
