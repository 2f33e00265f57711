"""Building a patient table from time-stamped records."""

from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any

import pandas as pd
import streamlit as st

from mcf.cohort.question import Question, suggest_outcome, with_suggested_positive
from mcf.project.reading import SIMULATED_LOG, SIMULATED_PATIENTS
from mcf.project.source import Log
from mcf.tables import Reading, suggest_log_columns
from mcf.tables.columns import as_quantities
from mcf.tables.events.example import EXAMPLE_SETTINGS
from mcf.tables.events.table import FOLLOW_UP
from mcf.ui.data.drafts import LogDraft, hold, waiting
from mcf.ui.reading_form import ask_options
from mcf.ui.tables import show_grid
from mcf.ui.text import say
from mcf.ui.widgets import bound, column_options, fold_out, upload
from mcf.ui.workspace import Workspace

SUMMARIES = {"presence": "Whether it happened", "count": "How many times", "last": "Its last value"}
LOG_ROLES = {
    "patient": ("Patient", None),
    "time": ("Time", None),
    "code": ("Code", "None: a column for each test"),
    "value": ("Value", "None"),
    "unit": ("Unit", "Found by its values"),
}


def build_from_events(workspace: Workspace) -> None:
    st.markdown(
        "Turn logs of diagnoses, drugs or tests, or a table with a row for each visit, into a row for each patient. "
        "Nothing recorded after a patient's cut-off gets in."
    )
    draft = _gather_files(workspace)
    people = _show_file(workspace, draft, draft.patients) if draft.patients else None
    logs = tuple(
        _ask_log(draft, name, reading) for name in draft.logs if (reading := _show_file(workspace, draft, name))
    )
    refused = any(isinstance(reading, str) for reading in draft.readings.values())
    if draft.files:
        _offer_reading(workspace, draft, refused)
    if refused or not logs:
        return
    first = people or draft.readings[logs[0].file]
    assert isinstance(first, Reading)
    summary = "last" if any(_has_numbers(draft, log) for log in logs) else "presence"
    settings = _ask_settings(draft.settings, first.table, logs[0].patient, summary)
    if st.button("Build the patient table", type="primary"):
        with st.spinner("Building the table…"):
            built = draft.build(logs, settings)
        if workspace.project.dataset is None or workspace.project.dataset.origin != built.origin:
            workspace.load(built)
            table = built.reading.table
            time = next((name for name in FOLLOW_UP.values() if settings["follow_up"] and name in table), None)
            workspace.project.question = with_suggested_positive(Question(settings["outcome"], time=time), table)
        st.rerun()


def start_from_open_table(workspace: Workspace) -> None:
    """Put the open table into the builder as a table of visits, and a file that was joined to it as its patients."""
    dataset, question = workspace.project.dataset, workspace.project.draft
    assert dataset is not None
    source, visits = dataset.source, not suggest_log_columns(dataset.reading.table).value
    roles = {"patient": question.group or None, "code": "" if visits else None}
    patients = next((join.file for join in source.joins), None)
    settings = {"summary": "last", "outcome": question.outcome}
    hold(workspace, logs=LogDraft(dataset.files, {source.table: roles}, patients, source.options, settings))
    st.session_state["events"] = True


def _gather_files(workspace: Workspace) -> LogDraft:
    draft = waiting(workspace).logs or LogDraft.of(workspace.project.dataset)
    left, right = st.columns(2)
    with left:
        if file := upload("Add a log, or a table of visits", "log"):
            draft = draft.with_file(*file, is_log=True)
    with right:
        if file := upload("Patients, with outcome and cut-off (if not in the log)", "patients"):
            draft = draft.with_file(*file, is_log=False)
    if st.button("Try a simulated log"):
        draft = LogDraft(logs={SIMULATED_LOG: {}}, patients=SIMULATED_PATIENTS, settings=asdict(EXAMPLE_SETTINGS))
    if draft is not waiting(workspace).logs:
        hold(workspace, logs=draft)
    return draft


def _show_file(workspace: Workspace, draft: LogDraft, name: str) -> Reading | None:
    reading = draft.readings[name]
    with st.container(horizontal=True, vertical_alignment="center"):
        if isinstance(reading, str):
            say(reading, "error")
        else:
            say(f"{reading.name}: {reading.description}")
        st.button("Remove", f"remove log {name}", on_click=lambda: hold(workspace, logs=draft.without(name)))
    if isinstance(reading, str):
        return None
    show_grid(reading.table.iloc[:3, :30], key=f"log {name}")
    return reading


def _offer_reading(workspace: Workspace, draft: LogDraft, refused: bool) -> None:
    with fold_out("Misread? Change how the logs are read", f"log options {refused}", type="compact", expanded=refused):
        if options := ask_options("log reading", draft.options):
            hold(workspace, logs=replace(draft, options=options, readings={}))
            st.rerun()


def _ask_log(draft: LogDraft, name: str, reading: Reading) -> Log:
    guesses, places = asdict(suggest_log_columns(reading.table)), st.columns(len(LOG_ROLES))
    form = _Form(f"log {name}", draft.logs[name], reading.table)
    roles = {
        role: form.column(place, label, role, guesses.get(role), blank or "Choose") or ""
        for place, (role, (label, blank)) in zip(places, LOG_ROLES.items(), strict=True)
    }
    return Log(name, **roles | {"unit": roles["unit"] or None})


def _has_numbers(draft: LogDraft, log: Log) -> bool:
    reading = draft.readings[log.file]
    assert isinstance(reading, Reading)
    return bool(log.value and as_quantities(reading.table[log.value].dropna().head(2000)).value.notna().mean() > 0.5)


class _Form:
    """Controls whose values are kept in `said`, and so go with the files that they are about."""

    def __init__(self, key: str, said: dict[str, Any], table: pd.DataFrame) -> None:
        self.key, self.said, self.names = key, said, list(table.columns)

    def ask(self, widget: Callable[..., Any], label: str, name: str, value: Any, **more: Any) -> Any:
        return bound(widget, label, f"{self.key} {name}", value, lambda new: self.said.update({name: new}), **more)

    def column(self, place: Any, label: str, name: str, guess: Any = None, blank: str = "None", **more: Any) -> Any:
        names = ["", *self.names]
        chosen = next(column for column in (self.said.get(name), guess, "") if column in names)
        options = column_options(self.names, [chosen], blank)
        return self.ask(place.selectbox, label, name, chosen, **options, **more) or None

    def span(self, place: Any, label: str, name: str, blank: str, **more: Any) -> float | None:
        more |= {"min_value": 0.0, "step": 1.0, "format": "%g", "placeholder": blank, "optional": True}
        return self.ask(place.number_input, label, name, self.said.get(name) and float(self.said[name]), **more)


def _ask_settings(said: dict[str, Any], table: pd.DataFrame, patient: str | None, summary: str) -> dict[str, Any]:
    st.markdown("**Outcome and cut-off.** Lengths of time are in days if the times are dates, else in their own unit.")
    form, top, middle, bottom = _Form("events", said, table), st.columns(4), st.columns(4), st.columns(2)
    for_all = "The cut-off of patients with no time in the cut-off column, such as those without the outcome."
    leaves = "Patients who were gone before their cut-off are left out."
    carry, summary = [name for name in said.get("carry", ()) if name in table], said.get("summary", summary)
    carried = column_options(form.names, carry)
    asked = {
        "patient": form.column(top[0], "Patient ID", "patient", patient, "Choose") or "",
        "outcome": form.column(top[1], "Outcome to predict", "outcome", suggest_outcome(table), "Choose"),
        "cutoff": form.column(top[2], "Cut-off column", "cutoff", help="Such as the diagnosis date."),
        "after_entry": form.span(top[3], "Or a fixed time after entry", "after_entry", "None", help=for_all),
        "entry": form.column(middle[0], "Entry", "entry", blank="Time 0, or first event"),
        "end": form.column(middle[1], "End of observation", "end", blank="Not known", help=leaves),
        "look_back": form.span(middle[2], "Look back this far", "look_back", "No limit"),
        "gap": form.span(middle[3], "Gap before the cut-off", "gap", "0", help="Keeps out the diagnosis's work-up.")
        or 0,
        "summary": form.ask(bottom[0].selectbox, "For each code", "summary", summary, options=SUMMARIES),
        "carry": tuple(form.ask(bottom[1].multiselect, "Patient columns to keep", "carry", carry, **carried)),
    }
    label = "Predict the time from the cut-off to the end of observation, which is the event or the last visit"
    timed = asked["end"] and form.ask(st.toggle, label, "follow_up", said.get("follow_up", False))
    return asked | {"follow_up": bool(timed)}
