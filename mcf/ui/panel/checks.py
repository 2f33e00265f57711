"""Further checks on a finished panel: subgroups, sites and shuffled outcomes. Each belongs to that panel's run."""

import math
from contextlib import suppress
from dataclasses import replace
from typing import Any

import streamlit as st

from mcf.cohort.cohort import Cohort
from mcf.errors import InputError
from mcf.execution.runner import Plan
from mcf.project.dataset import Dataset
from mcf.project.project import Project
from mcf.project.runs import Job
from mcf.studies.panel.checks import GroupCheck
from mcf.studies.panel.shuffles import plan_shuffles
from mcf.studies.panel.study import PanelStudy
from mcf.studies.panel.subgroups import by_subgroup, find_sites, find_subgroups, plan_sites
from mcf.tables.wording import counted
from mcf.ui.memo import once
from mcf.ui.runs import run_controls
from mcf.ui.sections import show_blocks
from mcf.ui.text import refusals, say
from mcf.ui.widgets import ask_columns, column_options, remembered
from mcf.ui.workspace import Planner, Workspace
from mcf.views.panel.performance import group_section, luck_section

SHUFFLES = (20, 50, 100, 200, 1000)
SUBGROUPS, SITE = "panel subgroups", "panel site"


def with_finished_checks(project: Project, panel: Job, study: PanelStudy) -> PanelStudy:
    """The study with each check that has been run on this very panel, so that the report has them all."""
    (site, sites), (shuffles, test) = _finished(project, "sites", panel), _finished(project, "shuffles", panel)
    checks, dataset = {}, project.table_of(panel)
    for name in project.controls.get(SUBGROUPS, ()) if dataset else ():
        with suppress(InputError):
            checks[name] = once(_by_subgroup, panel.result, dataset, name)
    settings = replace(study.settings, subgroup=tuple(checks), site=site, shuffles=shuffles or 0)
    return replace(study, settings=settings, subgroup_checks=tuple(checks.values()), sites=sites, shuffle_test=test)


def _finished(project: Project, check: str, panel: Job) -> tuple[Any, Any]:
    """What was asked of the latest such check, and its result."""
    jobs = (job for job in project.jobs(check) if job.finished and job.settings[0] == panel.key)
    return next(((job.settings[1], job.result) for job in jobs), (None, None))


def _by_subgroup(study: PanelStudy, dataset: Dataset, column: str) -> GroupCheck:
    if column in (study.cohort.question.outcome, study.cohort.question.time):
        raise InputError(f"'{column}' is the outcome. Choose another column.")
    return by_subgroup(study, column, find_subgroups(study.cohort, dataset.cells(column)))


def _subgroups(workspace: Workspace, panel: Job, dataset: Dataset) -> None:
    about = "Such as sex or age. A measurement is cut into thirds. Each column goes into the report."
    names = ask_columns("Subgroups by", SUBGROUPS, _other_columns(panel, dataset), about)
    if not names:
        say("Does the panel work as well in every kind of patient? Choose one or more columns to see.")
    for number, name in enumerate(names, 1):
        with refusals():
            show_blocks(group_section(once(_by_subgroup, panel.result, dataset, name), number).blocks)


def _sites(workspace: Workspace, panel: Job, dataset: Dataset) -> None:
    def plan(cohort: Cohort, _: object) -> Plan:
        return plan_sites(panel.result, name, find_sites(cohort, dataset.cells(name)))

    options = column_options(_other_columns(panel, dataset), [workspace.project.controls.get(SITE)], blank="None")
    about = "The hospital, laboratory or batch of each patient."
    name = remembered(st.selectbox, "Site column", SITE, "", help=about, width=420, **options)
    if not name:
        say("Would the panel hold at another hospital? Choose the column that says where each patient was seen.")
    elif found := _run(workspace, "sites", plan, (panel.key, name), "Leave each site out in turn"):
        show_blocks(group_section(found).blocks)


def _shuffles(workspace: Workspace, panel: Job, dataset: Dataset) -> None:
    with refusals():
        panel.settings.require_shuffles(SHUFFLES[0])
        count = remembered(st.selectbox, "Shuffles", "panel shuffles", SHUFFLES[0], options=SHUFFLES, width=200)
        about = "Each shuffle deals the outcomes out at random and repeats the whole nested procedure."
        say(f"{about} That may take {counted(math.ceil(count * panel.seconds / 60), 'minute')}.", "quiet")
        asked = (panel.key, count)
        if found := _run(workspace, "shuffles", lambda *_: plan_shuffles(panel.result, count), asked, "Shuffle"):
            show_blocks(luck_section(found).blocks)


def _run(workspace: Workspace, check: str, planner: Planner, asked: tuple, label: str) -> Any:
    """A check's result, only once it is whole: one that could be stopped at a good moment would flatter."""
    job = run_controls(workspace, check, planner, asked, label, growth=lambda *_: math.inf, whole=True, exact=True)
    return job.result if job and job.finished else None


def _other_columns(panel: Job, dataset: Dataset) -> list[str]:
    return [name for name in dataset.column_names if name not in (panel.key.outcome, panel.result.cohort.question.time)]


CHECKS = {"Subgroups": _subgroups, "Sites": _sites, "Is it luck?": _shuffles}
