"""A panel's results as titled charts and readable tables, for the screen and the report alike."""

import pandas as pd

from mcf.figures.calibration import calibration_plot
from mcf.figures.features import distribution, own_roc
from mcf.figures.panel import decision_curve, signed_bars, size_choice
from mcf.models.panel import PanelModel
from mcf.models.panel_columns import NewPatients, Term, other_level
from mcf.models.panel_ratios import ratio_table
from mcf.stats.thresholds import of_thousand
from mcf.studies.panel.checks import spread_sentence
from mcf.studies.panel.external import Validation
from mcf.studies.panel.risks import Risks
from mcf.studies.panel.study import PanelStudy
from mcf.studies.selectors import SELECTOR_LABELS
from mcf.tables.column import Column
from mcf.views.common import with_interval
from mcf.views.sections import Chart

OPTIMISTIC = " (optimistic)"
MEASURES = {
    "auc": ("AUC", "The chance that a case gets a higher risk than a non-case. Guessing gives 0.5."),
    "sensitivity": ("Sensitivity", "The share of cases that are flagged."),
    "specificity": ("Specificity", "The share of non-cases that are not flagged."),
    "calibration_slope": ("Calibration slope", "1 is ideal. Below 1 the risks are too extreme, above 1 too timid."),
    "calibration_intercept": ("Calibration intercept", "0 is ideal. Below 0 the risks are too high on average."),
    "brier": ("Brier score", "The mean squared error of the risks. 0 is perfect."),
}
HEADINGS = {
    "feature": "Feature",
    "coefficient": "Coefficient",
    "ratio": "Odds ratio",
    "per": "Per",
    "odds_ratio_per_sd": "Odds ratio per SD",
    "blank": "Blank counts as",
    "chosen": "Chosen by folds",
    "observed": "Share with the outcome",
    "mean_risk": "Mean risk",
    "method": "Selector",
    "n_features": "Features",
    "C": "Penalty (C)",
    "auc": "AUC",
    "optimistic_auc": "AUC" + OPTIMISTIC,
}
FORMATS = {
    **dict.fromkeys(["chosen", "observed", "mean_risk"], "{:.0%}"),
    **dict.fromkeys(["auc", "optimistic_auc"], "{:.3f}"),
    **dict.fromkeys(["ratio", "odds_ratio_per_sd"], "{:,.2f}"),
    **dict.fromkeys(["coefficient", "C", "n_features"], "{:.3g}"),
}
COEFFICIENT_NOTE = (
    "The coefficients are shrunk by a penalty and belong to features that were selected, so they have no valid "
    "intervals or p-values. They predict; they do not show causes. Levels that are not in the formula "
    "all count as 0 in it."
)
CHOICE_NOTE = (
    "These AUCs guided the choice, so the highest of them flatters. The headline comes from outer folds, each of which "
    "made the whole choice again without the patients that it was tested on."
)


def readable(table: pd.DataFrame) -> pd.DataFrame:
    """A result table with headings in words, rounded numbers, and the AUC beside its interval."""
    if "auc_low" in table:
        table = table.assign(auc=with_interval(table, "auc")).drop(columns=["auc_low", "auc_high"])
    if "note" in table and not table["note"].any():
        table = table.drop(columns="note")
    if "method" in table:
        table = table.assign(method=table["method"].map(SELECTOR_LABELS))
    formats = {name: own for name, own in FORMATS.items() if name in table and table[name].dtype.kind == "f"}
    table = table.assign(**{name: table[name].map(own.format, na_action="ignore") for name, own in formats.items()})
    return table.rename(columns=lambda name: HEADINGS.get(name, name.capitalize()))


def odds_table(model: PanelModel, features: pd.DataFrame) -> pd.DataFrame:
    """The odds ratios in words, beside what the model's or the study's `features` say of the same terms."""
    columns = {column.name: column for column in model.columns}
    keys = [(term.column, _shown_level(columns[term.column], term)) for term in model.terms]
    beside = pd.DataFrame(keys, columns=["column", "level"], dtype="str").join(
        features.filter(["odds_ratio_per_sd", "chosen"])
    )
    table = ratio_table(model.columns, model.terms).merge(beside, "left", ["column", "level"])
    return readable(table.filter(["feature", "ratio", "per", "odds_ratio_per_sd", "blank", "chosen", "coefficient"]))


def _shown_level(column: Column, term: Term) -> str | None:
    """One term stands for both of two levels."""
    return other_level(column, term) if len(column.levels) == 2 and term.level == term.reference else term.level


def measure_table(summary: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for name, (label, meaning) in MEASURES.items():
        key = name if name in summary else f"optimistic_{name}"
        own = summary.reindex(columns=[key, f"{key}_low", f"{key}_high"])
        rows.append((label + OPTIMISTIC * (key != name), with_interval(own, key)[0], meaning))
    return pd.DataFrame(rows, columns=["Measure", "Value (95% interval)", "Meaning"])


def model_text(model: PanelModel) -> str:
    trained, seen = model.training, model.training.events / model.training.rows
    where = "as in the training table" if model.prevalence == seen else f"adjusted from {seen:.1%} in training"
    return (
        f"The model gives the risk that {trained.outcome} is '{trained.event}', at a prevalence of "
        f"{model.prevalence:.1%} ({where}). It flags a patient above a risk of {model.threshold:.1%}."
    )


def risk_sentence(model: PanelModel, patient: NewPatients) -> str:
    risk, flagged, _ = model.risks(patient).iloc[0]
    shown = "under 0.1%" if risk < 0.001 else "over 99.9%" if risk > 0.999 else f"{risk:.1%}"
    return (
        f"This patient's risk of '{model.training.event}' is {shown} at a prevalence of {model.prevalence:.1%}, "
        f"which is {'above' if flagged else 'not above'} the threshold of {model.threshold:.1%}."
    )


def thousand_text(study: PanelStudy) -> str:
    sensitivity, specificity = (study.summary[study.named(name)].iloc[0] for name in ("sensitivity", "specificity"))
    counts = of_thousand(sensitivity, specificity, study.model.prevalence)
    return (
        f"Of 1,000 patients at a prevalence of {study.model.prevalence:.1%}, the panel would find {counts.caught} of "
        f"the {counts.caught + counts.missed} cases, and flag {counts.false_alarms} others by mistake"
        f"{OPTIMISTIC * (not study.settings.honest)}."
    )


def choice_text(study: PanelStudy) -> str:
    final = study.final
    size = f"{final.size} feature{'s' * (final.size > 1)}"
    chosen = f"{size} from {SELECTOR_LABELS[final.selector]}"
    if len(final.sizes) > 1:
        return f"The recommended panel is {chosen}: the smallest that is about as good as the best."
    return f"The panel is {chosen}. The size was fixed, not chosen by the procedure."


def subgroup_text(table: pd.DataFrame) -> str:
    return spread_sentence(table, "Within subgroups")


def weight_chart(model: PanelModel) -> Chart:
    weights = [(term.label, term.coefficient * (1 if term.level else term.sd)) for term in model.terms]
    table = pd.DataFrame(weights, columns=["feature", "log_odds"])
    bars = signed_bars(table["feature"], table["log_odds"], "Change in log-odds")
    return Chart(
        "weights",
        "What moves the risk",
        bars,
        table,
        "For one standard deviation more, or for a level against those not shown.",
    )


def choice_chart(study: PanelStudy) -> Chart:
    lines = size_choice(study.candidates, study.final.selector, study.final.size)
    chosen = "size and selector were" if len(study.final.sizes) > 1 else "selector was"
    return Chart("panel-size", f"How the {chosen} chosen", lines, study.candidates, CHOICE_NOTE)


def nested_charts(study: PanelStudy) -> list[Chart]:
    decided = study.held_out.at_prevalence(study.model.prevalence)
    classes = (study.cohort.positive, study.cohort.negative)
    return _risk_charts("panel", study.roc, study.held_out, decided, classes, OPTIMISTIC * (not study.settings.honest))


def validation_charts(found: Validation) -> list[Chart]:
    return _risk_charts("external", found.roc, found.held_out, found.held_out, found.classes, "")


def _risk_charts(
    name: str, roc: pd.DataFrame, seen: Risks, decided: Risks, classes: tuple[str, str], mark: str
) -> list[Chart]:
    bands, benefit = seen.by_outcome, decided.decision_curve
    here = f"These patients have a prevalence of {seen.prevalence:.1%}."
    shares = pd.DataFrame(
        {
            "value": (bands["risk_from"] + bands["risk_to"]) / 2,
            "positive": bands["positives"] / bands["positives"].sum(),
            "negative": bands["negatives"] / bands["negatives"].sum(),
        }
    )
    spread = distribution(shares, "Predicted risk", *classes).update_xaxes(tickformat=".0%", range=[0, 1])
    useful = f"The panel helps where its line is highest. This is at a prevalence of {decided.prevalence:.1%}."
    return [
        Chart(f"{name}-roc", f"ROC curve{mark}", own_roc(roc, "Panel"), roc, "The nearer the top left, the better."),
        Chart(
            f"{name}-calibration",
            f"Calibration{mark}",
            calibration_plot(seen.calibration),
            seen.calibration,
            f"On the diagonal, a risk means what it says. {here}",
        ),
        Chart(f"{name}-decision-curve", f"Decision curve{mark}", decision_curve(benefit), benefit, useful),
        Chart(f"{name}-risks", f"Risk by outcome{mark}", spread, bands, f"The less overlap, the better. {here}"),
    ]
