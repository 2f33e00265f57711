"""`mcf predict`."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from mcf.cli.terminal import say, say_findings
from mcf.errors import InputError
from mcf.models.panel import PanelModel
from mcf.models.panel_file import load_model
from mcf.project.reading import read_source
from mcf.project.source import Source
from mcf.report.destination import require_apart, writable
from mcf.report.files import csv_bytes
from mcf.saving import write_files
from mcf.studies.panel.external import model_question, validate_panel
from mcf.views.panel.model import headline, model_text, risk_table
from mcf.views.panel.performance import validation_section
from mcf.views.text import as_text


def predict(options: Mapping[str, Any]) -> None:
    out, model = writable(options["out"]), load_model(options["model"]).at_prevalence(options.get("prevalence"))
    require_apart([out], [options["model"], *Source.from_options(options).files])
    reading = read_source(Source.from_options(options), known=model.columns)
    patients, validation = model.read(reading.table), _validation(model, reading.table, options)
    write_files({out: csv_bytes(risk_table(model, reading.table, patients))})
    say(f"{reading.description}\n{model_text(model)}\n{as_text(headline(model))}")
    say_findings([*reading.findings, *patients.findings], most=None)
    say("\n".join([*validation, f"Wrote the risks to {out}."]))


def _validation(model: PanelModel, table: pd.DataFrame, options: Mapping[str, Any]) -> list[str]:
    """An outcome that merely stands in the table is no reason to withhold the risks, if it cannot be used."""
    given = {name: options[name] for name in ("outcome", "positive", "negative") if name in options}
    trained = model_question(model, table)
    question = replace(replace(trained, negative=()) if "positive" in given else trained, **given)
    if not given and question.outcome not in table.columns:
        return []
    try:
        found = validate_panel(model, table, question)
    except InputError as error:
        if given:
            raise
        return [f"Not validated. {error}"]
    return [as_text(validation_section(found).blocks)]
