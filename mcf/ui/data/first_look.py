"""The samples on their leading components, for a table of many measurements."""

import streamlit as st

from mcf.arrays import Ints
from mcf.cohort.cohort import Cohort
from mcf.project.dataset import Dataset
from mcf.project.project import Project
from mcf.tables import as_labels
from mcf.ui.memo import once
from mcf.ui.sections import show_section
from mcf.ui.text import refusals
from mcf.ui.widgets import remembered
from mcf.views.first_look import first_look, look_at


def show_first_look(project: Project, cohort: Cohort, dataset: Dataset) -> None:
    """It comes last on its screen, so that nothing waits for it."""
    with refusals():
        if (look := once(look_at, cohort, project.preparation)) is None:
            return
        opening, columns = st.container(), [colouring.column for colouring in look.colourings]
        chosen = columns[:2]
        if len(columns) > 2:
            chosen[1] = remembered(st.selectbox, "Site or batch", "colour by", columns[1], options=columns[1:])
        names = _sample_names(cohort, dataset, cohort.rows[look.rows])
        show_section(first_look(look, chosen, names), opening=opening)


def _sample_names(cohort: Cohort, dataset: Dataset, rows: Ints) -> list[str]:
    """From the ID column, or else the row's number in the table."""
    ids = [name for name, column in cohort.described.items() if column.reason == "identifier"]
    numbers = [f"row {row + 1}" for row in rows]
    if not (column := next(iter(ids), cohort.question.group)):
        return numbers
    labels = as_labels(dataset.cells(column).iloc[rows]).astype("str").fillna("")
    return [label or number for label, number in zip(labels, numbers, strict=True)]
