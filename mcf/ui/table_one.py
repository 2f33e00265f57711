"""Table 1 on the Data screen. What is picked here also goes into every report."""

from typing import Any

import streamlit as st

from mcf.cohort.cohort import Cohort
from mcf.cohort.table_one import table_one
from mcf.cohort.variables import describable
from mcf.project.project import Project
from mcf.report.files import csv_bytes
from mcf.ui.memo import once
from mcf.ui.sections import show_section
from mcf.ui.widgets import bound, column_options, download, for_outcome, remembered
from mcf.views.cohort import describe_patients
from mcf.views.sections import Section

VARIABLES, P_VALUES = "table 1 variables", "table 1 p-values"


def asked_of_table_one(project: Project, cohort: Cohort) -> dict[str, Any]:
    """As a study's options."""
    offered = set(once(describable, cohort))
    names = tuple(name for name in project.controls.get(VARIABLES, ()) if name in offered)
    return {"describe": names, "p_values": cohort.time is None and bool(project.controls.get(for_outcome(P_VALUES)))}


def show_table_one(project: Project, cohort: Cohort) -> None:
    st.subheader("How do the classes differ?" if cohort.time is None else "Who had the event?", anchor=False)
    job, names = project.latest("fit"), asked_of_table_one(project, cohort)["describe"]
    panel = job.result if job and job.finished and project.is_current(job) else None
    picker, switch = st.columns([4, 1], vertical_alignment="bottom")
    with picker:
        bound(
            st.multiselect,
            "Variables, here and in reports",
            VARIABLES,
            list(names),
            lambda new: project.controls.update({VARIABLES: new}),
            placeholder="The panel's" if panel else "The first few, until there is a panel",
            **column_options(once(describable, cohort), names),
        )
    with switch:
        about = "They rank the columns, so columns that you pick or drop afterwards make a model's AUC optimistic."
        p_values = cohort.time is None and remembered(st.toggle, "p-values", for_outcome(P_VALUES), False, help=about)
    ranks = p_values
    if panel and not names:
        names = tuple(panel.cohort.features["column"].iloc[panel.final.prepared.columns].unique())
        ranks = p_values or not panel.settings.predictors
    show_section(Section("", (once(describe_patients, cohort, names, p_values),), ranks=ranks), titled=False)

    def whole() -> bytes:
        return csv_bytes(table_one(cohort, cohort.columns))

    download("Download this table for every column in use", "table-1-all.csv", whole, type="tertiary")
