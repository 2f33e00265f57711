"""A panel's tables, with headings in words and rounded numbers."""

from collections.abc import Mapping

import pandas as pd

from mcf.models.panel import PanelModel
from mcf.models.panel.ratios import ratio_table
from mcf.models.panel.terms import Term, other_level
from mcf.stats.intervals import Estimate
from mcf.studies.selectors import SELECTOR_LABELS
from mcf.tables.column import Column
from mcf.views.common import estimate_texts

MEASURES = {
    "c_index": (
        "C-index",
        "The chance that of two patients, the earlier event has the higher risk. Guessing gives 0.5.",
    ),
    "auc": ("AUC", "The chance that a case gets a higher risk than a non-case. Guessing gives 0.5."),
    "sensitivity": ("Sensitivity", "The share of cases that are flagged."),
    "specificity": ("Specificity", "The share of non-cases that are not flagged."),
    "ppv": ("Positive predictive value", "The share of those flagged who are cases."),
    "npv": ("Negative predictive value", "The share of those not flagged who are non-cases."),
    "observed_expected": ("Observed over expected", "1 is ideal. Below 1 there were fewer events than the risks said."),
    "calibration_slope": ("Calibration slope", "1 is ideal. Below 1 the risks are too extreme, above 1 too timid."),
    "calibration_intercept": ("Calibration intercept", "0 is ideal. Below 0 the risks are too high on average."),
    "brier": ("Brier score", "The mean squared error of the risks. 0 is perfect."),
}
HEADINGS = {
    "feature": "Feature",
    "coefficient": "Coefficient",
    "per": "Per",
    "ratio_per_sd": "Ratio per SD",
    "blank": "Blank counts as",
    "chosen": "Chosen by folds",
    "observed": "Share with the outcome",
    "mean_risk": "Mean risk",
    "method": "Selector",
    "n_features": "Features",
    "C": "Penalty (C)",
}
FORMATS = {
    **dict.fromkeys(["chosen", "observed", "mean_risk"], "{:.0%}"),
    **dict.fromkeys(["ratio", "ratio_per_sd"], "{:,.2f}"),
    **dict.fromkeys(["coefficient", "C", "n_features"], "{:.3g}"),
}


def marked(label: str, found: Estimate) -> str:
    return label if found.honest else f"{label} (optimistic)"


def with_aucs(table: pd.DataFrame, aucs: Estimate, key: str = "auc") -> pd.DataFrame:
    """A table of folds, sites or subgroups, with each one's AUC or C-index beside its interval."""
    shown = _readable(table.drop(columns=[*aucs.columns("auc"), *aucs.columns(key), "note"], errors="ignore"))
    notes = {"Note": table["note"]} if any(table.get("note", ())) else {}
    return shown.assign(**{marked(MEASURES[key][0], aucs): estimate_texts(aucs)}, **notes)


def _readable(table: pd.DataFrame) -> pd.DataFrame:
    if "method" in table:
        table = table.assign(method=table["method"].map(SELECTOR_LABELS))
    formats = {name: form for name, form in FORMATS.items() if name in table and table[name].dtype.kind == "f"}
    table = table.assign(**{name: table[name].map(form.format, na_action="ignore") for name, form in formats.items()})
    return table.rename(columns=lambda name: HEADINGS.get(name, name.capitalize()))


def odds_table(model: PanelModel, features: pd.DataFrame) -> pd.DataFrame:
    """The odds or hazard ratios in words, beside what the model's or the study's `features` say of the same terms."""
    columns = {column.name: column for column in model.columns}
    keys = [(term.column, _shown_level(columns[term.column], term)) for term in model.terms]
    beside = pd.DataFrame(keys, columns=["column", "level"], dtype="str").join(
        features.filter(regex="ratio_per_sd|chosen").rename(columns=lambda name: name.split("_", 1)[-1])
    )
    table = ratio_table(model.columns, model.terms)
    # Both rows of a curve belong to its one term.
    table["level"] = table["level"].mask(table["column"].isin([term.column for term in model.terms if term.curve]))
    table = table.merge(beside, "left", ["column", "level"])
    shown = table.filter(["feature", "ratio", "per", "ratio_per_sd", "blank", "chosen", "coefficient"])
    ratio = model.training.ratio.capitalize()
    headings = {"Ratio": ratio, "Ratio per SD": f"{ratio} per SD"}
    return _readable(shown.dropna(axis="columns", how="all")).rename(columns=headings)


def _shown_level(column: Column, term: Term) -> str | None:
    """One term stands for both of two levels."""
    return other_level(column, term) if len(column.levels) == 2 and term.level == term.reference else term.level


def measure_table(measures: Mapping[str, Estimate]) -> pd.DataFrame:
    rows = [
        (marked(MEASURES[name][0], found), *estimate_texts(found), MEASURES[name][1])
        for name, found in measures.items()
    ]
    return pd.DataFrame(rows, columns=["Measure", "Value (95% interval)", "Meaning"])
