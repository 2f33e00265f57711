"""The findings that need a decision or are about the file, and a description of the patients."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from mcf.cohort import edits
from mcf.cohort.cohort import Cohort
from mcf.cohort.question import Question
from mcf.cohort.sites import SITE_EFFECT
from mcf.errors import InputError
from mcf.findings import Finding
from mcf.project.dataset import Dataset
from mcf.tables.wording import listed, quoted
from mcf.ui.data import events
from mcf.ui.data.first_look import show_first_look
from mcf.ui.data.listing import NEED_A_LOOK, queried_columns, short_list
from mcf.ui.data.opening import another_table_key
from mcf.ui.memo import once
from mcf.ui.sections import show_section
from mcf.ui.table_one import show_table_one
from mcf.ui.text import say
from mcf.ui.widgets import fold_out
from mcf.ui.workspace import Workspace
from mcf.views.cohort import overview
from mcf.views.sections import Section, Tone

MOST_IN_VIEW = 5


def show_findings(workspace: Workspace, dataset: Dataset) -> None:
    findings, requests = once(short_list, workspace.project.survey), _requests(workspace.project.draft)
    if not findings and not requests:
        return
    st.subheader("What needs a look?", anchor=False)
    with st.container(gap="xsmall"):
        _show_findings(workspace, findings)
        for text, undo in requests:
            with st.container(horizontal=True, vertical_alignment="center"):
                say(text, "quiet")
                st.button("Undo", f"undo {next(iter(undo))}", on_click=workspace.project.revise, kwargs=undo)
        repeats = any(finding.code == "repeated-patients" for finding in findings)
        is_log = any(finding.code == "long-log" for finding in dataset.reading.findings)
        if (is_log or (repeats and dataset.has_times)) and not dataset.source.events and len(dataset.source.joins) < 2:
            about = "Summarises each patient's time-stamped rows in one row."
            st.button("Build it as a log", help=about, on_click=_build_as_log, args=(workspace,))


def _requests(question: Question) -> list[tuple[str, dict[str, Any]]]:
    """Where the user has overruled a check, each with the change that undoes it."""
    requests: list[tuple[str, dict[str, Any]]] = []
    if question.known:
        requests.append((f"Known at prediction time, by your word: {listed(question.known, 10)}.", {"known": ()}))
    if question.keep:
        requests.append((f"Used at your request, despite the checks: {listed(question.keep, 10)}.", {"keep": ()}))
    if question.split_by:
        requests.append((f"Split by {quoted(question.split_by)}, at your request.", {"split_by": None}))
    if question.group == "":
        requests.append(("Each row counts as another patient, at your request.", {"group": None}))
    return requests


def _build_as_log(workspace: Workspace) -> None:
    events.start_from_open_table(workspace)
    assert workspace.project.dataset is not None
    st.session_state[another_table_key(workspace.project.dataset)] = True


def _show_findings(workspace: Workspace, findings: Sequence[Finding]) -> None:
    numbered = list(enumerate(findings))
    urgent = [entry for entry in numbered if entry[1].code in NEED_A_LOOK]
    notes = numbered[len(urgent) :]
    for name, group in {"warnings": urgent, "notes": notes}.items():
        for number, finding in group[:MOST_IN_VIEW]:
            _show(workspace, finding, number)
        if rest := group[MOST_IN_VIEW:]:
            with fold_out(f"More {name} ({len(rest):,})", f"more {name}", type="compact") as box:
                for number, finding in rest if box.open else ():
                    _show(workspace, finding, number)
    if len(queried := queried_columns(findings)) > 1:
        label = f"Leave out all {len(queried)} queried columns"
        st.button(label, "leave out queried", on_click=workspace.project.edit, args=(edits.leaving_out, queried))


def _show(workspace: Workspace, finding: Finding, number: int) -> None:
    kind: Tone = "caution" if finding.code in NEED_A_LOOK else "quiet"
    if not (queried := queried_columns([finding])) and finding.code != SITE_EFFECT:
        say(finding.message, kind)
        return
    text, buttons = st.columns([2, 1], vertical_alignment="center")
    with text:
        say(finding.message, kind)
    with buttons, st.container(horizontal=True, horizontal_alignment="right", gap="xsmall"):
        if finding.code == SITE_EFFECT:
            split = {"split_by": finding.column}
            st.button("Split by site", f"split by {finding.column}", on_click=workspace.project.revise, kwargs=split)
            return
        for label, edit in {"Leave it out": edits.leaving_out, "Known at prediction time": edits.knowing}.items():
            st.button(label, f"{label} {number} {hash(finding)}", on_click=workspace.project.edit, args=(edit, queried))


def _overview(cohort: Cohort, dataset: Dataset) -> Section:
    return overview(cohort, dataset.reading.table)


def show_overview(workspace: Workspace, dataset: Dataset) -> None:
    try:
        cohort = workspace.project.cohort
    except InputError:
        return
    show_section(once(_overview, cohort, dataset))
    show_table_one(workspace.project, cohort)
    show_first_look(workspace.project, cohort, dataset)
