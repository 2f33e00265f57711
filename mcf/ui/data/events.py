"""Building a patient table from time-stamped records."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from mcf.cohort.question import Question, suggest_outcome, with_suggested_positive
from mcf.errors import InputError
from mcf.project.dataset import Dataset
from mcf.project.source import BUILT_TABLE, Events, Log, Source
from mcf.tables import EventLog, EventSettings, Reading, ReadOptions, build_patient_table, read_bytes, simulated_log
from mcf.tables.companions import OpenFile, read_together, value_options
from mcf.tables.events.example import EXAMPLE_SETTINGS
from mcf.tables.events.log import log_name, suggest_log_columns, written_columns
from mcf.ui.tables import show_grid
from mcf.ui.text import say
from mcf.ui.widgets import column_options, remembered, upload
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
    _gather_files(workspace)
    logs, patients = (
        (workspace.project.drafts or {}).get("logs") or {},
        (workspace.project.drafts or {}).get("patients"),
    )
    if not logs:
        return
    roles = {name: _ask_log(number, file.reading) for number, (name, file) in enumerate(logs.items())}
    first = next(iter(logs))
    settings = _ask_settings((patients or logs[first]).reading.table, roles[first]["patient"])
    if st.button("Build the patient table", type="primary"):
        if not settings["outcome"] or not all(own["patient"] and own["time"] for own in roles.values()):
            raise InputError("Choose the outcome, and each log's patient and time columns.")
        built = _build(logs, roles, patients, EventSettings(**settings))
        form = {key: value for key, value in workspace.project.controls.items() if key.startswith("events ")}
        events = Events(tuple(Log(f"example:{name}", **roles[name]) for name in logs), EventSettings(**settings))
        workspace.load(Dataset(Source(BUILT_TABLE, events=events), {}, built))
        workspace.project.controls.update(form)
        workspace.project.question = with_suggested_positive(Question(settings["outcome"]), built.table)
        st.rerun()


def start_from_open_table(workspace: Workspace) -> None:
    """Put the open table into the builder as a table of visits, and unfold it. For a button's `on_click`."""
    dataset, question = workspace.project.dataset, workspace.project.question
    assert dataset is not None
    source, reading = dataset.source, dataset.reading
    content = None if source.joins else dataset.files.get(source.table)
    read = partial(read_bytes, content, source.table) if content else None
    _clear(workspace)
    _hold(workspace, "logs", {reading.name: OpenFile(reading, source.options, read)})
    guesses = {"summary": "last", "outcome": question and question.outcome, "0 patient": question and question.group}
    workspace.project.controls |= {f"events {name}": value for name, value in guesses.items() if value}
    if not suggest_log_columns(reading.table).value:
        workspace.project.controls["events 0 code"] = ""
    st.session_state["events"] = True


def _build(
    logs: Mapping[str, OpenFile], roles: Mapping[str, Any], patients: OpenFile | None, settings: EventSettings
) -> Reading:
    files = [*logs.values(), *filter(None, [patients])]
    readings = read_together(files, [written_columns(roles[name]) for name in logs])
    people = readings[-1].table if patients else None
    chosen = [
        EventLog(log.table, **roles[name], name=log_name(name)) for name, log in zip(logs, readings, strict=False)
    ]
    built = build_patient_table(chosen, people, replace(settings, guess_gaps=files[0].options.guess_gaps))
    return replace(built, findings=(*(found for reading in readings for found in reading.findings), *built.findings))


def _opened(workspace: Workspace, name: str, content: bytes) -> OpenFile:
    """Under the first log's options."""
    first = next(iter(((workspace.project.drafts or {}).get("logs") or {}).values()), None)
    return OpenFile.of(partial(read_bytes, content, name), value_options(first.options) if first else ReadOptions())


def _gather_files(workspace: Workspace) -> None:
    left, right = st.columns(2)
    with left:
        if file := upload("Add a log, or a table of visits", "log"):
            _hold(
                workspace,
                "logs",
                ((workspace.project.drafts or {}).get("logs") or {}) | {file[0]: _opened(workspace, *file)},
            )
    with right:
        if file := upload("Patients, with outcome and cut-off (if not in the log)", "patients"):
            _hold(workspace, "patients", _opened(workspace, *file))
    with st.container(horizontal=True):
        st.button("Try a simulated log", on_click=_use_example, args=(workspace,))
        if (workspace.project.drafts or {}).get("logs") or (workspace.project.drafts or {}).get("patients"):
            st.button("Remove these files", on_click=_clear, args=(workspace,))
    if patients := (workspace.project.drafts or {}).get("patients"):
        _describe(patients.reading)


def _clear(workspace: Workspace) -> None:
    _hold(workspace, "logs", None)
    _hold(workspace, "patients", None)
    workspace.project.controls = {
        key: value for key, value in workspace.project.controls.items() if not key.startswith("events ")
    }


def _use_example(workspace: Workspace) -> None:
    log, patients = simulated_log()
    _clear(workspace)
    events = Reading(log.table, "Simulated log", "A made-up lupus clinic's events.")
    _hold(workspace, "logs", {events.name: OpenFile(events)})
    _hold(workspace, "patients", OpenFile(Reading(patients, "Simulated patients", "Their outcomes and dates.")))
    workspace.project.controls |= {f"events 0 {role}": getattr(log, role) or "" for role in LOG_ROLES}
    workspace.project.controls |= {f"events {name}": value for name, value in asdict(EXAMPLE_SETTINGS).items() if value}


def _describe(reading: Reading) -> None:
    say(f"{reading.name}: {reading.description}")
    show_grid(reading.table.iloc[:3, :30])


def _ask_log(number: int, reading: Reading) -> dict[str, Any]:
    _describe(reading)
    guesses, places = {"unit": None, **asdict(suggest_log_columns(reading.table))}, st.columns(len(LOG_ROLES))
    return {
        role: _column(place, label, f"{number} {role}", reading.table, guesses[role], blank or "Choose")
        for place, (role, (label, blank)) in zip(places, LOG_ROLES.items(), strict=True)
    }


def _column(place: Any, label: str, key: str, table: pd.DataFrame, guess: Any, blank: str, **more: Any) -> Any:
    options = column_options(["", *table.columns], [guess]) | {"format_func": lambda name: name or blank}
    return remembered(place.selectbox, label, f"events {key}", guess or "", **options, **more) or None


def _span(place: Any, label: str, key: str, blank: str, **more: Any) -> float | None:
    def field(label: str, value: float | None, **rest: Any) -> Any:
        # With no default of its own, the field can be emptied again.
        st.session_state.setdefault(rest["key"], value and float(value))
        return place.number_input(label, 0.0, value=None, step=1.0, format="%g", placeholder=blank, **rest)

    return remembered(field, label, f"events {key}", None, **more)


def _ask_settings(table: pd.DataFrame, patient: str | None) -> Mapping[str, Any]:
    st.markdown("**Outcome and cut-off.** Lengths of time are in days if the times are dates, else in their own unit.")
    top, middle, bottom = st.columns(4), st.columns(4), st.columns(2)
    for_all = "The cut-off of patients with no time in the cut-off column, such as those without the outcome."
    leaves = "Patients who were gone before their cut-off are left out."
    carried = column_options(list(table.columns))
    return {
        "patient": _column(top[0], "Patient ID", "patient", table, patient if patient in table else None, "Choose"),
        "outcome": _column(top[1], "Outcome to predict", "outcome", table, suggest_outcome(table), "Choose"),
        "cutoff": _column(top[2], "Cut-off column", "cutoff", table, None, "None", help="Such as the diagnosis date."),
        "after_entry": _span(top[3], "Or a fixed time after entry", "after_entry", "None", help=for_all),
        "entry": _column(middle[0], "Entry", "entry", table, None, "Time 0, or first event"),
        "end": _column(middle[1], "End of observation", "end", table, None, "Not known", help=leaves),
        "look_back": _span(middle[2], "Look back this far", "look_back", "No limit"),
        "gap": _span(middle[3], "Gap before the cut-off", "gap", "0", help="Keeps out the diagnosis's work-up.") or 0,
        "summary": remembered(bottom[0].selectbox, "For each code", "events summary", "presence", options=SUMMARIES),
        "carry": tuple(remembered(bottom[1].multiselect, "Patient columns to keep", "events carry", [], **carried)),
    }


def _hold(workspace: Workspace, name: str, thing: object) -> None:
    workspace.project.hold("drafts", (workspace.project.drafts or {}) | {name: thing})
