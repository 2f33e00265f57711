"""The registry of studies, and a finished run as files. The dashboard, the commands and replay all go through it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from mcf.execution.runner import Plan
from mcf.project.provenance import Provenance
from mcf.project.record import RunRecord, new_record
from mcf.project.reproduce import command_line, python_lines
from mcf.report.content import Report, Section, data_checks, participants
from mcf.report.files import csv_bytes
from mcf.report.html import render
from mcf.report.imbalance import imbalance_report, imbalance_tables
from mcf.report.panel import panel_files, panel_report, panel_tables
from mcf.report.selectors import selector_report, selector_tables
from mcf.report.simulation import simulation_report, simulation_tables
from mcf.studies.imbalance.settings import ImbalanceSettings
from mcf.studies.imbalance.study import plan_imbalance
from mcf.studies.panel.further import further_checks
from mcf.studies.panel.settings import PanelSettings
from mcf.studies.panel.study import plan_panel
from mcf.studies.selectors import SelectorStudySettings, plan_selectors
from mcf.studies.simulation import SimulationSettings, plan_simulation


@dataclass(frozen=True)
class StudyKind:
    """`plan` takes the cohort (None for a simulation) and the settings. `function` is its name in Python."""

    command: str
    function: str
    settings: type
    plan: Callable[[Any, Any], Plan]
    tables: Callable[[Any], Mapping[str, pd.DataFrame]]
    report: Callable[..., Report]
    out: str = "results"
    other_files: Callable[[Any], Mapping[str, bytes]] = lambda result: {}
    # From the cohort, the settings, a way to read the table and one to finish a plan: what to do to the result.
    further: Callable[..., Callable[[Any], Any]] = lambda *_: lambda result: result


STUDIES = {
    kind.command: kind
    for kind in [
        StudyKind(
            "select", "compare_selectors", SelectorStudySettings, plan_selectors, selector_tables, selector_report
        ),
        StudyKind(
            "imbalance", "compare_imbalance", ImbalanceSettings, plan_imbalance, imbalance_tables, imbalance_report
        ),
        StudyKind("simulate", "simulate", SimulationSettings, plan_simulation, simulation_tables, simulation_report),
        StudyKind(
            "fit",
            "fit_panel",
            PanelSettings,
            plan_panel,
            panel_tables,
            panel_report,
            "model.json",
            panel_files,
            further_checks,
        ),
    ]
}


@dataclass(frozen=True, eq=False)
class Run:
    """A finished study. `settings_tried` counts the settings that were run on this table by hand."""

    kind: StudyKind
    settings: Any
    result: Any
    provenance: Provenance | None
    settings_tried: int = 1

    @cached_property
    def record(self) -> RunRecord:
        return new_record(self.kind.command, self.settings, self.provenance.input if self.provenance else None)

    @cached_property
    def report(self) -> Report:
        return self.kind.report(self.result)

    @property
    def command(self) -> str:
        return command_line(self.kind.command, self.settings, self.record.input, self.kind.out)

    @property
    def python(self) -> str:
        return python_lines(self.kind.function, self.settings, self.record.input)

    def files(self, **view: Any) -> dict[str, bytes]:
        tables = {f"{name}.csv": csv_bytes(table) for name, table in self.kind.tables(self.result).items()}
        others = self.kind.other_files(self.result)
        return {**tables, **others, "run.json": self.record.to_json(), "report.html": self.html(**view)}

    def html(self, **view: Any) -> bytes:
        """`view` goes to the study's report, to match what the screen shows."""
        report = self.kind.report(self.result, **view) if view else self.report
        methods = Section("Methods", "9a, 11, 12a to 12e", (*report.methods, *tried_by_hand(self.settings_tried)))
        sections = [methods, *report.results]
        if self.provenance:
            sections[:0] = [participants(self.provenance.cohort, report.described), data_checks(self.provenance.notes)]
        return render(report, sections, self.record, self.command)


def tried_by_hand(count: int) -> tuple[str, ...]:
    text = f"{count} settings were tried by hand on this table. No figure is corrected for choosing among them."
    return (text,) if count > 1 else ()
