"""How good a panel is: in held-out patients, in groups of them, and against luck."""

from dataclasses import replace

import pandas as pd

from mcf.figures.calibration import calibration_plot
from mcf.figures.features import distribution, own_roc
from mcf.figures.panel import auc_by_group, decision_curve, shuffled_aucs
from mcf.stats.intervals import Estimate
from mcf.stats.thresholds import of_thousand
from mcf.studies.comparison import MEASURE_LABELS
from mcf.studies.panel.checks import GroupCheck, ShuffleTest
from mcf.studies.panel.risks import Risks
from mcf.studies.panel.study import PanelStudy
from mcf.views.common import at_horizon
from mcf.views.panel.tables import marked, measure_table, with_aucs
from mcf.views.sections import Chart, Section, Table, Text

LEFT_OUT = "Each site was tested on a model that the whole procedure made from the other sites."
SITE_NOTE = f"{LEFT_OUT} Intervals are DeLong's."
SUBGROUP_NOTE = "Each AUC is the mean over the outer folds, among the subgroup's held-out patients."
GROUPS = {"subgroup": ("Subgroups", "23a", SUBGROUP_NOTE), "site": ("Sites", "12d, 23b", SITE_NOTE)}
AT_HORIZON = "Events are those of the whole follow-up. The share (Kaplan–Meier) and the mean risk are by the horizon."
TIMED_NOTES = {
    "subgroup": f"{SUBGROUP_NOTE.replace('AUC', 'C-index')} {AT_HORIZON}",
    "site": f"{LEFT_OUT} Intervals are score intervals. {AT_HORIZON}",
}


def performance_section(study: PanelStudy) -> Section:
    measures, horizon = study.measures, study.cohort.horizon_text
    prevalence = study.held_out.prevalence if horizon else study.model.prevalence
    counts = of_thousand(float(measures["sensitivity"].value), float(measures["specificity"].value), prevalence)
    who = (
        f", {prevalence:.1%} of whom have the event by {horizon}"
        if horizon
        else f" at a prevalence of {prevalence:.1%}"
    )
    thousand = (
        f"Of 1,000 patients{who}, the {study.model.training.noun} would find {counts.caught} of "
        f"the {counts.caught + counts.missed} cases, and flag {counts.false_alarms} others by mistake"
    )
    caption = f"Held-out performance, by {'' if study.settings.predictors else 'nested '}cross-validation"
    note = (
        f"The C-index covers the whole follow-up. The rest hold at {horizon}: a case has had the event by then, and "
        "patients are weighted to make up for those whose follow-up ended sooner."
    )
    table = Table("panel-summary", caption, measure_table(measures), study.summary, note if horizon else "")
    classes = study.cohort.positive, study.cohort.negative
    charts = risk_charts(
        "panel", study.roc, study.auc, study.held_out, study.held_out.at_prevalence(prevalence), classes, horizon
    )
    charts = [replace(chart, caption=marked(chart.caption, study.auc)) for chart in charts]
    return Section("Performance", (Text(f"{marked(thousand, study.auc)}."), table, *charts), "23a (part)")


def group_section(check: GroupCheck, number: int = 1) -> Section:
    """`number` tells one result's checks apart in the names of their downloads."""
    (title, tripod, note), table, name = GROUPS[check.kind], check.summary, f"panel-{check.kind}s-{number}"
    verdict = Text(check.verdict(), "verdict" if check.auc.honest else "warning")
    measure, note = MEASURE_LABELS[check.key], note if check.key == "auc" else TIMED_NOTES[check.kind]
    figure = auc_by_group(table[check.kind], check.auc, measure)
    chart = Chart(f"{name}-{measure.lower()}", f"{measure} by {check.column}", figure, table)
    shown = Table(name, f"By {check.column}", with_aucs(table, check.auc, check.key), table, note)
    # Without intervals, subgroups are only part of the answer.
    claimed = tripod if check.auc.honest else tripod.replace("23a", "23a (part)")
    return Section(f"{title} by {check.column}", (verdict, shown, chart), claimed)


def luck_section(test: ShuffleTest) -> Section:
    caption = "The whole nested procedure, on shuffled outcomes"
    chart = Chart(
        "panel-shuffles", caption, shuffled_aucs(test.summary, test.observed, MEASURE_LABELS[test.key]), test.summary
    )
    return Section("Shuffled-outcome test", (Text(test.verdict(), "verdict"), chart))


def risk_charts(
    name: str,
    roc: pd.DataFrame,
    auc: Estimate,
    seen: Risks,
    decided: Risks,
    classes: tuple[str, str],
    horizon: str = "",
) -> list[Chart]:
    """`horizon` is in words, for a time to an event."""
    benefit, at = decided.decision_curve, at_horizon(horizon)
    here = f"These patients have a prevalence of {seen.prevalence:.1%}."
    there = f"This is at a prevalence of {decided.prevalence:.1%}."
    if seen.target.horizon is not None:
        here, there = "Observed risks are Kaplan–Meier estimates.", "Patients are weighted for censoring."
    means = f"On the diagonal, a risk means what it says. {here}"
    useful = f"The model helps where its line is highest. {there}"
    charts = [
        Chart(f"{name}-roc", f"ROC curve{at}", own_roc(roc, "Model", auc), roc, "The nearer the top left, the better."),
        Chart(f"{name}-calibration", f"Calibration{at}", calibration_plot(seen.calibration), seen.calibration, means),
        Chart(f"{name}-decision-curve", f"Decision curve{at}", decision_curve(benefit), benefit, useful),
    ]
    # A censored patient is in neither class, so a time to an event has its risk groups instead.
    return [*charts, _by_outcome(name, seen, classes, here)] if seen.target.horizon is None else charts


def _by_outcome(name: str, seen: Risks, classes: tuple[str, str], here: str) -> Chart:
    bands = seen.by_outcome
    shares = pd.DataFrame(
        {
            "value": (bands["risk_from"] + bands["risk_to"]) / 2,
            "positive": bands["positives"] / bands["positives"].sum(),
            "negative": bands["negatives"] / bands["negatives"].sum(),
            "folded": False,
        }
    )
    spread = distribution(shares, "Predicted risk", *classes).update_xaxes(tickformat=".0%", range=[0, 1])
    return Chart(f"{name}-risks", "Risk by outcome", spread, bands, f"The less overlap, the better. {here}")
