"""A finished run as files."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from mcf.project.provenance import Provenance
from mcf.project.record import RunRecord, new_record
from mcf.project.reproduce import command_line, python_lines
from mcf.report.files import csv_bytes
from mcf.report.html import render
from mcf.report.panel import panel_files, panel_report, panel_tables
from mcf.studies.registry import StudyKind
from mcf.views.common import data_checks, participants
from mcf.views.imbalance import imbalance_report, imbalance_tables
from mcf.views.sections import Report, Section, texts
from mcf.views.selectors import selector_report, selector_tables
from mcf.views.simulation import simulation_report, simulation_tables


@dataclass(frozen=True)
class Layout:
    """How a study's result becomes files."""

    tables: Callable[[Any], Mapping[str, pd.DataFrame]]
    report: Callable[..., Report]
    other_files: Callable[[Any], Mapping[str, bytes]] = lambda result: {}


LAYOUTS = {
    "select": Layout(selector_tables, selector_report),
    "imbalance": Layout(imbalance_tables, imbalance_report),
    "simulate": Layout(simulation_tables, simulation_report),
    "fit": Layout(panel_tables, panel_report, panel_files),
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
        return LAYOUTS[self.kind.command].report(self.result)

    @property
    def command(self) -> str:
        return command_line(self.kind.command, self.settings, self.record.input, self.kind.out)

    @property
    def python(self) -> str:
        return python_lines(self.kind.function, self.settings, self.record.input)

    def files(self, **view: Any) -> dict[str, bytes]:
        tables = {
            f"{name}.csv": csv_bytes(table) for name, table in LAYOUTS[self.kind.command].tables(self.result).items()
        }
        others = LAYOUTS[self.kind.command].other_files(self.result)
        return {**tables, **others, "run.json": self.record.to_json(), "report.html": self.html(**view)}

    def html(self, **view: Any) -> bytes:
        """`view` goes to the study's report, to match what the screen shows."""
        report = LAYOUTS[self.kind.command].report(self.result, **view) if view else self.report
        methods = Section("Methods", texts(*report.methods, *tried_by_hand(self.settings_tried)), "9a, 11, 12a to 12e")
        sections = [methods, *report.results]
        if self.provenance:
            sections[:0] = [participants(self.provenance.cohort, report.described), data_checks(self.provenance.notes)]
        return render(report, sections, self.record, self.command)


def tried_by_hand(count: int) -> tuple[str, ...]:
    text = f"{count} settings were tried by hand on this table. No figure is corrected for choosing among them."
    return (text,) if count > 1 else ()
