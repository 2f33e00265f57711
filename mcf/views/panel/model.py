"""What a model says of itself and of new patients, with or without the study that made it."""

import numpy as np
import pandas as pd

from mcf.figures.shapes import MOST, risk_shapes
from mcf.models.panel import PanelModel
from mcf.models.panel.labels import label_columns
from mcf.models.panel.new_patients import NewPatients
from mcf.models.panel.shapes import shape_table
from mcf.tables.wording import counted
from mcf.views.common import sentences
from mcf.views.panel.named import ratio_blocks
from mcf.views.panel.tables import odds_table
from mcf.views.panel.why import patient_chart
from mcf.views.sections import Chart, Section, Table, Text, Verbatim, texts

COEFFICIENT_NOTE = (
    "The coefficients are shrunk by a penalty and belong to features that were selected, so they have no valid "
    "intervals or p-values. They predict; they do not show causes."
)
RECALIBRATED_NOTE = (
    "The coefficients are the earlier model's times the slope of the recalibration, so they have no intervals or "
    "p-values. They predict; they do not show causes."
)
LEVEL_NOTE = "Levels that are not in the formula all count as 0 in it."
LOG_NOTE = "A logged number's ratio is for a doubling above the floor that the formula names, or for one SD of its log."


def headline(model: PanelModel) -> tuple[Text, ...]:
    stated = model.performance
    verdict = Text(stated.verdict or stated.statement, "warning" if stated.auc is None else "verdict")
    return verdict, *texts(" ".join(stated.caveats), tone="quiet")


def model_text(model: PanelModel) -> str:
    flags = f"It flags a patient above a risk of {model.threshold:.1%}."
    if model.training.horizon:
        where = "where it was recalibrated" if model.recalibrations else "in the training table"
        return (
            f"This Cox model gives the risk of {model.training.risk_of}, which was {model.prevalence:.1%} overall "
            f"{where} (Kaplan–Meier). {flags}"
        )
    trained, seen = model.training, model.training.events / model.training.rows
    where = "as in the training table" if model.prevalence == seen else f"adjusted from {seen:.1%} in training"
    if model.recalibrations:
        seen = model.recalibrations[-1].events / model.recalibrations[-1].rows
        where = f"{'as' if model.prevalence == seen else f'adjusted from {seen:.1%}'} where it was recalibrated"
    return (
        f"The model gives the risk that {trained.outcome} is '{trained.event}', at a prevalence of "
        f"{model.prevalence:.1%} ({where}). {flags}"
    )


def model_section(model: PanelModel, features: pd.DataFrame) -> Section:
    """`features` is the model's, or the study's, which also says how often each was chosen."""
    formula = Text("The formula", "caption"), Verbatim(model.formula)
    if model.inference:
        blocks = *ratio_blocks(model, model.inference), *_shapes(model), *formula, *_levels_note(model)
        return Section("The model", (*blocks, Text(model_text(model))), "15 (part), 22")
    units = ", for normalised values where marked" if model.normalisation else " in the table's own units"
    caption = f"{model.training.ratio.capitalize()}s{units}"
    note = sentences(
        RECALIBRATED_NOTE if model.recalibrations else COEFFICIENT_NOTE,
        LEVEL_NOTE if any(term.level is not None for term in model.terms) else "",
        LOG_NOTE if any(term.log_floor and not term.curve for term in model.terms) else "",
    )
    odds = Table("panel-coefficients", caption, odds_table(model, features), model.coefficients, note)
    return Section("The model", (Text(model_text(model)), odds, *_shapes(model), *formula), "15 (part), 22")


def _levels_note(model: PanelModel) -> tuple[Text, ...]:
    note = "In the formula, the commonest of three or more levels counts as 0, as does a blank, whatever the reference."
    return (Text(note, "quiet"),) if any(len(column.levels) > 2 for column in model.columns) else ()


def _shapes(model: PanelModel) -> list[Chart]:
    if (shapes := shape_table(model)).empty:
        return []
    note = f"The model's risk{model.training.by_horizon} for a patient who is average in all else."
    if any(term.curve for term in model.terms) and not model.inference:
        note += " A curve is held level at its ends, where patients are few."
    if shapes["feature"].nunique() > MOST:
        note += f" The first {MOST} are drawn, and the download has all."
    return [Chart("shapes", "Logged and curved numbers", risk_shapes(shapes), shapes.drop(columns="log_axis"), note)]


def patient_section(model: PanelModel, patient: NewPatients) -> Section:
    risk, flagged, notes = model.risks(patient).iloc[0]
    shown = "under 0.1%" if risk < 0.001 else "over 99.9%" if risk > 0.999 else f"{risk:.1%}"
    verdict = (
        f"This patient's risk of {model.training.risk_of} is {shown}{model.at_its_prevalence}, "
        f"which is {'above' if flagged else 'not above'} the threshold of {model.threshold:.1%}."
    )
    care = texts(notes and f"Take care: {notes}. A blank is treated as it was in training.", tone="warning")
    return Section("One patient", (Text(verdict, "verdict"), *care, *patient_chart(model, patient.X)))


def flagged_text(risks: pd.DataFrame) -> str:
    return f"Above the threshold: {risks['flagged'].sum():,} of {counted(len(risks), 'row')}."


def risk_table(model: PanelModel, table: pd.DataFrame, patients: NewPatients) -> pd.DataFrame:
    """A row for each of the table's, counted from 1, with every column that says whose it is."""
    risks = model.risks(patients)
    labels = table[label_columns(table, model.training, patients.sources)].reset_index(drop=True)
    labels = labels.rename(columns={name: f"{name} (in the file)" for name in ("row", *risks)})
    return pd.concat([pd.Series(np.arange(1, len(table) + 1), name="row"), labels, risks], axis="columns")
