"""The outcome, the classes, the columns to use, and their preparation."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from mcf.cohort.cohort import require_features
from mcf.cohort.description import cohort_sentence
from mcf.cohort.preparation import IMPUTATIONS
from mcf.cohort.question import Question
from mcf.errors import InputError
from mcf.ui.dataset import Dataset
from mcf.ui.memo import once
from mcf.ui.text import say
from mcf.ui.widgets import bound, column_options, fold_out
from mcf.ui.workspace import Workspace


def ask_question(workspace: Workspace, dataset: Dataset) -> None:
    """Raises InputError, below the controls, while the question cannot be answered."""
    question, names = workspace.question, dataset.column_names
    outcome, places = question.outcome if question else None, list(st.columns(3))
    save = partial(_set_outcome, workspace, dataset)
    about = "The column that says who had the outcome. This is a suggestion until you have checked it."
    bound(places[0].selectbox, "Outcome", "outcome", outcome, save, help=about, **column_options(names, [outcome]))
    if question is None:
        raise InputError("Choose the column that says who had the outcome. If it is in another file, join that above.")
    counts = once(Dataset.classes, dataset, question.outcome)
    _classes(workspace, question, {label: f"{label} ({count:,})" for label, count in counts.items()}, places)
    left, right = st.columns([2, 1])
    about = "Leave out whatever would not be known when the prediction is made."
    _columns(workspace, left.multiselect, "Columns to leave out", "drop", names, placeholder="None", help=about)
    _patient_column(workspace, question, names, right)
    require_features(workspace.cohort)
    say(cohort_sentence(workspace.cohort), "verdict")


def _set_outcome(workspace: Workspace, dataset: Dataset, outcome: str) -> None:
    question = replace(workspace.question or Question(outcome), outcome=outcome, negative=None)
    workspace.question = question.with_suggested_positive(dataset.reading.table)


def _classes(workspace: Workspace, question: Question, labels: dict[str, str], places: list[Any]) -> None:
    bound(
        places[1].selectbox,
        "Positive class",
        "positive",
        question.positive if question.positive in labels else None,
        lambda new: workspace.revise(positive=new, negative=None if new == question.negative else question.negative),
        options=labels,
        help="The class that you want to detect. Sensitivity, precision and risks all refer to it.",
    )
    others = {label: shown for label, shown in labels.items() if label != question.positive}
    options = {"": "All the other classes", **others} if len(others) > 1 else {"": next(iter(others.values()))}
    value = question.negative if question.negative in options else ""
    bound(
        places[2].selectbox,
        "Compared with",
        "negative",
        value,
        lambda new: workspace.revise(negative=new or None),
        options=options,
    )


def _patient_column(workspace: Workspace, question: Question, names: list[str], place: Any) -> None:
    try:
        group = workspace.cohort.question.group
    except InputError:
        group = question.group
    bound(
        place.selectbox,
        "Patient column",
        "group",
        group or "",
        lambda new: workspace.revise(group=new),
        format_func=lambda name: name or "None: each row is a patient",
        help="If a patient has several rows, all of them stay on one side of every split.",
        **column_options(["", *names], [group]),
    )


def _columns(workspace: Workspace, widget: Callable, label: str, role: str, names: list[str], **more: Any) -> None:
    chosen = list(getattr(workspace.question, role))
    save = lambda new: workspace.revise(**{role: tuple(new)})  # noqa: E731
    bound(widget, label, role, chosen, save, **column_options(names, chosen), wrap=True, **more)


def expert_settings(workspace: Workspace, dataset: Dataset) -> None:
    with fold_out("Column kinds and preparation (logs, scaling, gaps)", "preparation", type="compact") as box:
        if not box.open or workspace.question is None:
            return
        names, (left, right) = dataset.column_names, st.columns(2)
        hint = "Choose columns, or type to match many"
        _columns(workspace, left.multiselect, "Treat as numbers", "numbers", names, placeholder=hint)
        _columns(workspace, right.multiselect, "Treat as categories", "categories", names, placeholder=hint)
        st.caption("Each of these is learnt from the training patients of each fold, never from those held out.")
        places = st.columns(4, vertical_alignment="bottom")
        _prepare(workspace, places[0].toggle, "Take logs", "log", help="Of each number that has no negative value.")
        _prepare(workspace, places[1].toggle, "Pareto scaling", "pareto", help="Divide by the root of the SD.")
        _prepare(workspace, places[2].selectbox, "Fill gaps with", "impute", options=IMPUTATIONS)
        limits: dict[str, Any] = {"min_value": 0.0, "max_value": 1.0, "step": 0.05, "format": "percent"}
        _prepare(workspace, places[3].slider, "Most gaps a feature may have", "max_missing", **limits)


def _prepare(workspace: Workspace, widget: Callable, label: str, name: str, **more: Any) -> None:
    def save(new: Any) -> None:
        workspace.preparation = replace(workspace.preparation, **{name: new})

    bound(widget, label, name, getattr(workspace.preparation, name), save, **more)
