"""The form that overrides the guesses about how a file is read."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import streamlit as st

from mcf.project.dataset import Dataset
from mcf.project.source import Source
from mcf.ui.widgets import column_options

SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", " ": "Spaces"}
ROW_OPTIONS = {
    "header_row": "Row with the names (0 for none)",
    "header_depth": "Rows in the header, with any units",
    "last_row": "Last row (0 for all)",
}
ENCODINGS = {"utf-8": "UTF-8", "utf-16": "UTF-16", "gb18030": "GBK (Chinese)", "cp1252": "Windows-1252"}


def ask_reading(dataset: Dataset) -> Source | None:
    """The source with the options that were just submitted, if any were."""
    reading, given = dataset.reading, dataset.source.options
    sheets = {name: name for name in reading.sheets}
    menus: dict[str, tuple[str, Mapping[Any, str]]] = {
        "sheet": ("Sheet, or file in the zip", sheets),
        "names_sheet": ("Sheet with display names", {"": "None", **sheets} if len(sheets) > 1 else {}),
        "samples_in_columns": ("Each patient is", {False: "A row", True: "A column"}),
        "separator": ("Separator", SEPARATORS),
        "decimal": ("Decimal mark", {".": "Point: 1,234.5", ",": "Comma: 1.234,5"}),
        "encoding": ("Encoding", ENCODINGS),
        "day_first": ("01/02/2024 is", {True: "1 February", False: "2 January"}),
    }
    with st.form("reading", border=False):
        places, changes = list(st.columns(3)) * 4, dict[str, Any]()
        for name, (label, labels) in ((name, menu) for name, menu in menus.items() if menu[1]):
            found = getattr(reading.options, name)
            guess = "Guess" if found is None else f"Guess ({labels.get(found, found)})"
            options: dict[Any, str] = {None: guess, **labels}
            index = list(options).index(getattr(given, name))
            changes[name] = places.pop(0).selectbox(label, list(options), index, options.__getitem__)
        for name, label in ROW_OPTIONS.items():
            guess = f"Guess ({getattr(reading.options, name) or 0})"
            changes[name] = places.pop(0).number_input(label, 0, value=getattr(given, name), placeholder=guess)
        gaps = places.pop(0).text_input("More spellings of a gap", " ".join(given.gaps), placeholder="Such as 999 -1")
        changes["gaps"] = tuple(gaps.split())
        columns = column_options(dataset.column_names, given.text_columns)
        default = [name for name in given.text_columns if name in columns["options"]]
        changes["text_columns"] = tuple(st.multiselect("Keep as text, exactly as written", default=default, **columns))
        submitted = st.form_submit_button("Read again")
    return replace(dataset.source, options=replace(given, **changes)) if submitted else None
