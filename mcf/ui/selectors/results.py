"""A selector study on screen, and its short history."""

from typing import Any

import pandas as pd
import streamlit as st

from mcf.figures.selectors import auc_by_size, selector_roc
from mcf.project.runs import Job
from mcf.report.files import csv_bytes
from mcf.selectors import SELECTORS
from mcf.settings.selection import LINEAR_CLASSIFIERS
from mcf.studies.selectors import ALL_FEATURES, SELECTOR_LABELS, SelectorStudy
from mcf.ui.charts import show_charts
from mcf.ui.memo import once
from mcf.ui.runs import ahead_so_far
from mcf.ui.selectors.history import show_history
from mcf.ui.tables import show_table
from mcf.ui.text import explain, say
from mcf.ui.widgets import choice, download, remembered
from mcf.ui.workspace import Workspace
from mcf.views.sections import Chart
from mcf.views.selectors import paper_table, threshold_note


def ask_size(study: SelectorStudy) -> int:
    """The number of features shown, which the Selectors and Features screens share."""
    if len(study.sizes) == 1:
        return study.sizes[0]
    return remembered(st.select_slider, "Number of features", "size", study.headline_size, options=study.sizes)


def show_result(workspace: Workspace, job: Job) -> dict[str, Any]:
    """Returns what is being shown, for the report."""
    study: SelectorStudy = job.result
    opening, (left, right) = st.container(), st.columns(2, gap="medium")
    with left:
        size = ask_size(study)
    with right:
        classifier = choice("Classifier", "classifier", LINEAR_CLASSIFIERS)
    with opening:
        folds = study.settings.folds * study.settings.repeats
        so_far = f"After {len(study.fits)} of {folds} folds: " if len(study.fits) < folds else ""
        if job.running:
            rows = study.at(classifier, size)
            say(so_far + ahead_so_far(rows[rows["method"] != ALL_FEATURES], SELECTOR_LABELS), "verdict")
        else:
            say(so_far + once(SelectorStudy.verdict, study, classifier, size), "verdict")
    charts = st.container()
    say(f"Held-out performance with {study.size_text(size)}, and 95% intervals", "caption")
    show_table(once(_table, study, classifier, size), "selector-summary", lambda: study.summary)
    say(f"{threshold_note(study)} The best size, picked from these curves, looks better than it is.", "quiet")
    if job.finished:
        _next_steps(workspace, study, size)
    earlier = show_history(workspace, job, classifier, size)
    with charts:
        show_charts(_charts(study, classifier, size, earlier) if earlier else once(_charts, study, classifier, size))
    with st.expander("What the selectors do"):
        explain(SELECTORS[key] for key in study.settings.selectors)
    return {"classifier": classifier, "size": size}


def _charts(study: SelectorStudy, classifier: str, size: int, earlier: SelectorStudy | None = None) -> list[Chart]:
    curves, rows = study.roc(classifier, size), study.under(classifier)
    behind = earlier.roc(classifier, size) if earlier and size in earlier.sizes else None
    by_size = auc_by_size(rows, size, earlier.under(classifier) if earlier else None)
    return [
        Chart(
            "selector-roc",
            "ROC curves, with mean AUC",
            selector_roc(curves, study.at(classifier, size), behind),
            curves,
        ),
        Chart("auc-by-size", "AUC by number of features", by_size, rows),
    ]


def _table(study: SelectorStudy, classifier: str, size: int) -> pd.DataFrame:
    return paper_table(study.at(classifier, size)).drop(columns="Features")


def _next_steps(workspace: Workspace, study: SelectorStudy, size: int) -> None:
    def feature_list() -> bytes:
        workspace.project.note_ranking_seen()
        return csv_bytes(pd.concat(study.ranked(key, size) for key in study.settings.selectors))

    with st.container(horizontal=True, vertical_alignment="center"):
        download("Download the feature list", "features.csv", feature_list, type="primary")
        st.page_link("pages/features.py", label="Inspect the top features", icon=":material/arrow_forward:")
