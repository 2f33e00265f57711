"""The imbalance study's tables and charts, for the screen and the report alike."""

from itertools import chain

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mcf.figures.calibration import method_calibration
from mcf.figures.imbalance import auc_spread, method_roc, precision_recall
from mcf.models.treatments import TREATMENTS
from mcf.settings.imbalance import ALL, METHOD_LABELS, METHODS, UNTREATED, Arm, View
from mcf.studies.comparison import row_noun, size_range
from mcf.studies.imbalance.study import ImbalanceStudy, in_view
from mcf.views import imbalance_text as text
from mcf.views.common import ahead_so_far, file_name, first_of, sentences, with_interval
from mcf.views.methods import COMPARISON_ITEMS, INTERVALS, preparation_text
from mcf.views.sections import Block, Chart, Report, Section, Table, Text, texts

MOST_LISTED = 40
HELP = {
    "AUC": "The chance that a patient with the outcome scores above one without, with its 95% interval.",
    "Against the leader": "The difference in AUC on the same splits. An interval that holds 0 is a tie.",
    "Avg. precision": "The area under the curve of precision against recall.",
    "Sensitivity": "The share of patients with the outcome who are flagged.",
    "Specificity": "The share of patients without the outcome who are not flagged.",
    "PPV": "Positive predictive value: the share of those flagged who have the outcome.",
    "NPV": "Negative predictive value: the share of those not flagged who do not have it.",
    "Brier": "The mean squared error of the risks. Lower is better.",
    "Fit (s)": "Processor seconds to fit and score one split.",
}


def curves(study: ImbalanceStudy, running: bool = False) -> Section:
    view = study.views[0]
    least, most = study.standings["splits"].agg(["min", "max"])
    so_far = f"After {size_range(least, most)} of {study.n_splits} splits: " if least < study.n_splits else ""
    if running:
        opening = [Text(so_far + ahead_so_far(in_view(study.standings, view), METHOD_LABELS), "verdict")]
    else:
        design = sentences(text.reference_text(study, view), "" if so_far else text.split_text(study))
        opening = [Text(so_far + study.verdict(view), "verdict"), Text(design, "quiet")]
        opening += texts(*text.cautions(study), tone="warning")
    return Section("Curves", (*opening, *_curve_charts(study), _spread_chart(study)), "23a (part)")


def _curve_charts(study: ImbalanceStudy) -> list[Chart]:
    """Each view's ROC curves, then each view's precision–recall curves."""
    rocs, precisions = [], []
    for view in study.views:
        roc, precision = in_view(study.roc, view), in_view(study.precision_recall, view)
        figure = method_roc(roc, in_view(study.standings, view))
        rocs.append(_chart(study, view, "roc", "ROC curves, with mean AUC", figure, roc))
        figure = precision_recall(precision, study.cohort.y.mean())
        precisions.append(_chart(study, view, "precision-recall", "Precision against recall", figure, precision))
    return rocs + precisions


def calibration(study: ImbalanceStudy) -> Section:
    first, *others = study.views
    # A treatment stands next to the same methods without it.
    charts = [
        _chart(study, view, "calibration", "Calibration", method_calibration(points, study.calibration), points)
        for view in sorted(study.views, key=lambda view: view.features != ALL)
        if len(points := in_view(study.calibration, view))
    ]
    reading = (
        f"Each dot is a tenth of the {row_noun(study.cohort)}s. "
        "Below the dotted line, risks are too high; above it, too low."
    )
    blocks: tuple[Block, ...] = (
        Text(text.risk_text(study, first), "verdict"),
        *(Text(f"{study.view_label(view)}: {text.risk_text(study, view)}") for view in others),
        *charts,
        Text(sentences(reading, text.no_risk_text(study), *text.class_text(study)), "quiet"),
    )
    return Section("Can you trust the risks?", blocks, "23a (part)")


def _spread_chart(study: ImbalanceStudy) -> Chart:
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
    screened = [] if features == ALL else ["screened"]
    treated = [] if treatment == UNTREATED else [TREATMENTS[treatment].label]
    return ", ".join([METHOD_LABELS[arm.method], *screened, *treated])


def performance(study: ImbalanceStudy) -> Section:
    blocks: list[Block] = []
    for view in study.views:
        name = "imbalance-summary"
        if len(study.views) > 1:
            name = "-".join([name, *view])
            blocks += [Text(study.view_label(view), "caption"), Text(study.verdict(view))]
        rows = in_view(study.summary.join(study.timing["seconds"]), view)
        blocks.append(Table(file_name(name, study.is_partial), "", _performance_table(study, rows), rows, about=HELP))
    return Section("How good is each method?", (*blocks, Text(text.measure_text(study), "quiet")), "23a (part)")


def _performance_table(study: ImbalanceStudy, rows: pd.DataFrame) -> pd.DataFrame:
    """The paper's methods, best first, and then the reference models."""
    rows = rows.sort_values(["reference", "auc"], ascending=[True, False])
    shown = {
        "Method": [("Reference: " if METHODS[key].reference else "") + METHOD_LABELS[key] for key in rows["method"]],
        "AUC": with_interval(rows, "auc"),
        "Against the leader": np.where(rows["method"] == rows["leader"], "leader", with_interval(rows, "difference")),
        "Avg. precision": _numbers(rows["average_precision"], ".2f"),
        **_at_threshold(rows),
        "Brier": _numbers(rows["brier"], ".3f", "not a risk"),
        "Fit (s)": _numbers(rows["seconds"], ".3f"),
    }
    return pd.DataFrame(shown | ({"Splits": list(rows["splits"])} if (rows["splits"] < study.n_splits).any() else {}))


def _at_threshold(rows: pd.DataFrame) -> dict[str, list[str]]:
    return {
        "Sensitivity": _numbers(rows["sensitivity"], ".0%"),
        "Specificity": _numbers(rows["specificity"], ".0%"),
        "PPV": _numbers(rows["ppv"], ".0%"),
        "NPV": _numbers(rows["npv"], ".1%"),
    }


def _numbers(values: pd.Series, style: str, otherwise: str = "undefined") -> list[str]:
    return [otherwise if np.isnan(value) else format(value, style) for value in values]


def changes(study: ImbalanceStudy) -> list[tuple[Section, Section]]:
    """For the screen and the treatment, where they ran: what each did, and then the details."""
    made = []
    if any(view.features != ALL for view in study.views):
        made.append(_change(study, "screen", text.kept_text(study), "9a (part)"))
    if any(view.treatment != UNTREATED for view in study.views):
        made.append(_change(study, "treatment", " ".join(text.class_text(study)), "13 (part)"))
    return made


def _change(study: ImbalanceStudy, change: str, detail: str, tripod: str) -> tuple[Section, Section]:
    answer = Text(text.change_text(study, change), "verdict"), Text(detail)
    rows = study.changes[study.changes["change"] == change]
    labels = [arm_label(Arm(method, View(*view))) for method, *view in rows[["method", *View._fields]].to_numpy()]
    shown = pd.DataFrame({"Method": labels, "Change in AUC": with_interval(rows, "difference")})
    table = Table(f"{change}-changes", "Paired differences, with 95% intervals", shown, study.changes)
    details = Section(f"Each method's change with the {change}", (table,))
    if change == "screen" and len(top := study.features.head(MOST_LISTED)):
        shown = pd.DataFrame({"Feature": top["label"], "Kept in": top["chosen"].map("{:.0%} of splits".format)})
        caption = f"The features that were kept most often{first_of(len(top), len(study.features))}"
        kept = Table("screened-features", caption, shown, study.features)
        details = Section("Each method's change, and the features kept", (table, kept), ranks=True)
    return Section(f"Did the {change} help?", answer, tripod), details


def thousand(study: ImbalanceStudy) -> Section:
    title, arm, table = "What would it mean for 1,000 patients?", study.shown_arm, study.at_threshold
    if table.empty:
        return Section(title, texts("Too few patients have been scored to choose a threshold.", tone="info"))
    row, held = table.iloc[0], study.arms[arm]
    cut = f"{'risk' if held.gives_risks else 'score'} is above {text.threshold_label(row['threshold'], held)}"
    counts = {
        "Flagged": table["caught"] + table["false_alarms"],
        "Found": table["caught"],
        "False alarms": table["false_alarms"],
        "Missed": table["missed"],
        **_at_threshold(table),
    }
    rule = (
        f"{arm_label(arm)} flags a {row_noun(study.cohort)} whose held-out {cut}. Each counts once, however many "
        f"splits scored them. The prevalence is {study.prevalence:.1%}."
    )
    blocks: tuple[Block, ...] = (
        Text(text.thousand_text(row["sensitivity"], row["specificity"], study.prevalence), "verdict"),
        Table(file_name("at-threshold", study.is_partial), "", pd.DataFrame(counts), table, rule, HELP),
        Text(text.cross_fitted_text(held), "quiet"),
    )
    return Section(title, blocks, "23a (part)")


def imbalance_tables(study: ImbalanceStudy) -> dict[str, pd.DataFrame]:
    names = ("summary", "predictions", "at_threshold", "timing", "calibration", "changes", "class_counts", "features")
    return {name: table for name in names if len(table := getattr(study, name))}


def imbalance_report(study: ImbalanceStudy) -> Report:
    settings = study.settings
    screen = text.screen_text(settings, study.cohort) if settings.screen else ""
    design = sentences(text.split_text(study), text.methods_text(settings), screen, *text.class_text(study))
    return Report(
        title="Comparison of methods for an imbalanced outcome",
        verdict=sentences(study.verdict(), text.enough_text(study), *text.cautions(study)),
        methods=(preparation_text(study.cohort, settings.preparation), design, INTERVALS),
        tripod=COMPARISON_ITEMS,
        results=(curves(study), performance(study), *chain(*changes(study)), calibration(study), thousand(study)),
    )
