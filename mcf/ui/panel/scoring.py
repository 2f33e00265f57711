"""A panel put to use: a file of new patients, an external validation, or one patient."""

import math
from collections.abc import Mapping
from dataclasses import replace

import pandas as pd
import streamlit as st

from mcf.cohort.cohort import Cohort
from mcf.cohort.question import Question
from mcf.figures.panel import signed_bars
from mcf.findings import Finding
from mcf.models.panel import PanelModel
from mcf.models.panel_file import parse_model
from mcf.project.dataset import Dataset
from mcf.project.source import Source
from mcf.report import panel_content as content
from mcf.report.risks import risk_table
from mcf.studies.panel.external import Validation, model_question, validate_panel
from mcf.tables.column import Column
from mcf.tables.wording import counted
from mcf.ui.charts import chart, show_charts
from mcf.ui.memo import once
from mcf.ui.reading_form import ask_reading
from mcf.ui.tables import show_grid, show_table
from mcf.ui.text import refusals, say
from mcf.ui.widgets import bound, choice, column_options, fold_out, remembered, upload
from mcf.ui.workspace import Workspace

MODEL, PATIENTS = "saved model", "new patients"
READ_UNDER = "new patients read under"
RISK_COLUMNS = {
    "risk": st.column_config.NumberColumn(format="percent"),
    "notes": st.column_config.Column(width="large"),
}


def ask_saved_model(workspace: Workspace) -> PanelModel | None:
    if file := upload("A saved model (JSON)", MODEL):
        with refusals(f"{file[0]} was not opened. "):
            _hold(workspace, MODEL, (file[0], parse_model(file[1])))
    if not (held := (workspace.project.scoring or {}).get(MODEL)):
        return None
    say(f"Using {held[0]}.", "quiet")
    st.button("Put this model away", on_click=_hold, args=(workspace, MODEL, None))
    return held[1]


def show_statement(model: PanelModel) -> None:
    """What a saved model says of itself: a sentence, and then its caveats."""
    first, stop, caveats = model.performance.statement.partition(". ")
    say(first + stop, "warning" if model.performance.auc is None else "verdict")
    say(caveats, "quiet")


def use_model(workspace: Workspace, model: PanelModel, trained_on: Cohort | None) -> None:
    say(content.model_text(model))
    ways = {"file": "A file of patients", "one": "One patient", "formula": "The formula"}
    way = choice("Score", "panel use", ways, label_visibility="collapsed")
    with refusals():
        if way == "file":
            _score_file(workspace, model, trained_on)
        elif way == "one":
            _score_one(model)
        else:
            st.code(model.formula, None, wrap_lines=True)
            show_table(content.odds_table(model, model.features), "panel-coefficients", model.coefficients)


def _score_file(workspace: Workspace, model: PanelModel, trained_on: Cohort | None) -> None:
    if file := upload("New patients, with or without their outcomes", PATIENTS):
        # A file that cannot be read must not leave the last one's risks on screen.
        _hold(workspace, PATIENTS, None)
        _read(workspace, model, Source(file[0]), dict([file]))
    if (dataset := _new_patients(workspace, model)) is None:
        names = ", ".join(dict.fromkeys(column.part_of or column.shown for column in model.columns))
        say(f"The file needs these columns, in any order: {names}.", "quiet")
        return
    say(f"{dataset.reading.name}: {dataset.reading.description}", "quiet")
    with fold_out("Misread? Change how the file is read", "new reading options", type="compact") as box, refusals():
        if box.open and (source := ask_reading(dataset)):
            _read(workspace, model, source, dataset.files)
            st.rerun()
    risks, findings = once(_risks, dataset, model)
    say(f"Above the threshold: {risks['flagged'].sum():,} of {counted(len(risks), 'row')}.", "verdict")
    with st.container(gap=None):
        for finding in findings:
            say(finding.message, "caution")
    show_grid(
        risks.round({"risk": 3}), "risks", risks, height=min(280, 38 + 35 * len(risks)), column_config=RISK_COLUMNS
    )
    st.subheader("External validation", anchor=False)
    _ask_outcome(workspace, model, dataset)
    if found := validation(workspace, model, trained_on):
        _show_validation(found)


def _risks(dataset: Dataset, model: PanelModel) -> tuple[pd.DataFrame, tuple[Finding, ...]]:
    patients = model.read(dataset.reading.table)
    return risk_table(model, dataset.reading.table, patients), (*dataset.reading.findings, *patients.findings)


def _read(workspace: Workspace, model: PanelModel, source: Source, files: Mapping[str, bytes]) -> None:
    _hold(workspace, PATIENTS, Dataset.read(source, files, model.columns))
    workspace.project.controls[READ_UNDER] = hash(model.columns)


def _new_patients(workspace: Workspace, model: PanelModel) -> Dataset | None:
    """The held file, read again if it was read for another model."""
    if (held := (workspace.project.scoring or {}).get(PATIENTS)) and workspace.project.controls.get(READ_UNDER) != hash(
        model.columns
    ):
        _read(workspace, model, held.source, held.files)
    return (workspace.project.scoring or {}).get(PATIENTS)


def _question(workspace: Workspace, model: PanelModel, dataset: Dataset) -> Question | None:
    """What the user said of this file's outcome, or else what the model was trained on, if the file has that."""
    table = dataset.reading.table
    trained = model_question(model, table)
    recorded = trained.outcome in table and table[trained.outcome].notna().any()
    return workspace.project.controls.get(_said(model, dataset), trained if recorded else None)


def _said(model: PanelModel, dataset: Dataset) -> str:
    return f"external outcome {hash((model.training, dataset.key))}"


def _ask_outcome(workspace: Workspace, model: PanelModel, dataset: Dataset) -> None:
    def save(question: Question | None) -> None:
        workspace.project.controls[_said(model, dataset)] = question

    asked, places = _question(workspace, model, dataset), st.columns(3)
    outcome = asked.outcome if asked else None
    options = column_options(dataset.column_names, [outcome]) | {"optional": True, "placeholder": "This file has none"}
    choose = lambda new: save(new and Question(new, model.training.positive))  # noqa: E731
    bound(places[0].selectbox, "Outcome column", "external outcome", outcome, choose, **options)
    if asked is None:
        say("With outcomes, the file also shows how well the panel does in patients that it has never seen.", "quiet")
        return
    classes = once(Dataset.classes, dataset, asked.outcome).index.tolist()
    for place, label, role, empty in (
        (places[1], "Positive class", "positive", "Choose"),
        (places[2], "Compared with", "negative", "All the others"),
    ):
        wanted = {name.casefold() for name in getattr(asked, role)}
        chosen = [name for name in classes if name.casefold() in wanted]
        revise = lambda new, role=role: save(replace(replace(asked, negative=()), **{role: new}))  # noqa: E731
        bound(place.multiselect, label, f"external {role}", chosen, revise, options=classes, placeholder=empty)


def validation(workspace: Workspace, model: PanelModel, trained_on: Cohort | None) -> Validation | None:
    """The held file's validation, if it has outcomes. Raises InputError where they cannot be used."""
    dataset = _new_patients(workspace, model)
    if dataset is None or (question := _question(workspace, model, dataset)) is None:
        return None
    job = workspace.project.latest("fit")
    # The open table has the training patients' IDs only while it is the one that the panel was made from.
    opened = workspace.project.dataset if job and workspace.project.is_current(job) else None
    return once(_validate, dataset, model, question, trained_on, opened)


def _validate(
    dataset: Dataset, model: PanelModel, question: Question, trained_on: Cohort | None, opened: Dataset | None
) -> Validation:
    return validate_panel(model, dataset.reading.table, question, trained_on, opened.reading.table if opened else None)


def _show_validation(found: Validation) -> None:
    say(found.verdict(), "verdict")
    for finding in found.left_out:
        say(finding.message, "info")
    show_table(content.measure_table(found.summary), "external-summary", found.summary)
    show_charts(content.validation_charts(found))


def _score_one(model: PanelModel) -> None:
    places = st.columns(3) * math.ceil(len(model.columns) / 3)
    values = {column.name: _ask_value(place, column) for place, column in zip(places, model.columns, strict=False)}
    if all(value is None for value in values.values()):
        say("Enter the patient's values to see their risk, and what drives it.", "quiet")
        return
    patient = model.read(pd.DataFrame([values]))
    say(content.risk_sentence(model, patient), "verdict")
    if patient.notes[0]:
        say(f"Take care: {patient.notes[0]}. A blank is treated as it was in training.", "warning")
    moves = model.contributions(patient.X[0])
    bars = signed_bars(moves["feature"], moves["contribution"], "Change in log-odds from the average patient")
    chart(bars, moves, "contributions")


def _ask_value(place: st.delta_generator.DeltaGenerator, column: Column) -> object:
    # A widget's label is Markdown, so the column's name goes above it as text.
    key, hidden = f"patient {hash(column)}", {"label_visibility": "collapsed"}
    with place.container(gap=None):
        say(f"{column.shown} ({column.unit})" if column.unit else column.shown, "quiet")
        if column.levels:
            return remembered(
                st.selectbox, "Level", key, None, options=column.levels, index=None, placeholder="Blank", **hidden
            )
        hint = f"{column.low:,.10g} to {column.high:,.10g}"
        return remembered(st.number_input, "Value", key, None, format="%g", step=1.0, placeholder=hint, **hidden)


def _hold(workspace: Workspace, name: str, thing: object) -> None:
    workspace.project.hold("scoring", (workspace.project.scoring or {}) | {name: thing})
