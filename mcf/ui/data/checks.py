"""What the checks found, each with its fix, and a description of the patients."""

from collections.abc import Sequence

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from mcf.cohort.cohort import LEFT_OUT_CODES, Cohort
from mcf.cohort.description import BASELINE_ROWS, baseline_table, full_baseline, missingness, patient_flow
from mcf.cohort.leaks import QUERIED_CODES
from mcf.errors import InputError
from mcf.figures.cohort import class_balance, gaps_by_class
from mcf.findings import Finding
from mcf.ui.charts import chart, chart_row
from mcf.ui.dataset import Dataset
from mcf.ui.memo import once
from mcf.ui.tables import show_grid
from mcf.ui.text import say
from mcf.ui.widgets import fold_out
from mcf.ui.workspace import Workspace

# Past this many of a kind, findings go into a table.
MOST_OF_A_KIND = 4
MOST_WITH_BUTTONS = 20
NEED_A_LOOK = QUERIED_CODES | {
    "few-events",
    "ambiguous-number",
    "ambiguous-date",
    "possible-dates",
    "mixed-decimals",
    "possible-gap-code",
    "typos",
    "short-rows",
    "unequal-watching",
    "events-at-cutoff",
}


def show_findings(workspace: Workspace) -> None:
    try:
        findings = workspace.provenance.findings
    except InputError:
        findings = workspace.dataset.reading.findings if workspace.dataset else ()
        if not findings:
            return
    st.subheader("Is anything suspicious?", anchor=False)
    by_code: dict[str, list[Finding]] = {}
    for finding in sorted(findings, key=lambda own: (own.code not in NEED_A_LOOK, own.code not in LEFT_OUT_CODES)):
        by_code.setdefault(finding.code, []).append(finding)
    if not by_code:
        say("No. The checks found no IDs, duplicates or columns that give the outcome away.")
    for code, alike in by_code.items():
        _show_kind(workspace, code, alike)
    if workspace.question and (kept := workspace.question.keep):
        with st.container(horizontal=True, vertical_alignment="center"):
            say(f"Used at your request, despite the checks: {', '.join(kept)}.", "warning")
            st.button("Leave them out again", on_click=workspace.revise, kwargs={"keep": ()})


def _show_kind(workspace: Workspace, code: str, alike: Sequence[Finding]) -> None:
    shown = alike if len(alike) <= MOST_OF_A_KIND else alike[: MOST_OF_A_KIND - 1 if code in NEED_A_LOOK else 1]
    for number, finding in enumerate(shown):
        _show(workspace, finding, f"{code} {number}")
    if rest := alike[len(shown) :]:
        with fold_out(f"{len(rest):,} more like this", f"more {code}", type="compact") as box:
            if box.open and len(rest) <= MOST_WITH_BUTTONS:
                for number, finding in enumerate(rest, len(shown)):
                    _show(workspace, finding, f"{code} {number}")
            elif box.open:
                show_grid(pd.DataFrame({"Finding": [own.message for own in rest]}), f"findings-{code}")
    if code in QUERIED_CODES and len(alike) > 1 and workspace.question:
        drop = (*workspace.question.drop, *(finding.column for finding in alike))
        st.button(f"Leave out all {len(alike)}", f"fix all {code}", on_click=workspace.revise, kwargs={"drop": drop})


def _show(workspace: Workspace, finding: Finding, key: str) -> None:
    left, right = st.columns([5, 1], vertical_alignment="center")
    with left:
        say(finding.message, "warning" if finding.code in NEED_A_LOOK else "info")
    question, column = workspace.question, finding.column
    if question is None or column is None:
        return
    if finding.code in QUERIED_CODES or finding.code == "many-levels":
        label, change = "Leave it out", {"drop": (*question.drop, column)}
    elif finding.code in LEFT_OUT_CODES - {"constant"}:
        label, change = "Use it anyway", {"keep": (*question.keep, column)}
    else:
        return
    right.button(label, key=f"fix {key} {hash(column)}", on_click=workspace.revise, kwargs=change, width="stretch")


def _gaps(cohort: Cohort, dataset: Dataset) -> tuple[go.Figure, pd.DataFrame]:
    gaps = missingness(cohort, dataset.reading.table)
    return gaps_by_class(gaps, cohort), gaps


def show_overview(workspace: Workspace, dataset: Dataset) -> None:
    try:
        cohort = workspace.cohort
    except InputError:
        return
    st.subheader("Who is in the table?", anchor=False)
    left, right = chart_row("overview", 2)
    with left, st.container(gap=None):
        say("Class balance", "caption")
        chart(once(class_balance, cohort), lambda: patient_flow(cohort), "class-balance")
    with right, st.container(gap=None):
        say("Columns with the most gaps", "caption")
        figure, gaps = once(_gaps, cohort, dataset)
        if len(gaps):
            chart(figure, gaps, "gaps")
        else:
            say("The columns in use have no gaps.")
    say("Baseline table", "caption")
    some = f" These are the first {BASELINE_ROWS} by name; the download has all." * (cohort.X.shape[1] > BASELINE_ROWS)
    say(f"Median (quartiles) of each number, and count (share) of each level.{some}", "quiet")
    shown = once(baseline_table, cohort)
    # A grid keeps its column widths for as long as its key.
    show_grid(shown, "baseline", lambda: full_baseline(cohort), height=300, key=f"baseline {hash(dataset.key)}")
