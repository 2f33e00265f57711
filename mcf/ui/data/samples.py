"""Quality controls and normalisation, for tables that have QC rows or many measurements."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from mcf.cohort.components import MANY_MEASUREMENTS
from mcf.cohort.normalisation import BY_COLUMN, may_be_assayed
from mcf.cohort.question import technical_in
from mcf.errors import InputError
from mcf.project.dataset import Dataset
from mcf.project.project import Project
from mcf.settings.question import NORMALISATIONS, Question
from mcf.tables.column import columns_of
from mcf.ui.memo import once
from mcf.ui.widgets import bound, column_options, fold_out

WAYS = {"": "None", **NORMALISATIONS, BY_COLUMN: "By a column, such as creatinine"}


def offer_samples(project: Project, dataset: Dataset) -> None:
    question, numbers = project.draft, once(_numbers, dataset)
    has_qc = once(_has_qc, dataset, Question(question.outcome, question.positive, question.negative))
    normalises = bool(len(numbers) >= MANY_MEASUREMENTS or has_qc or question.normalise or question.normalise_by)
    if not normalises:
        return
    with fold_out("QC samples and normalisation" if has_qc else "Normalisation", "samples", type="compact") as box:
        if box.open and has_qc:
            _ask_qc(project)
        if box.open:
            _ask_normalisation(project, numbers)


def _numbers(dataset: Dataset) -> list[str]:
    columns = columns_of(dataset.reading.table).values()
    return [column.name for column in columns if column.kind == "number" and may_be_assayed(column)]


def _has_qc(dataset: Dataset, question: Question) -> bool:
    try:
        return bool(technical_in(dataset.reading.table, question).any())
    except InputError:
        return False


def _ask_qc(project: Project) -> None:
    question, (left, right, _) = project.draft, st.columns(3, vertical_alignment="bottom")
    about = (
        "QC, pooled and blank samples, calibrators and control wells, by the outcome, the sample's type or its name."
    )
    _ask(project, left.toggle, "Recognise QC samples", "find_qc", question.find_qc, help=about)
    bound(
        right.number_input,
        "Highest relative SD in the pooled QC samples (%)",
        "max_rsd",
        100 * question.max_rsd,
        lambda new: project.revise(max_rsd=new / 100),
        min_value=0.0,
        step=5.0,
        format="%g",
        disabled=not question.find_qc,
        help="A measurement that varies more than this in one and the same material is left out. 0 lifts the filter.",
    )


def _ask_normalisation(project: Project, numbers: list[str]) -> None:
    question, places = project.draft, st.columns(3)
    way = BY_COLUMN if question.normalise_by is not None else question.normalise or ""

    def save(new: str) -> None:
        likely = next((name for name in numbers if name.casefold().startswith(("creatinin", "kreatinin"))), "")
        by = likely if new == BY_COLUMN else None
        project.revise(normalise=new if new in NORMALISATIONS else None, normalise_by=by)

    about = "Evens out how dilute the samples are. A model then needs the same columns of every new sample."
    bound(places[0].selectbox, "Normalise each sample", "normalise", way, save, options=WAYS, help=about)
    if way == BY_COLUMN:
        names = column_options(numbers, [question.normalise_by], blank="Choose a column")

        def divide(new: str) -> None:
            project.revise(normalise=None, normalise_by=new)

        bound(places[1].selectbox, "Divide by", "normalise_by", question.normalise_by, divide, **names)
    if way:
        about = "Categories, 0/1 flags and numbers with names such as age, weight or batch are always left as recorded."
        spared = list(question.as_recorded)
        field = places[2 if way == BY_COLUMN else 1].multiselect
        _ask(project, field, "Leave as recorded", "as_recorded", spared, help=about, **column_options(numbers, spared))


def _ask(project: Project, widget: Callable, label: str, name: str, value: Any, **more: Any) -> None:
    bound(widget, label, name, value, lambda new: project.revise(**{name: new}), **more)
