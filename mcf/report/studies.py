"""A finished run as files."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import pandas as pd

from mcf.project.provenance import Provenance
from mcf.project.record import RunRecord, new_record
from mcf.project.reproduce import command_line, python_lines
from mcf.report.calculator import calculator_file
from mcf.report.files import csv_bytes
from mcf.report.html import render
from mcf.report.reproducing import reproducing
from mcf.report.submission import print_files
from mcf.settings.commands import Printing
from mcf.studies.registry import StudyKind
from mcf.views.checklist import checklist
from mcf.views.cohort import data_checks, participants
from mcf.views.common import file_name
from mcf.views.first_look import look_sections
from mcf.views.imbalance import imbalance_report, imbalance_tables
from mcf.views.methods import origin_text, set_aside_text, software_text
from mcf.views.panel.report import panel_files, panel_report, panel_tables
from mcf.views.sections import Report, Section, texts
from mcf.views.selectors import selector_report, selector_tables
from mcf.views.simulation import simulation_report, simulation_tables


@dataclass(frozen=True)
class ResultLayout:
    """How a study's result becomes files."""

    tables: Callable[[Any], Mapping[str, pd.DataFrame]]
    report: Callable[[Any], Report]
    other_files: Callable[[Any], Mapping[str, bytes]] = lambda result: {}


LAYOUTS = {
    "select": ResultLayout(selector_tables, selector_report),
    "imbalance": ResultLayout(imbalance_tables, imbalance_report),
    "simulate": ResultLayout(simulation_tables, simulation_report),
    "fit": ResultLayout(
        panel_tables, panel_report, lambda study: panel_files(study) | calculator_file(study.model, study.validation)
    ),
}


@dataclass(frozen=True, eq=False)
class Run:
    """A study after `done` of its `total` steps. `settings_tried` counts those run on this table by hand."""

    kind: StudyKind
    settings: Any
    result: Any
    provenance: Provenance | None
    settings_tried: int = 1
    done: int = 0
    total: int = 0
    # What was done with the result afterwards, which its command does not repeat.
    appended: tuple[Section, ...] = ()
    # Files that cite it too, in place of the layout's own.
    amended: Callable[[], Mapping[str, bytes]] = dict

    def showing(self, settings: Any) -> "Run":
        """Under settings that differ only in what they show."""
        return replace(self, settings=settings, result=replace(self.result, settings=settings))

    @property
    def partial(self) -> bool:
        return self.done < self.total

    @property
    def ranks(self) -> bool:
        """Whether the report and the files hold a ranking. It lays the report out, so ask only on a download."""
        tested = self.kind.has_table and self.settings.p_values
        return tested or any(section.ranks for section in self.report.results)

    @cached_property
    def record(self) -> RunRecord:
        return new_record(self.kind.command, self.settings, self.provenance.input if self.provenance else None)

    @cached_property
    def report(self) -> Report:
        report = LAYOUTS[self.kind.command].report(self.result)
        if not self.partial:
            return report
        stopped = f"Partial result: stopped after {self.done:,} of {self.total:,} steps. The command runs them all."
        return replace(report, title=f"{report.title} (partial)", verdict=f"{stopped} {report.verdict}")

    @property
    def command(self) -> str:
        return command_line(self.kind.command, self.settings, self.record.input, self.kind.out)

    @property
    def python(self) -> str:
        return python_lines(self.kind.function, self.settings, self.record.input)

    def files(self, printing: Printing | None = None) -> dict[str, bytes]:
        return self._files(LAYOUTS[self.kind.command].tables(self.result), printing)

    def submission(self, printing: Printing) -> dict[str, bytes]:
        """The files that may leave the hospital: all but the table with a row for each patient."""
        tables = LAYOUTS[self.kind.command].tables(self.result)
        return self._files({name: table for name, table in tables.items() if name != "predictions"}, printing)

    def _files(self, tables: Mapping[str, pd.DataFrame], printing: Printing | None) -> dict[str, bytes]:
        files = {f"{name}.csv": csv_bytes(table) for name, table in tables.items()}
        files |= LAYOUTS[self.kind.command].other_files(self.result)
        files |= self.amended()
        files |= {"run.json": self.record.beside(files).to_json(), "report.html": self.html()}
        files |= print_files(self.report, self.sections, printing)
        return {file_name(name, self.partial): content for name, content in files.items()}

    def html(self) -> bytes:
        return render(self.report, self.sections)

    @cached_property
    def sections(self) -> list[Section]:
        report = self.report
        said = *self._origin, *report.methods, *tried_by_hand(self.settings_tried), software_text()
        methods = Section("Methods", texts(*said), report.tripod)
        sections = [methods, *report.results, *self.appended]
        if self.provenance:
            sections[:0] = [
                participants(self.provenance.cohort, report.described, self.settings.describe, self.settings.p_values),
                data_checks(self.provenance.description, self.provenance.findings, self.provenance.cohort),
                *look_sections(self.provenance.cohort, self.settings.preparation),
            ]
        sections.append(reproducing(self.command, self.provenance.sha256 if self.provenance else {}))
        # TRIPOD is for studies of patients.
        return [*sections, checklist(sections)] if self.provenance else [replace(each, tripod="") for each in sections]

    @property
    def _origin(self) -> tuple[str, ...]:
        """What happened to the table before the study saw it."""
        if not (read := self.provenance):
            return ()
        was_made = read.cohort.window or read.source.joins
        return origin_text(read.description, read.cohort) if was_made else "", set_aside_text(read.cohort)


def tried_by_hand(count: int) -> tuple[str, ...]:
    text = f"{count} settings were tried by hand on this table. No figure is corrected for choosing among them."
    return (text,) if count > 1 else ()
