"""The form that overrides the guesses about how a file is read."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import streamlit as st

from mcf.project.dataset import Dataset
from mcf.project.source import Source
from mcf.tables import Reading, ReadOptions
from mcf.tables.exports import EXPORTS, PLAIN
from mcf.tables.text_encoding import ENCODINGS
from mcf.ui.widgets import column_options

SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", " ": "Spaces"}
ROW_OPTIONS = {
    "header_row": "Row with the names (0 for none)",
    "header_depth": "Rows in the header, with any units",
    "last_row": "Last row (0 for all)",
}
REPLICATES = {"first": "Use the first", "last": "Use the last", "mean": "Use their mean"}
LONG_OPTIONS = {
    "long_sample": "Long table: the sample column",
    "long_test": "Long table: the test column",
    "long_value": "Long table: the value column",
}
TURNED_OPTIONS = {
    "sample_columns": "Sample columns, as S1..S20 or Area*",
    "names_column": "Column that names the features",
}


def ask_reading(dataset: Dataset) -> Source | None:
    """The source with the options that were just submitted, if any were."""
    options = ask_options(f"reading {dataset.key}", dataset.source.options, dataset.reading)
    return replace(dataset.source, options=options) if options else None


def ask_options(key: str, given: ReadOptions, reading: Reading | None = None) -> ReadOptions | None:
    """The options that were just submitted, if any were. A file that was refused has no `reading`."""
    with st.form(key, border=False):
        places, changes = list(st.columns(3)) * 8, dict[str, Any]()
        if reading is None:
            sheet = places.pop(0).text_input("Sheet, or file in the zip", given.sheet or "", placeholder="Guess")
            changes["sheet"] = sheet or None
        for name, (label, labels) in _menus(reading).items():
            found, chosen = reading and getattr(reading.options, name), getattr(given, name)
            found = PLAIN if reading and name == "read_as" and not found else found
            options: dict[Any, str] = {None: "Guess" if found is None else f"Guess ({labels.get(found, found)})"}
            options |= labels
            options.setdefault(chosen, str(chosen))
            changes[name] = places.pop(0).selectbox(
                label, list(options), list(options).index(chosen), options.__getitem__
            )
        for name, label in ROW_OPTIONS.items():
            plain = reading.options if reading and reading.options.read_as not in EXPORTS else None
            guess = f"Guess ({getattr(plain, name) or 0})" if plain else "Guess"
            # With no default of its own, the field can be emptied again.
            st.session_state.setdefault(field := f"{key} {name} {getattr(given, name)}", getattr(given, name))
            changes[name] = places.pop(0).number_input(label, 0, value=None, key=field, placeholder=guess)
        for name, label in TURNED_OPTIONS.items() if reading is None or reading.options.samples_in_columns else ():
            changes[name] = places.pop(0).text_input(label, getattr(given, name) or "", placeholder="Guess") or None
        for name, label in LONG_OPTIONS.items() if _may_be_long(reading) else ():
            guess = f"Guess ({found})" if (found := reading and getattr(reading.options, name)) else "Guess"
            changes[name] = places.pop(0).text_input(label, getattr(given, name) or "", placeholder=guess) or None
        typed: dict[str, Any] = {"accept_new_options": True, "placeholder": "Type one, such as 999, and press Enter"}
        changes["gaps"] = st.multiselect("More spellings of a gap", given.gaps, given.gaps, **typed)
        changes["guess_gaps"] = st.checkbox("Read evident codes, such as -99, as gaps", given.guess_gaps)
        names = dict.fromkeys([*(reading.table if reading else ()), *given.text_columns])
        columns = column_options(list(names), given.text_columns)
        changes["text_columns"] = st.multiselect(
            "Keep as text, exactly as written", default=given.text_columns, **columns
        )
        submitted = st.form_submit_button("Read again")
    return replace(given, **changes) if submitted else None


def _may_be_long(reading: Reading | None) -> bool:
    """A long table has few columns, and its first ones repeat."""
    if reading is None or reading.options.long_test:
        return True
    head = reading.table.iloc[:2000]
    is_said = any(finding.code in ("maybe-long", "long-log") for finding in reading.findings)
    return is_said or (head.shape[1] <= 20 and not head.iloc[:, 0].is_unique)


def _menus(reading: Reading | None) -> dict[str, tuple[str, Mapping[Any, str]]]:
    sheets = {name: name for name in reading.sheets} if reading else {}
    menus: dict[str, tuple[str, Mapping[Any, str]]] = {
        "read_as": ("Read as", {PLAIN: "a plain table", **{key: export.name for key, export in EXPORTS.items()}}),
        "sheet": ("Sheet, or file in the zip", sheets),
        "samples_sheet": ("Sheet about the samples, to join", {"": "None", **sheets} if len(sheets) > 1 else {}),
        "names_sheet": ("Sheet with display names", {"": "None", **sheets} if len(sheets) > 1 else {}),
        "samples_in_columns": ("Each patient is", {False: "A row", True: "A column"}),
        "replicates": (
            "Of a sample's results for one test",
            REPLICATES if reading and reading.options.long_test else {},
        ),
        "separator": ("Separator", SEPARATORS),
        "decimal": ("Decimal mark", {".": "Point: 1,234.5", ",": "Comma: 1.234,5"}),
        "encoding": ("Encoding", ENCODINGS),
        "day_first": ("01/02/2024 is", {True: "1 February", False: "2 January"}),
    }
    return {name: menu for name, menu in menus.items() if menu[1]}
