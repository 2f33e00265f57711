"""What a threshold means in patients."""

from dataclasses import replace

import numpy as np
import streamlit as st

from mcf.report.studies import Run
from mcf.studies.imbalance.scores import HeldOut
from mcf.studies.imbalance.study import ImbalanceStudy
from mcf.ui.runs import take_away
from mcf.ui.sections import show_section
from mcf.ui.widgets import remembered
from mcf.views.imbalance import arm_label, thousand
from mcf.views.imbalance_text import threshold_label


@st.fragment
def show_threshold(run: Run) -> None:
    """The downloads follow the threshold, so they are drawn again with it."""
    study: ImbalanceStudy = run.result
    opening, (left, right) = st.container(), st.columns([2, 3], gap="large")
    arms = {arm.key: arm for arm, held in study.arms.items() if not np.isnan(held.usual_threshold)}
    if arms:
        leader, labels = study.shown_arm.key, {key: arm_label(arm) for key, arm in arms.items()}
        with left:
            start = leader if leader in arms else next(iter(arms))
            key = remembered(st.selectbox, "Method", "threshold method", start, options=labels)
        with right:
            threshold = _ask_threshold(study.arms[arms[key]], key)
        named = None if key == leader and threshold is None else key
        run = run.showing(replace(run.settings, show_method=named, threshold=threshold))
    show_section(thousand(run.result), opening=opening)
    take_away(run)


def _ask_threshold(held: HeldOut, key: str) -> float | None:
    """None while it is at Youden's."""
    usual = held.usual_threshold
    stops = {cut: threshold_label(cut, held) + (" (Youden)" if cut == usual else "") for cut in held.thresholds}
    label = (
        "Flag a patient above this risk" if held.gives_risks else "Flag a patient above this score (it is not a risk)"
    )
    about = "The model's own output, as learnt at this table's share of outcomes."
    cut = remembered(st.select_slider, label, f"threshold {key}", usual, options=stops, help=about)
    return None if cut == usual else cut
