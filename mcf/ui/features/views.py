"""The parts of the Features screen."""

from dataclasses import replace

import numpy as np
import streamlit as st

from mcf.cohort.examples import true_features
from mcf.studies.selectors import SELECTOR_LABELS, SelectorStudy
from mcf.ui.charts import chart_row, show_chart
from mcf.ui.memo import once
from mcf.ui.sections import show_blocks, show_folded, show_section
from mcf.ui.selectors.results import ask_size
from mcf.ui.widgets import MOST_OPTIONS, choice, remembered
from mcf.ui.workspace import Workspace
from mcf.views.common import first_of
from mcf.views.features import agreement, how_chosen, one_feature, ranking, volcano
from mcf.views.sections import Chart


def show_ranking(workspace: Workspace, study: SelectorStudy) -> tuple[str, int]:
    """Returns the selector and the size that are shown."""
    opening, (left, right) = st.container(), st.columns([3, 2], gap="medium")
    with left:
        selector = choice("Ranked by", "ranked by", {key: SELECTOR_LABELS[key] for key in study.settings.selectors})
    with right:
        size = ask_size(study)
    known = true_features(workspace.project.dataset.source.example) if workspace.project.dataset else ()
    show_section(once(ranking, study, selector, size, known), titled=False, opening=opening)
    return selector, size


def show_volcano(workspace: Workspace, study: SelectorStudy) -> None:
    def choose(position: object) -> None:
        if isinstance(position, int) and position in study.ranks.index:
            workspace.project.controls["feature"] = study.cohort.features["label"].iat[position]

    for section in once(volcano, study):
        workspace.project.note_ranking_seen()
        st.subheader(section.title, anchor=False)
        (block,) = section.blocks
        assert isinstance(block, Chart)
        show_chart(replace(block, note=f"{block.note} Click one to see its details below."), choose)


def show_feature(workspace: Workspace, study: SelectorStudy, selector: str) -> None:
    heading, positions = st.container(), once(_positions, study, selector, workspace.project.controls.get("feature"))
    label = f"Feature, best first{first_of(len(positions), len(study.ranks))}"
    chosen = remembered(st.selectbox, label, "feature", next(iter(positions)), options=list(positions))
    section = once(one_feature, study, positions[chosen])
    heading.subheader(section.title, anchor=False)
    for place, block in zip(chart_row("feature", len(section.blocks)), section.blocks, strict=True):
        with place:
            show_blocks([block])


def _positions(study: SelectorStudy, selector: str, clicked: str | None) -> dict[str, int]:
    labels = study.ranked(selector, study.headline_size)["label"]
    labels = labels[(np.arange(len(labels)) < MOST_OPTIONS) | (labels == clicked)]
    return dict(zip(labels.tolist(), labels.index.tolist(), strict=True))


def offer_details(study: SelectorStudy, selector: str, size: int) -> None:
    for section in (*once(how_chosen, study, selector), once(agreement, study, size)):
        show_folded(section)
