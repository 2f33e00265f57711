"""The size of figures in print. It is one choice, wherever it is asked."""

from functools import partial

import streamlit as st

from mcf.settings.commands import Printing
from mcf.ui.session import current_workspace
from mcf.ui.widgets import bound

CHOICES = {
    "figure width": ("Width in print", {180: "180 mm, two columns", 85: "85 mm, one column"}),
    "figure dpi": ("Resolution", {300: "300 dpi", 600: "600 dpi"}),
}


def ask_print_size(place: str) -> Printing:
    """`place` is unique on the page."""
    controls, chosen = current_workspace().project.controls, []
    with st.container(horizontal=True):
        for name, (label, options) in CHOICES.items():
            value = controls[name] if controls.get(name) in options else next(iter(options))
            save = partial(controls.__setitem__, name)
            chosen.append(
                bound(st.segmented_control, label, f"{name} {place}", value, save, options=options, required=True)
            )
    width, dpi = chosen
    return Printing(figure_width=width, dpi=dpi)
