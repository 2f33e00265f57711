"""What a threshold means in patients."""

import numpy as np
import streamlit as st

from mcf.settings.imbalance import Arm
from mcf.stats.thresholds import of_thousand
from mcf.studies.imbalance.scores import HeldOut
from mcf.studies.imbalance.study import ImbalanceStudy
from mcf.ui.text import say
from mcf.ui.widgets import for_outcome, remembered
from mcf.views.imbalance import arm_label
from mcf.views.imbalance_text import thousand_text

STEPS = 60


def ask_prevalence(study: ImbalanceStudy) -> float:
    own = float(study.cohort.y.mean())
    about = (
        "The prevalence. A case–control table does not show it. Predictive values and the counts of patients below "
        "follow this figure; AUC, sensitivity and specificity do not depend on it."
    )
    label = "Share with the outcome where you would use this (%)"
    limits = {"min_value": 0.1, "max_value": 99.9, "step": 1.0, "format": "%.1f", "width": 380}
    given = remembered(
        st.number_input,
        label,
        for_outcome("imbalance prevalence"),
        None,
        placeholder=f"{100 * own:.1f}, as in this table",
        help=about,
        **limits,
    )
    return own if given is None else given / 100


@st.fragment
def show_threshold(study: ImbalanceStudy, prevalence: float) -> None:
    st.subheader("What would it mean for 1,000 patients?", anchor=False)
    answer, (left, right) = st.container(), st.columns([2, 3], gap="large")
    arms = {arm_label(arm): own for arm, own in study.arms.items() if not np.isnan(own.calls["threshold"])}
    if not arms:
        say("Too few patients have been scored to choose a threshold.", "info")
        return
    leader = arm_label(Arm(study.standings["leader"].iloc[0], study.views[0]))
    start = leader if leader in arms else next(iter(arms))
    name = remembered(left.selectbox, "Method", "threshold method", start, options=list(arms))
    with right:
        rates, note = _ask_threshold(arms[name], name)
    counts = of_thousand(*rates, prevalence)
    with answer:
        say(thousand_text(*rates, prevalence), "verdict")
    cells = {
        "Flagged": counts.flagged,
        "Found": counts.caught,
        "False alarms": counts.false_alarms,
        "Missed": counts.missed,
    }
    for column, (label, count) in zip(st.columns(len(cells)), cells.items(), strict=True):
        column.metric(label, f"{count:,}", border=True)
    say(f"Prevalence {prevalence:.1%}, sensitivity {rates[0]:.0%}, specificity {rates[1]:.0%}. {note}", "quiet")


def _ask_threshold(own: HeldOut, name: str) -> tuple[tuple[float, float], str]:
    """Sensitivity and specificity, and where they come from."""
    youden, style = float(own.calls["threshold"]), ".1%" if own.gives_risks else ".3f"
    scores = own.scores
    # Steps through all patients' scores and through the positives', so that both ends can be set finely.
    cuts = np.concatenate([np.quantile(part, np.linspace(0, 1, STEPS)) for part in (scores, scores[own.y])])
    steps = {format(cut, style): float(format(cut, ".3f")) for cut in cuts}
    options = {cut: label for label, cut in steps.items()} | {youden: f"{youden:{style}} (Youden)"}
    label = "Flag a patient above a risk of" if own.gives_risks else "Flag a patient above a score of (not a risk)"
    about = "The model's own output, as learnt at this table's share of outcomes."
    cut = remembered(
        st.select_slider, label, f"threshold {name}", youden, options=dict(sorted(options.items())), help=about
    )
    if cut == youden:
        rates = float(own.calls["sensitivity"]), float(own.calls["specificity"])
        return rates, "Youden's threshold was chosen without the patients whom it is applied to."
    return own.rates_above(cut), "A threshold that you pick by watching these counts will do a little worse elsewhere."
