"""A model as one HTML page that gives a patient's risk, with no network. The page gets the model as data."""

import base64
import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from importlib.resources import files
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup

from mcf import __version__
from mcf.models.panel import PanelModel
from mcf.models.panel.terms import Term, blank_level
from mcf.report.html import templates
from mcf.studies.panel.validation import Validation
from mcf.tables.column import Column
from mcf.tables.gap_codes import CODES
from mcf.tables.known import read_cells
from mcf.tables.wording import counted
from mcf.views.panel.model import headline, model_text
from mcf.views.panel.validation import calibration_text

CALCULATOR = "calculator.html"


def calculator(model: PanelModel, *validations: Validation | None) -> bytes:
    """Of the `validations`, only those of this very model are cited, at whatever prevalence they were run."""
    its_validations = [found for found in validations if found and found.model.is_same_panel(model)]
    script = files("mcf.report").joinpath("calculator.js").read_text("utf-8")
    page = (
        templates()
        .get_template("calculator.html.jinja")
        .render(
            title=f"Risk of {model.training.risk_of}",
            status=_status(model, its_validations),
            normalised=model.normalised_text,
            fields=[_field(column) for column in model.columns],
            tested=[
                _made_from(model),
                model_text(model),
                *(said.text for said in headline(model)),
                *map(_cited, its_validations),
            ],
            untested=list(_untested(model, its_validations)),
            version=__version__,
            data=_data(model),
            script=Markup(script),
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        )
    )
    return page.encode()


def calculator_file(model: PanelModel, *validations: Validation | None) -> dict[str, bytes]:
    return {CALCULATOR: calculator(model, *validations)}


def _data(model: PanelModel) -> dict[str, Any]:
    """All that the page's script knows. `link` names one of its ways from a score to a risk."""
    columns = [_column_data(column, model.terms) for column in model.columns]
    link = "cloglog" if model.training.horizon else "logit"
    return {"link": link, "intercept": model.intercept, "threshold": model.threshold, "columns": columns}


def _column_data(column: Column, terms: Sequence[Term]) -> dict[str, Any]:
    its_terms = [term for term in terms if term.column == column.name]
    return {
        "name": column.shown,
        "levels": len(column.levels),
        "low": column.low,
        "high": column.high,
        "decimal": column.decimal,
        "gapCodes": [] if column.levels else _gap_codes(column),
        "blank": _blank_text(column, its_terms),
        "terms": [_term_data(term, column) for term in its_terms],
    }


def _term_data(term: Term, column: Column) -> dict[str, Any]:
    return {
        "level": None if term.level is None else column.levels.index(term.level),
        "coefficient": term.coefficient,
        # As in `feature_values`, a gap is filled between two levels, and otherwise has no level.
        "fill": term.fill if len(column.levels) in (0, 2) else 0,
        "floor": term.log_floor,
        "mean": term.mean,
        "curve": term.curve and asdict(term.curve),
    }


def _gap_codes(column: Column) -> list[float]:
    """The numbers that `predict` takes for a blank, such as -99."""
    declared = pd.to_numeric(pd.Series(column.gaps, dtype=object), errors="coerce").to_numpy(float)
    codes = np.union1d(CODES, declared[np.isfinite(declared)])
    return codes[read_cells(pd.Series(codes), column, Column(column.name)).blank].tolist()


def _blank_text(column: Column, terms: Sequence[Term]) -> str:
    if not column.levels:
        return f"counts as {terms[0].fill:.6g}, as gaps did in training"
    if len(column.levels) == 1:
        return "counts as no"
    level = blank_level(column, terms)
    return "counts as none of its levels" if level is None else f"counts as '{level}'"


def _field(column: Column) -> dict[str, Any]:
    hints = [] if column.levels else [f"Training range {column.low:.10g} to {column.high:.10g} {column.unit}".strip()]
    if column.part_of:
        hints.append(f"The {('first', 'second')[column.part]} number of {column.part_of}")
    if column.spellings and not column.levels:
        hints.append(", ".join(f"{code} = {label}" for code, label in column.spellings))
    return {
        "label": column.shown_with_unit,
        # A tick box has one level, and a "no" that is none of its levels.
        "options": [f"Yes ({column.levels[0]})", "No"] if len(column.levels) == 1 else column.levels,
        "hint": ". ".join(hints),
        # A phone's number pad may have no minus.
        "keypad": "text" if (column.low or 0) < 0 else "decimal",
    }


def _status(model: PanelModel, validations: Sequence[Validation]) -> str:
    if validations:
        return f"Tested on {' and on '.join(found.source for found in validations)}, and nowhere else that is recorded."
    if model.recalibrations:
        return "Recalibrated, and not tested since."
    optimistic = ", and its AUC is optimistic" if model.performance.auc is None else ""
    return f"No external validation is recorded{optimistic}."


def _made_from(model: PanelModel) -> str:
    trained = model.training
    rows = counted(trained.rows, "patient" if trained.patients == trained.rows else "row")
    patients = (
        f" of {counted(trained.patients, 'patient')}" if trained.patients and trained.patients != trained.rows else ""
    )
    if trained.horizon:
        return f"It was made from {rows}{patients}: {trained.events:,} had the event, and the rest were censored."
    others = " or ".join(f"'{name}'" for name in trained.negative) or "anything else"
    return f"It was made from {rows}{patients}: {trained.events:,} were '{trained.event}', and the rest {others}."


def _cited(found: Validation) -> str:
    set_to = (
        "" if found.model.training.horizon else f" It was set there to a prevalence of {found.model.prevalence:.1%}."
    )
    return f"Tested on {found.source}. {found.verdict()}{set_to} {calibration_text(found)}"


def _untested(model: PanelModel, validations: Sequence[Validation]) -> Iterator[str]:
    if validations:
        yield "Any hospital, period or kind of patient beyond those named above."
    else:
        since = " since it was recalibrated" if model.recalibrations else ""
        yield f"Patients from another hospital or a later period: no external validation{since} came with this model."
    if model.performance.optimistic_auc is not None and not validations:
        yield "Any patient who had no part in choosing its columns. Expect a lower AUC than the one above."
    seen = model.recalibrations[-1] if model.recalibrations else model.training
    if model.training.horizon:
        yield f"Any risk but that{model.training.by_horizon}, or patients in whom a competing event is common."
    elif model.prevalence != seen.events / seen.rows:
        yield f"The prevalence of {model.prevalence:.1%} was entered by hand. If yours differs, every risk is off."
    yield "Values outside the training ranges, or in other units or from other assays than in training."
    yield "Whether acting on its risks helps patients. It does not replace clinical judgement."
