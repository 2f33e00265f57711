"""The report of a model that was applied to a file. It holds no patient's row."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from mcf.errors import InputError
from mcf.findings import Finding
from mcf.models.panel import PanelModel
from mcf.report.calculator import CALCULATOR, calculator_file
from mcf.report.destination import RECORD, print_paths
from mcf.report.files import csv_bytes
from mcf.report.html import render
from mcf.report.reproducing import reproducing
from mcf.report.submission import print_files, printed_earlier
from mcf.saving import remove, require_apart, writable, write_files
from mcf.settings.commands import Printing
from mcf.studies.panel.validation import Validation
from mcf.tables import Reading
from mcf.views.checklist import checklist
from mcf.views.cohort import data_checks
from mcf.views.panel.validation import TABLES, validation_report, validation_tables
from mcf.views.sections import Report, Section, texts

FILES = ("report.html", CALCULATOR, *(f"{name}.csv" for name in TABLES))


@dataclass(frozen=True, eq=False)
class ScoringReport:
    """`sha256` has the digests of the table's files, and `command` gives the report again.

    `doubts` are about the patients' values, where there is no validation to give them.
    """

    model: PanelModel
    report: Report
    reading: Reading
    sha256: Mapping[str, str]
    command: str
    validation: Validation | None = None
    doubts: Sequence[Finding] = ()

    @classmethod
    def validated(cls, found: Validation, reading: Reading, sha256: Mapping[str, str], command: str) -> "ScoringReport":
        return cls(found.model, validation_report(found), reading, sha256, command, found)

    @property
    def sections(self) -> list[Section]:
        checks = data_checks(self.reading.description, self.reading.findings)
        checks = replace(checks, blocks=(*checks.blocks, *texts(*(doubt.public for doubt in self.doubts))))
        sections = [*self.report.results, checks, reproducing(self.command, self.sha256)]
        return [*sections, checklist(sections)]

    def html(self) -> bytes:
        return render(self.report, self.sections)

    def files(self) -> dict[str, bytes]:
        tables = validation_tables(self.validation) if self.validation else {}
        files = {f"{name}.csv": csv_bytes(table) for name, table in tables.items()}
        return files | calculator_file(self.model, self.validation) | {"report.html": self.html()}

    def write(self, folder: Path, printing: Printing) -> None:
        """An earlier file's tables and figures do not stay beside this one's report."""
        contents, folder = self.files() | print_files(self.report, self.sections, printing), folder.resolve()
        files = {folder / name: content for name, content in contents.items()}
        earlier = {*(folder / name for name in FILES), *printed_earlier(folder)}
        write_files(files)
        remove(earlier - set(files), folder)


def report_folder(name: str | Path, inputs: Sequence[str], printing: Printing) -> Path:
    """A bad destination is refused here, before the work."""
    folder = writable(name, folder=True)
    if (folder / RECORD).exists():
        raise InputError(f"{name} holds a study, whose report would be overwritten. Give another folder.")
    require_apart([*(writable(folder / file) for file in FILES), *print_paths(folder, printing)], inputs)
    return folder
