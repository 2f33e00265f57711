"""The outcome, its classes, and the preparation of the features."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from mcf.cohort import edits
from mcf.cohort.cohort import require_features
from mcf.cohort.description import cohort_sentence
from mcf.cohort.question import Question
from mcf.project.dataset import Dataset
from mcf.settings.question import IMPUTATIONS
from mcf.tables.wording import counted
from mcf.ui.data.follow_up import ask_follow_up, offer_follow_up
from mcf.ui.memo import once
from mcf.ui.shapes import ask_shapes
from mcf.ui.text import say
from mcf.ui.widgets import bound, column_options, fold_out
from mcf.ui.workspace import Workspace


def ask_question(workspace: Workspace, dataset: Dataset) -> bool:
    """Whether there is an outcome. Raises InputError, below the controls, if the question cannot be answered."""
    outcome, places = workspace.project.draft.outcome, list(st.columns(3))
    save = partial(workspace.project.edit, edits.with_outcome, dataset.reading.table)
    about = "The column that says who had the outcome. This is a suggestion until you have checked it."
    # An empty box can be cleared, and Escape would clear a pick before the server had it.
    names = column_options(dataset.column_names, [outcome], blank="" if outcome else "Choose a column")
    bound(places[0].selectbox, "Outcome", "outcome", outcome, save, help=about, **names)
    if not outcome:
        say("Choose the column that says who had the outcome. If it is in another file, join that above.", "info")
        return False
    _classes(workspace, dataset, places[1], places[2])
    ask_follow_up(workspace.project, dataset)
    require_features(workspace.project.cohort)
    say(cohort_sentence(workspace.project.cohort), "verdict")
    offer_follow_up(workspace.project, dataset)
    return True


def _classes(workspace: Workspace, dataset: Dataset, left: Any, right: Any) -> None:
    question = workspace.project.draft
    counts = once(Dataset.classes, dataset, question.outcome)
    labels = {label: f"{label} ({counted(count, 'row')})" for label, count in counts.items()}
    positive, negative = once(Dataset.sides, dataset, Question(question.outcome, question.positive, question.negative))
    others = {label: shown for label, shown in labels.items() if label not in positive}
    # The browser holds a choice by its label, which has a count in it.
    view = hash((dataset.key, question.outcome))
    bound(
        left.multiselect,
        "The event" if question.time else "Positive class",
        f"positive {view}",
        [label for label in positive if label in labels],
        lambda new: workspace.project.edit(edits.with_positives, new, labels),
        options=labels,
        help="The class that you want to detect, or several. Sensitivity, precision and risks all refer to it.",
        wrap=True,
    )
    bound(
        right.multiselect,
        "Censored" if question.time else "Compared with",
        f"negative {view}",
        [label for label in negative if label in others],
        lambda new: workspace.project.revise(negative=tuple(new)),
        options=others,
        help="Rows of a class that is on neither side are left out.",
        wrap=True,
    )


def offer_preparation(workspace: Workspace) -> None:
    with fold_out("Preparation (logs, scaling, gaps)", "preparation", type="compact") as box:
        if not box.open:
            return
        st.caption("Each of these is learnt from the training patients of each fold, never from those held out.")
        ask_shapes(workspace.project)
        places = st.columns(4, vertical_alignment="bottom")
        _prepare(workspace, places[0].toggle, "Log every number", "log", help="Each that has no negative value.")
        _prepare(workspace, places[1].toggle, "Pareto scaling", "pareto", help="Divide by the root of the SD.")
        _prepare(workspace, places[2].selectbox, "Fill gaps with", "impute", options=IMPUTATIONS)
        limits: dict[str, Any] = {"min_value": 0.0, "max_value": 1.0, "step": 0.05, "format": "percent"}
        _prepare(workspace, places[3].slider, "Most gaps a feature may have", "max_missing", **limits)


def _prepare(workspace: Workspace, widget: Callable, label: str, name: str, **more: Any) -> None:
    def save(new: Any) -> None:
        workspace.project.preparation = replace(workspace.project.preparation, **{name: new})

    bound(widget, label, name, getattr(workspace.project.preparation, name), save, **more)
