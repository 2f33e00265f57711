"""Further checks on a finished panel: subgroups, sites and shuffled outcomes."""

import math
from contextlib import suppress
from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from mcf.cohort.cohort import Cohort
from mcf.errors import InputError
from mcf.execution.runner import Plan
from mcf.figures.panel import auc_by_group, shuffled_aucs
from mcf.project.dataset import Dataset
from mcf.project.runs import Job
from mcf.report.panel import SITE_NOTE, SUBGROUP_NOTE
from mcf.report.panel_content import readable, subgroup_text
from mcf.studies.panel.shuffles import plan_shuffles
from mcf.studies.panel.study import PanelStudy
from mcf.studies.panel.subgroups import by_subgroup, find_sites, find_subgroups, plan_sites
from mcf.ui.charts import chart
from mcf.ui.memo import once
from mcf.ui.runs import run_controls
from mcf.ui.tables import show_table
from mcf.ui.text import refusals, say
from mcf.ui.widgets import column_options, remembered
from mcf.ui.workspace import Workspace

SHUFFLES = (20, 50, 100, 200, 1000)


def with_finished_checks(workspace: Workspace, job: Job, study: PanelStudy) -> PanelStudy:
    """The study with each check that has been run on this very panel, so that the report has them all."""
    site, sites = _finished(workspace, "sites", job)
    shuffles, test = _finished(workspace, "shuffles", job)
    subgroup, subgroups = None, None
    if workspace.project.is_current(job):
        with suppress(InputError):
            subgroup, subgroups = _subgroups(workspace, job)
    settings = replace(study.settings, subgroup=subgroup, site=site, shuffles=shuffles or 0)
    return replace(study, settings=settings, subgroups=subgroups, sites=sites, shuffle_test=test)


def _finished(workspace: Workspace, check: str, panel: Job) -> tuple[Any, Any]:
    """What was asked of the latest such check, and its result."""
    jobs = [job for job in workspace.project.jobs(check) if job.finished and job.settings[0] == panel.key]
    return (jobs[0].settings[1], jobs[0].result) if jobs else (None, None)


def _subgroups(workspace: Workspace, job: Job) -> tuple[str | None, pd.DataFrame | None]:
    name = workspace.project.controls.get("panel subgroup", "")
    return (name, once(_by_subgroup, job.result, workspace.project.dataset, name)) if name else (None, None)


def _by_subgroup(study: PanelStudy, dataset: Dataset, column: str) -> pd.DataFrame:
    return by_subgroup(study, find_subgroups(study.cohort, dataset.cells(column)))


def show_subgroups(workspace: Workspace, job: Job, study: PanelStudy) -> None:
    _ask_column(workspace, "Subgroups by", "panel subgroup", "Such as sex or age. A measurement is cut into thirds.")
    with refusals():
        if (table := _subgroups(workspace, job)[1]) is None:
            say("Does the panel work as well in every kind of patient? Choose a column to see.")
        else:
            _show_groups(subgroup_text(table), table, SUBGROUP_NOTE, "panel-subgroups")


def show_sites(workspace: Workspace, job: Job, study: PanelStudy) -> None:
    def plan(cohort: Cohort, _: object) -> Plan:
        assert workspace.project.dataset is not None
        return plan_sites(job.result, find_sites(cohort, workspace.project.dataset.cells(name)))

    name = _ask_column(workspace, "Site column", "panel site", "The hospital, laboratory or batch of each patient.")
    if not name:
        say("Would the panel hold at another hospital? Choose the column that says where each patient was seen.")
    elif found := _run(workspace, "sites", plan, (job.key, name), "Leave each site out in turn"):
        _show_groups(found.verdict(), found.summary, SITE_NOTE, "panel-sites")


def show_shuffles(workspace: Workspace, job: Job, study: PanelStudy) -> None:
    with refusals():
        study.settings.require_shuffles(SHUFFLES[0])
        count = remembered(st.selectbox, "Shuffles", "panel shuffles", SHUFFLES[0], options=SHUFFLES, width=200)
        minutes = math.ceil(count * job.seconds / 60)
        about = "Each shuffle deals the outcomes out at random and repeats the whole nested procedure."
        say(f"{about} That may take {minutes:,} minute{'s' * (minutes > 1)}.", "quiet")
        found = _run(workspace, "shuffles", lambda *_: plan_shuffles(job.result, count), (job.key, count), "Shuffle")
        if found:
            say(found.verdict(), "verdict")
            chart(shuffled_aucs(found.summary, found.observed), found.summary, "panel-shuffles")


def _run(workspace: Workspace, check: str, planner: Any, asked: tuple, label: str) -> Any:
    """A check's result, only once it is whole: one that could be stopped at a good moment would flatter."""
    job = run_controls(workspace, check, planner, asked, label, growth=lambda *_: math.inf, whole=True)
    return job.result if job and job.finished and job.settings[0] == asked[0] else None


def _ask_column(workspace: Workspace, label: str, key: str, about: str) -> str:
    assert workspace.project.dataset is not None
    outcome = workspace.project.cohort.question.outcome
    names = [name for name in workspace.project.dataset.column_names if name != outcome]
    options = column_options(["", *names], [workspace.project.controls.get(key)]) | {
        "format_func": lambda name: name or "None"
    }
    return remembered(st.selectbox, label, key, "", help=about, width=420, **options)


def _show_groups(sentence: str, table: pd.DataFrame, note: str, name: str) -> None:
    say(sentence, "verdict" if "auc" in table else "warning")
    show_table(readable(table))
    say(note, "quiet")
    chart(auc_by_group(table), table, name)
