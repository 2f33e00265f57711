"""`mcf predict`."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from mcf.cli.terminal import say, say_findings
from mcf.errors import InputError
from mcf.models.panel import PanelModel
from mcf.models.panel.file import load_model
from mcf.project.loading import file_digests
from mcf.project.options import from_options
from mcf.project.reading import read_source
from mcf.project.reproduce import predict_line
from mcf.project.source import Source
from mcf.report.destination import print_paths
from mcf.report.files import csv_bytes
from mcf.report.scoring import FILES, ScoringReport, reading_notes, report_folder
from mcf.saving import require_apart, writable, write_files
from mcf.settings.commands import Printing
from mcf.studies.panel.external import model_question, validate_panel
from mcf.studies.panel.side_by_side import side_by_side
from mcf.studies.panel.validation import Validation
from mcf.views.panel.model import headline, model_text, risk_table
from mcf.views.panel.validation import scoring_report, validation_section
from mcf.views.text import as_text

ASKED = ("outcome", "positive", "negative", "time", "time_from", "group")


def predict(options: Mapping[str, Any]) -> None:
    source, model = Source.from_options(options), load_model(options["model"]).at_prevalence(options.get("prevalence"))
    inputs = [options["model"], *source.files]
    printing = from_options(Printing, options)
    out, new_model, folder = _destinations(options, inputs, printing)
    reading = read_source(source, known=model.needs)
    patients, (found, why_not) = model.read(reading.table), _validation(model, reading.table, reading.name, options)
    risks, wrote = risk_table(model, reading.table, patients), [f"the risks to {out}"]
    files = {out: csv_bytes(risks)}
    if found and new_model:
        files[new_model] = found.recalibrated().to_json()
        wrote.append(f"the recalibrated model to {new_model}")
    write_files(files)
    if folder:
        given = {name: options[name] for name in ("prevalence", *ASKED) if name in options}
        origin = reading_notes(reading), file_digests(inputs), predict_line(options["model"], source, given)
        if found:
            ScoringReport.validated(found, *origin).write(folder, printing)
        else:
            # The reason may cite cells.
            why = "The outcomes could not be used." if why_not else "The table has no outcomes."
            report = scoring_report(model, reading.name, risks, side_by_side(model, patients.X, None), why)
            notes = [*origin[0], *(finding.public for finding in patients.findings)]
            ScoringReport(model, report, notes, *origin[1:]).write(folder, printing)
        wrote.append(f"the report to {folder}")
    say(f"{reading.description}\n{model_text(model)}\n{as_text(headline(model))}")
    say_findings([*reading.findings, *patients.findings], most=None)
    if found or why_not:
        say(as_text(validation_section(found, with_doubts=False).blocks) if found else f"Not validated. {why_not}")
    say(f"Wrote {', and '.join(wrote)}.")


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


def _validation(
    model: PanelModel, table: pd.DataFrame, name: str, options: Mapping[str, Any]
) -> tuple[Validation | None, str]:
    """An outcome that merely stands in the table is no reason to withhold the risks: if unusable, this says why."""
    given = {option: options[option] for option in ASKED if option in options}
    trained, needed = model_question(model, table), bool(given) or "recalibrate" in options
    question = replace(replace(trained, negative=()) if "positive" in given else trained, **given)
    if not needed and question.outcome not in table.columns:
        return None, ""
    try:
        return validate_panel(model, table, question, source=name), ""
    except InputError as error:
        if needed:
            raise
        return None, str(error)
