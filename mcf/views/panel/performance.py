"""How good a panel is: in held-out patients, in groups of them, and against luck."""

from dataclasses import replace

import pandas as pd

from mcf.figures.calibration import calibration_plot
from mcf.figures.features import distribution, own_roc
from mcf.figures.panel import auc_by_group, decision_curve, shuffled_aucs
from mcf.stats.intervals import Estimate
from mcf.stats.thresholds import of_thousand
from mcf.studies.panel.checks import GroupCheck, ShuffleTest
from mcf.studies.panel.risks import Risks
from mcf.studies.panel.study import PanelStudy
from mcf.views.panel.tables import marked, measure_table, with_aucs
from mcf.views.sections import Chart, Section, Table, Text

SITE_NOTE = (
    "Each site was tested on a panel that the whole procedure made from the other sites. Intervals are DeLong's."
)
SUBGROUP_NOTE = "Each AUC is the mean over the outer folds, among the subgroup's held-out patients."
GROUPS = {"subgroup": ("Subgroups", "23a", SUBGROUP_NOTE), "site": ("Sites", "12d, 23b", SITE_NOTE)}


def performance_section(study: PanelStudy) -> Section:
    measures, prevalence = study.measures, study.model.prevalence
    counts = of_thousand(float(measures["sensitivity"].value), float(measures["specificity"].value), prevalence)
    thousand = (
        f"Of 1,000 patients at a prevalence of {prevalence:.1%}, the panel would find {counts.caught} of "
        f"the {counts.caught + counts.missed} cases, and flag {counts.false_alarms} others by mistake"
    )
    caption = f"Held-out performance, by {'' if study.settings.predictors else 'nested '}cross-validation"
    table = Table("panel-summary", caption, measure_table(measures), study.summary)
    classes = study.cohort.positive, study.cohort.negative
    charts = risk_charts(
        "panel", study.roc, study.auc, study.held_out, study.held_out.at_prevalence(prevalence), classes
    )
    charts = [replace(chart, caption=marked(chart.caption, study.auc)) for chart in charts]
    return Section("Performance", (Text(f"{marked(thousand, study.auc)}."), table, *charts), "23a (part)")


def group_section(check: GroupCheck, number: int = 1) -> Section:
    """`number` tells one result's checks apart in the names of their downloads."""
    (title, tripod, note), table, name = GROUPS[check.kind], check.summary, f"panel-{check.kind}s-{number}"
    verdict = Text(check.verdict(), "verdict" if check.auc.honest else "warning")
    chart = Chart(f"{name}-auc", f"AUC by {check.column}", auc_by_group(table[check.kind], check.auc), table)
    shown = Table(name, f"By {check.column}", with_aucs(table, check.auc), table, note)
    # Without intervals, subgroups are only part of the answer.
    claimed = tripod if check.auc.honest else tripod.replace("23a", "23a (part)")
    return Section(f"{title} by {check.column}", (verdict, shown, chart), claimed)


def luck_section(test: ShuffleTest) -> Section:
    caption = "The whole nested procedure, on shuffled outcomes"
    chart = Chart("panel-shuffles", caption, shuffled_aucs(test.summary, test.observed), test.summary)
    return Section("Shuffled-outcome test", (Text(test.verdict(), "verdict"), chart))


def risk_charts(
    name: str, roc: pd.DataFrame, auc: Estimate, seen: Risks, decided: Risks, classes: tuple[str, str]
) -> list[Chart]:
    bands, benefit = seen.by_outcome, decided.decision_curve
    here = f"These patients have a prevalence of {seen.prevalence:.1%}."
    shares = pd.DataFrame(
        {
            "value": (bands["risk_from"] + bands["risk_to"]) / 2,
            "positive": bands["positives"] / bands["positives"].sum(),
            "negative": bands["negatives"] / bands["negatives"].sum(),
            "folded": False,
        }
    )
    spread = distribution(shares, "Predicted risk", *classes).update_xaxes(tickformat=".0%", range=[0, 1])
    useful = f"The panel helps where its line is highest. This is at a prevalence of {decided.prevalence:.1%}."
    return [
        Chart(f"{name}-roc", "ROC curve", own_roc(roc, "Panel", auc), roc, "The nearer the top left, the better."),
        Chart(
            f"{name}-calibration",
            "Calibration",
            calibration_plot(seen.calibration),
            seen.calibration,
            f"On the diagonal, a risk means what it says. {here}",
        ),
        Chart(f"{name}-decision-curve", "Decision curve", decision_curve(benefit), benefit, useful),
        Chart(f"{name}-risks", "Risk by outcome", spread, bands, f"The less overlap, the better. {here}"),
    ]
