"""A panel put to use: a file of new patients, an external validation, or one patient."""

from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from mcf.cohort.cohort import Cohort
from mcf.cohort.question import Question
from mcf.findings import Finding
from mcf.models.panel import PanelModel
from mcf.models.panel.file import parse_model
from mcf.project.dataset import Dataset
from mcf.project.options import changed_options
from mcf.project.project import Project
from mcf.project.reproduce import predict_line
from mcf.project.runs import Job
from mcf.project.scoring import Scoring
from mcf.project.source import Source
from mcf.report.scoring import ScoringReport
from mcf.studies.panel.external import validate_panel
from mcf.studies.panel.validation import Validation
from mcf.ui.memo import once
from mcf.ui.panel.patient import score_one
from mcf.ui.panel.validation import ask_time, offer_recalibrated
from mcf.ui.reading_form import ask_reading
from mcf.ui.sections import show_blocks
from mcf.ui.tables import show_grid
from mcf.ui.text import refusals, say
from mcf.ui.widgets import bound, choice, column_options, download, fold_out, upload
from mcf.views.panel.model import flagged_text, model_section, model_text, risk_table
from mcf.views.panel.nomogram import nomogram_section
from mcf.views.panel.validation import validation_section

RISK_COLUMNS = {
    "risk": st.column_config.NumberColumn(format="percent"),
    "notes": st.column_config.Column(width="large"),
}


def _keep(project: Project, scoring: Scoring | None = None, **changes: Any) -> None:
    project.hold("scoring", replace(scoring or project.scoring, **changes))


def ask_saved_model(project: Project) -> PanelModel | None:
    if file := upload("A saved model (JSON)", "saved model"):
        with refusals(f"{file[0]} was not opened. "):
            _keep(project, saved=parse_model(file[1]), saved_name=file[0])
    if (scoring := project.scoring).saved:
        say(f"Using {scoring.saved_name}.", "quiet")
        st.button("Put this model away", on_click=lambda: _keep(project, saved=None, saved_name=""))
    return scoring.saved


def use_model(project: Project, model: PanelModel, made: Job | None) -> None:
    """`made` is the project's own panel, whose patients are left out of a validation if they trained this model."""
    ways = {"file": "A file of patients", "one": "One patient", "formula": "The formula", "nomogram": "Nomogram"}
    way = choice("Score", "panel use", ways, label_visibility="collapsed")
    if way == "formula":
        show_blocks(model_section(model, model.features).blocks)
        return
    if way == "nomogram":
        show_blocks(nomogram_section(model).blocks)
        return
    say(model_text(model))
    with refusals():
        if way == "file":
            _score_file(project, model, made)
        else:
            score_one(model)


def _ask_patients(project: Project, model: PanelModel) -> Dataset | None:
    scoring = project.scoring
    if file := upload("New patients, with or without their outcomes", "new patients"):
        # A file that cannot be read must not leave the last one's risks on screen.
        _keep(project, scoring.emptied())
        _keep(project, scoring.emptied().read(model, Source(file[0]), dict([file])))
    elif scoring.patients and not scoring.is_by(model):
        _keep(project, scoring.read(model, scoring.patients.source, scoring.patients.files))
    return project.scoring.patients


def _score_file(project: Project, model: PanelModel, made: Job | None) -> None:
    if (dataset := _ask_patients(project, model)) is None:
        names = ", ".join(dict.fromkeys(column.part_of or column.shown for column in model.needs))
        say(f"The file needs these columns, in any order: {names}.", "quiet")
        return
    say(f"{dataset.reading.name}: {dataset.reading.description}", "quiet")
    st.button("Put these patients away", on_click=lambda: _keep(project, project.scoring.emptied()))
    with fold_out("Misread? Change how the file is read", "new reading options", type="compact") as box, refusals():
        if box.open and (source := ask_reading(dataset)):
            _keep(project, project.scoring.read(model, source, dataset.files))
            st.rerun()
    risks, findings = once(_risks, dataset, model)
    say(flagged_text(risks), "verdict")
    with st.container(gap=None):
        for finding in findings:
            say(finding.message, "caution")
    show_grid(
        risks.round({"risk": 3}), "risks", risks, height=min(280, 38 + 35 * len(risks)), column_config=RISK_COLUMNS
    )
    st.subheader("External validation", anchor=False)
    _ask_outcome(project, model, dataset)
    if found := validation(project, model, made):
        show_blocks(once(validation_section, found, False).blocks)
        scoring = project.scoring
        with st.container(horizontal=True):
            download("Validation report", "validation.html", lambda: _report(found, dataset, scoring).html())
            offer_recalibrated(found)


def _report(found: Validation, dataset: Dataset, scoring: Scoring) -> ScoringReport:
    options = changed_options(scoring.question)
    if not found.model.training.horizon:
        options["prevalence"] = found.model.prevalence
    command = predict_line(scoring.saved_name or "model.json", dataset.source, options)
    return ScoringReport.validated(found, dataset.reading, dataset.sha256, command)


def _risks(dataset: Dataset, model: PanelModel) -> tuple[pd.DataFrame, tuple[Finding, ...]]:
    patients = model.read(dataset.reading.table)
    return risk_table(model, dataset.reading.table, patients), (*dataset.reading.findings, *patients.findings)


def _ask_outcome(project: Project, model: PanelModel, dataset: Dataset) -> None:
    def save(question: Question | None) -> None:
        _keep(project, question=question)

    def choose(outcome: str | None) -> None:
        save(Question(outcome, model.training.positive) if outcome else None)

    def revise(question: Question, role: str, classes: Any) -> None:
        save(replace(replace(question, negative=()), **{role: classes}))

    asked, places = project.scoring.question, st.columns(3)
    outcome = asked.outcome if asked else None
    options = column_options(dataset.column_names, [outcome]) | {"optional": True, "placeholder": "This file has none"}
    bound(places[0].selectbox, "Outcome column", "external outcome", outcome, choose, **options)
    if asked is None:
        say("With outcomes, the file also shows how well the model does in patients that it has never seen.", "quiet")
        return
    classes = once(Dataset.classes, dataset, asked.outcome).index.tolist()
    for place, label, role, empty in (
        (places[1], "Event" if model.training.horizon else "Positive class", "positive", "Choose"),
        (places[2], "Censored" if model.training.horizon else "Compared with", "negative", "All the others"),
    ):
        wanted = {name.casefold() for name in getattr(asked, role)}
        chosen = [name for name in classes if name.casefold() in wanted]
        bound(
            place.multiselect,
            label,
            f"external {role}",
            chosen,
            partial(revise, asked, role),
            options=classes,
            placeholder=empty,
        )
    if model.training.horizon:
        ask_time(asked, model.training, dataset, save)


def validation(project: Project, model: PanelModel, made: Job | None) -> Validation | None:
    """That of the patients whom this model scored, if they have outcomes. Raises InputError for unusable ones."""
    scoring = project.scoring
    if not (scoring.is_by(model) and scoring.patients and scoring.question):
        return None
    trained_on, opened = (made.result.cohort, project.table_of(made)) if made else (None, None)
    return once(_validate, scoring.patients, model, scoring.question, trained_on, opened)


def _validate(
    dataset: Dataset, model: PanelModel, question: Question, trained_on: Cohort | None, opened: Dataset | None
) -> Validation:
    training_table = opened.reading.table if opened else None
    return validate_panel(model, dataset.reading.table, question, trained_on, training_table, dataset.reading.name)
