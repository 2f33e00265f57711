"""The imbalance study's tables and charts, for the screen and the report alike."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mcf.figures.calibration import method_calibration
from mcf.figures.imbalance import auc_spread, method_roc, precision_recall
from mcf.models.treatments import TREATMENTS
from mcf.settings.imbalance import ALL, METHOD_LABELS, METHODS, UNTREATED, Arm, View
from mcf.stats.thresholds import predictive_values
from mcf.studies.imbalance.study import ImbalanceStudy, in_view
from mcf.views import imbalance_text as text
from mcf.views.common import INTERVALS, preparation_text, with_interval
from mcf.views.sections import Chart, Report, Section, Table, texts

MOST_LISTED = 40


def curve_charts(study: ImbalanceStudy) -> list[Chart]:
    """Each view's ROC curves, then each view's precision–recall curves."""
    rocs, precisions = [], []
    for view in study.views:
        roc, precision = in_view(study.roc, view), in_view(study.precision_recall, view)
        figure = method_roc(roc, in_view(study.standings, view))
        rocs.append(_chart(study, view, "roc", "ROC curves, with mean AUC", figure, roc))
        figure = precision_recall(precision, study.cohort.y.mean())
        precisions.append(_chart(study, view, "precision-recall", "Precision against recall", figure, precision))
    return rocs + precisions


def calibration_charts(study: ImbalanceStudy) -> list[Chart]:
    """A treatment stands next to the same methods without it."""
    views = sorted(study.views, key=lambda view: view.features != ALL)
    return [
        _chart(study, view, "calibration", "Calibration", method_calibration(curves, study.calibration), curves)
        for view in views
        if len(curves := in_view(study.calibration, view))
    ]


def spread_chart(study: ImbalanceStudy) -> Chart:
    methods = list(dict.fromkeys(arm.method for arm in study.arms))
    arms = sorted(study.arms, key=lambda arm: methods.index(arm.method))
    rows = [(arm.method, arm_label(arm), study.arms[arm].each("auc")) for arm in arms]
    return Chart("auc-spread", "Spread of AUC over the splits", auc_spread(rows), study.split_aucs)


def _chart(study: ImbalanceStudy, view: View, name: str, caption: str, figure: go.Figure, table: pd.DataFrame) -> Chart:
    if len(study.views) > 1:
        name, caption = "-".join([name, *view]), f"{study.view_label(view)}: {caption}"
    return Chart(name, caption, figure, table)


def arm_label(arm: Arm) -> str:
    features, treatment = arm.view
    treated = [] if treatment == UNTREATED else [TREATMENTS[treatment].label]
    return ", ".join([METHOD_LABELS[arm.method], *["screened"] * (features != ALL), *treated])


def performance_table(study: ImbalanceStudy, view: View, prevalence: float) -> pd.DataFrame:
    """The paper's methods, best first, and then the reference models."""
    rows = in_view(study.summary.join(study.timing["seconds"]), view)
    rows = rows.sort_values(["reference", "auc"], ascending=[True, False])
    values = [predictive_values(row["sensitivity"], row["specificity"], prevalence) for _, row in rows.iterrows()]
    shown = {
        "Method": ["Reference: " * METHODS[key].reference + METHOD_LABELS[key] for key in rows["method"]],
        "AUC": with_interval(rows, "auc"),
        "Against the leader": np.where(rows["method"] == rows["leader"], "leader", with_interval(rows, "difference")),
        "Avg. precision": _numbers(rows["average_precision"], ".2f"),
        "Sensitivity": _numbers(rows["sensitivity"], ".0%"),
        "Specificity": _numbers(rows["specificity"], ".0%"),
        "PPV": _numbers([ppv for ppv, _ in values], ".0%"),
        "NPV": _numbers([npv for _, npv in values], ".1%"),
        "Brier": _numbers(rows["brier"], ".3f", "not a risk"),
        "Fit (s)": _numbers(rows["seconds"], ".3f"),
    }
    return pd.DataFrame(shown | ({"Splits": list(rows["splits"])} if (rows["splits"] < study.n_splits).any() else {}))


def _numbers(values: pd.Series | list[float], style: str, otherwise: str = "undefined") -> list[str]:
    return [otherwise if np.isnan(value) else format(value, style) for value in values]


def change_table(study: ImbalanceStudy, change: str) -> pd.DataFrame:
    rows = study.changes[study.changes["change"] == change]
    labels = [arm_label(Arm(method, View(*view))) for method, *view in rows[["method", *View._fields]].to_numpy()]
    return pd.DataFrame({"Method": labels, "Change in AUC": with_interval(rows, "difference")})


def kept_table(study: ImbalanceStudy) -> pd.DataFrame:
    top = study.features.head(MOST_LISTED)
    return pd.DataFrame({"Feature": top["label"], "Kept in": [f"{share:.0%} of splits" for share in top["chosen"]]})


def changes_made(study: ImbalanceStudy) -> dict[str, list[str]]:
    """For the screen and the treatment, where they ran: what each did, and then the details."""
    made = {}
    if any(view.features != ALL for view in study.views):
        made["screen"] = [text.change_text(study, "screen"), text.kept_text(study)]
    if any(view.treatment != UNTREATED for view in study.views):
        made["treatment"] = [text.change_text(study, "treatment"), *text.class_text(study)]
    return made


def imbalance_tables(study: ImbalanceStudy) -> dict[str, pd.DataFrame]:
    names = ("summary", "predictions", "timing", "calibration", "changes", "class_counts", "features")
    return {name: table for name in names if len(table := getattr(study, name))}


def imbalance_report(study: ImbalanceStudy, prevalence: float | None = None) -> Report:
    settings, prevalence = study.settings, prevalence or study.cohort.y.mean()
    screen = [text.screen_text(settings)] if settings.screen else []
    design = " ".join([text.split_text(study), text.model_text(settings), *screen, *text.class_text(study)])
    return Report(
        title="Comparison of methods for an imbalanced outcome",
        verdict=" ".join([study.verdict(), *text.cautions(study)]),
        methods=(preparation_text(study.cohort, settings.preparation), design, INTERVALS),
        results=(
            *(_performance(study, view, prevalence) for view in study.views),
            Section("Curves", (*curve_charts(study), spread_chart(study)), "23a"),
            *(_change(study, change, sentences) for change, sentences in changes_made(study).items()),
            _calibration(study),
        ),
    )


def _performance(study: ImbalanceStudy, view: View, prevalence: float) -> Section:
    sentences = [study.verdict(view), text.reference_text(study, view), text.measure_text(study, prevalence)]
    leader = in_view(study.summary, view).query("method == leader").iloc[0]
    if not np.isnan(leader["sensitivity"]):
        counts = text.thousand_text(leader["sensitivity"], leader["specificity"], prevalence)
        sentences.append(f"{METHOD_LABELS[leader['method']]} at that threshold: {counts}")
    tables = {"Held-out performance, with 95% intervals": performance_table(study, view, prevalence)}
    return Section(
        f"Performance: {study.view_label(view)}",
        (*texts(*sentences), *(Table(c, c, t) for c, t in tables.items())),
        "23a",
    )


def _change(study: ImbalanceStudy, change: str, sentences: list[str]) -> Section:
    tables = {"Paired differences, with 95% intervals": change_table(study, change)}
    if change == "screen" and len(study.features):
        tables["The features that were kept most often"] = kept_table(study)
    return Section(
        f"What the {change} did",
        (*texts(*sentences), *(Table(c, c, t) for c, t in tables.items())),
        "9a" if change == "screen" else "13",
    )


def _calibration(study: ImbalanceStudy) -> Section:
    sentences = [f"{study.view_label(view)}: {text.risk_text(study, view)}" for view in study.views]
    sentences.append(text.no_risk_text(study))
    return Section("Calibration", (*texts(*sentences), *calibration_charts(study)), "23a")
