"""`mcf predict`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from mcf.cli.terminal import say, say_findings
from mcf.errors import InputError
from mcf.fields import options_of
from mcf.findings import Finding, abridged
from mcf.models.panel import PanelModel
from mcf.models.panel.file import load_model
from mcf.models.panel.new_patients import OTHER_SCALE
from mcf.project.loading import file_digests
from mcf.project.options import from_options
from mcf.project.reading import read_source
from mcf.project.reproduce import predict_line
from mcf.project.source import Source
from mcf.report.destination import print_paths
from mcf.report.files import csv_bytes
from mcf.report.scoring import FILES, ScoringReport, report_folder
from mcf.saving import require_apart, writable, write_files
from mcf.settings.commands import Printing, ValidationOptions
from mcf.settings.question import Question
from mcf.studies.comparison import in_words
from mcf.studies.panel.external import model_question, validate_panel
from mcf.studies.panel.side_by_side import side_by_side
from mcf.studies.panel.validation import Validation
from mcf.tables import Reading
from mcf.views.panel.model import flagged_text, headline, model_text, risk_table
from mcf.views.panel.validation import scoring_report, validation_section
from mcf.views.text import as_text

# The options that say where the new table has its outcome.
ASKED = tuple(option.name for option in options_of(ValidationOptions) if option.name != "recalibrate")
MOST_DOUBTS_OF_A_KIND = 2


def predict(options: Mapping[str, Any]) -> None:
    source, model = Source.from_options(options), load_model(options["model"]).at_prevalence(options.get("prevalence"))
    inputs = [options["model"], *source.files]
    printing = from_options(Printing, options)
    out, new_model, folder = _destinations(options, inputs, printing)
    reading = read_source(source, known=model.needs)
    patients, question = model.read(reading.table), _question(model, reading.table, options)
    found, why_not = _validation(model, reading, question, options)
    risks, wrote = risk_table(model, reading.table, patients), [f"the risks to {out}"]
    files = {out: csv_bytes(risks)}
    if found and new_model:
        files[new_model] = found.recalibrated().to_json()
        wrote.append(f"the recalibrated model to {new_model}")
    write_files(files)
    if folder:
        given = {name: options[name] for name in ("prevalence", *ASKED) if name in options}
        sha256, line = file_digests(inputs), predict_line(options["model"], source, given)
        if found:
            ScoringReport.validated(found, reading, sha256, line).write(folder, printing)
        else:
            # The reason may cite cells.
            why = "The outcomes could not be used." if why_not else "The table has no outcomes."
            report = scoring_report(model, reading.name, risks, side_by_side(model, patients.X, None), why)
            ScoringReport(model, report, reading, sha256, line, doubts=patients.findings).write(folder, printing)
        wrote.append(f"the report to {folder}")
    trained = model.training
    used = [*patients.sources, *question.named_columns(), trained.time, trained.time_from, trained.event_time]
    say(f"{reading.description}\n{model_text(model)}\n{as_text(headline(model))}")
    say_findings([*_of_used_columns(reading, used), *_widest(patients.findings, out)])
    say(f"\n{flagged_text(risks)}")
    if found or why_not:
        say(as_text(validation_section(found, with_doubts=False).blocks) if found else f"Not validated. {why_not}")
    say(f"Wrote {in_words(wrote)}.")


def _of_used_columns(reading: Reading, used: Iterable[str | None]) -> list[Finding]:
    """The reader's findings, less those of columns that play no part."""
    unused = set(reading.table.columns).difference(used)
    # One that sums up further columns leans on the others of its kind.
    summed_up = {finding.code for finding in reading.findings if finding.column is None}
    return [finding for finding in reading.findings if finding.column not in unused or finding.code in summed_up]


def _widest(doubts: Sequence[Finding], out: Path) -> list[Finding]:
    """A column on another scale is in no row's notes, so each is said."""
    rescaled = [doubt for doubt in doubts if doubt.code == OTHER_SCALE]
    noted = [doubt for doubt in doubts if doubt.code != OTHER_SCALE]
    return rescaled + abridged(noted, MOST_DOUBTS_OF_A_KIND, f"which the notes in {out} name")


def _destinations(
    options: Mapping[str, Any], inputs: list[str], printing: Printing
) -> tuple[Path, Path | None, Path | None]:
    """Where the risks, a recalibrated model and the report go."""
    out, model = writable(options["out"]), writable(options["recalibrate"]) if "recalibrate" in options else None
    folder = report_folder(options["report"], inputs, printing) if "report" in options else None
    paths = list(filter(None, [out, model, *([folder, *(folder / name for name in FILES)] if folder else [])]))
    paths += print_paths(folder, printing) if folder else []
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError("The risks, the recalibrated model and the report's files each need a path of their own.")
    require_apart(paths, inputs)
    return out, model, folder


def _question(model: PanelModel, table: pd.DataFrame, options: Mapping[str, Any]) -> Question:
    given, trained = {name: options[name] for name in ASKED if name in options}, model_question(model, table)
    return replace(replace(trained, negative=()) if "positive" in given else trained, **given)


def _validation(
    model: PanelModel, reading: Reading, question: Question, options: Mapping[str, Any]
) -> tuple[Validation | None, str]:
    """An outcome that merely stands in the table is no reason to withhold the risks: if unusable, this says why."""
    needed = any(option.name in options for option in options_of(ValidationOptions))
    if not needed and question.outcome not in reading.table.columns:
        return None, ""
    try:
        return validate_panel(model, reading.table, question, source=reading.name), ""
    except InputError as error:
        if needed:
            raise
        return None, str(error)
