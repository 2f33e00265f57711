"""The simulation on the Learn screen: one condition under sliders, and the paper's whole grid."""

import math
from typing import Any

import streamlit as st

from mcf.project.runs import Job
from mcf.report.studies import Run
from mcf.settings.imbalance import SimulationSettings
from mcf.studies.registry import STUDIES
from mcf.studies.simulation import plan_simulation, ratio_label
from mcf.ui.memo import once
from mcf.ui.runs import run_controls, take_away
from mcf.ui.sections import show_section
from mcf.ui.session import current_tab
from mcf.ui.widgets import bound, remembered
from mcf.ui.workspace import Workspace
from mcf.views import simulation as views

RATIOS = ((1, 19), (1, 9), (1, 4), (1, 3), (2, 3), (1, 1))
NOISE = (0, 20, 50, 100, 200, 500, 1000)
CORRELATIONS = tuple(tenths / 10 for tenths in range(10))
REPEATS = (5, 10, 20, 50, 100)
SIZES = {"minority": 40, "majority": 360}
SIZE_STEP, MOST_PATIENTS = 5, 600


def show_lab(workspace: Workspace) -> None:
    st.markdown(
        "These patients are made up, so the best possible AUC is known: **θ**. Twenty features carry the signal. "
        "Move a slider, and see how far below θ each method stays."
    )
    controls, results = st.columns([1, 2.6], gap="large")
    with controls:
        settings = _ask_condition()
    with results:
        _show(run_controls(workspace, "lab", plan_simulation, settings, "Run again", uses_table=False, by_itself=True))


def show_papers_grid(workspace: Workspace) -> None:
    st.markdown(
        "The paper's 16 conditions, each drawn many times: a best possible AUC (θ) of 0.85 or 0.95, 0 or 500 noise "
        "features, and four ratios from 1:19 to 2:3. With 100 repeats, as in the paper, this takes minutes. "
        "The table fills in as it goes, and you can leave the page."
    )
    repeats = _dial(st.select_slider, "Repeats", "grid repeats", REPEATS[-1], options=(2, *REPEATS), width=420)
    settings, label = SimulationSettings(repeats=repeats), "Run the paper's whole grid"
    _show(run_controls(workspace, "simulate", plan_simulation, settings, label, False, lambda *_: math.inf))


def _dial(widget: Any, label: str, key: str, default: Any, **more: Any) -> Any:
    return remembered(widget, label, key, default, kept_in=current_tab().dials, **more)


def _ask_condition() -> SimulationSettings:
    _ask_ratio()
    limits = {"min_value": SIZE_STEP, "max_value": MOST_PATIENTS, "step": SIZE_STEP}
    about = "The paper also grows 100 and 100 training patients to 300 and 100. The test set always has 400."
    minority = _dial(st.slider, "Training patients with the outcome", "minority", SIZES["minority"], **limits)
    majority = _dial(st.slider, "Training patients without it", "majority", SIZES["majority"], help=about, **limits)
    theta = _dial(st.slider, "Best possible AUC (θ)", "theta", 0.85, min_value=0.5, max_value=0.99, step=0.01)
    noise = _dial(st.select_slider, "Features that are pure noise", "noise", 0, options=NOISE)
    about = "Within each block of 20 features. The signal is adjusted so that θ stays the ceiling."
    correlation = _dial(st.select_slider, "Correlation", "correlation", 0.0, options=CORRELATIONS, help=about)
    return SimulationSettings(
        repeats=_dial(st.select_slider, "Repeats", "lab repeats", 20, options=REPEATS),
        theta=(round(theta, 2),),
        noise=(noise,),
        minority=(minority,),
        majority=(majority,),
        correlation=correlation,
    )


def _ask_ratio() -> None:
    """It shows the ratio of the two size sliders, and moves them while keeping their total."""
    minority, majority = (current_tab().dials.get(name, size) for name, size in SIZES.items())

    def share_out(ratio: float) -> None:
        total = minority + majority
        rare = max(1, round(total * ratio / (1 + ratio) / SIZE_STEP)) * SIZE_STEP
        current_tab().dials.update(minority=min(rare, MOST_PATIENTS), majority=min(total - rare, MOST_PATIENTS))

    options = {rare / common: ratio_label(rare, common) for rare, common in [(minority, majority), *RATIOS]}
    label, options = "Imbalance (with the outcome to without)", dict(sorted(options.items()))
    bound(st.select_slider, label, "ratio", minority / majority, share_out, options=options)


def _show(job: Job | None) -> None:
    if job is None or job.result is None:
        return
    show_section(once(views.results, job.result, job.running), titled=False, across=1)
    if not job.running:
        take_away(Run(STUDIES["simulate"], job.settings, job.result, None, done=len(job.parts), total=job.total))
