"""The form for one patient. Its values stay in the tab, so they reach neither a saved project nor a later visit."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from mcf.models.panel import PanelModel
from mcf.tables.column import Column
from mcf.ui.sections import show_blocks
from mcf.ui.text import say
from mcf.ui.widgets import grid, users_label
from mcf.views.panel.model import patient_section

TURN = "patient turn"


def score_one(model: PanelModel) -> None:
    turn, values = st.session_state.get(TURN, 0), {}
    if model.normalisation and model.normalisation.by:
        say(f"Enter the values as recorded. {model.normalised_text}", "quiet")
    elif model.normalisation:
        say(f"Enter normalised values, or score a file of recorded ones. {model.normalised_text}", "caution")
        model = replace(model, normalisation=None)
    for place, column in zip(grid(len(model.needs)), model.needs, strict=False):
        with place.container(gap=None):
            values[column.name] = _ask_value(column, f"patient {turn} {model.training.digest} {column.name}")
    if all(value is None for value in values.values()):
        say("Enter the patient's values to see their risk, and what drives it.", "quiet")
        return
    st.button("Clear the form", icon=":material/backspace:", on_click=st.session_state.update, args=({TURN: turn + 1},))
    show_blocks(patient_section(model, model.read(pd.DataFrame([values]))).blocks)


def _ask_value(column: Column, key: str) -> object:
    field = users_label(column.shown_with_unit)
    if column.levels:
        return st.selectbox(options=column.levels, index=None, placeholder="Blank", key=key, **field)
    hint = "As recorded" if column.low is None else f"{column.low:,.10g} to {column.high:,.10g}"
    # Text, to be read as a file's cell is. A browser's number field drops the comma of 0,9 and makes it 9.
    return st.text_input(placeholder=hint, key=key, autocomplete="off", **field).strip() or None
