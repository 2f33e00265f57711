"""Which features matter: a selector's ranking, one feature alone, the selectors' agreement, and SHAP."""

import numpy as np
import pandas as pd

from mcf.cohort.cohort import Cohort
from mcf.cohort.components import MANY_MEASUREMENTS
from mcf.figures import features as figures
from mcf.figures.first_look import FDR, STRONGEST, volcano_plot
from mcf.figures.imbalance import MOST_DOTS, shap_swarm
from mcf.figures.survival import kaplan_meier, survival_table
from mcf.formatting import estimate_text, p_text
from mcf.stats.intervals import Estimate
from mcf.stats.repeats import has_repeats
from mcf.studies import features
from mcf.studies.imbalance.shap import MOST_DRAWN, MOST_PATIENTS, ShapSettings, ShapSummary
from mcf.studies.selectors import SELECTOR_LABELS, SelectorStudy
from mcf.tables.wording import class_name, listed
from mcf.views.common import DESIGN_EFFECT_NOTE, at_horizon, first_of
from mcf.views.path import TITLE, path_blocks
from mcf.views.sections import Block, Chart, Section, Table, Text, cell_text, texts

MOST_BARS = 20
RELIABLE = 0.8
# Each column's heading, and what it means.
COLUMNS = {
    "rank": ("Rank", ""),
    "label": ("Feature", ""),
    "chosen": ("Chosen by folds (%)", "The share of folds that chose it."),
    "recorded": ("Recorded", "How many rows have a value."),
    "direction": ("In positives", "Higher or lower in the positive class. For yes/no: more or less common."),
    "effect_size": ("Effect size", "The difference in means, in standard deviations."),
    "own_auc": ("Own AUC", "Of this feature alone. Below 0.5, low values flag."),
    "p_value": ("p", "Mann–Whitney test. For yes/no, Pearson's or Fisher's."),
    "fdr": ("FDR-adjusted p", "Allows for testing every feature."),
}
HAZARD_COLUMNS = {key: COLUMNS[key] for key in ("rank", "label", "chosen", "recorded")} | {
    "direction": (
        "Hazard",
        "Higher or lower with high values, or with yes. Unclear if the ratio and the AUC disagree.",
    ),
    "hazard_ratio": ("Hazard ratio (95% CI)", "Of this feature alone. Above 1, the event comes sooner."),
    "per": ("Per", "A standard deviation (SD) of a number, or yes against no. A level is set against all the others."),
    "own_auc": ("Own AUC", "Of this feature alone, at the horizon. Below 0.5, low values flag."),
    "p_value": ("p", "Cox's score test. For rare or outlying values, the likelihood-ratio test if its p is larger."),
    "fdr": COLUMNS["fdr"],
}
RANKING_NOTE = (
    "The last columns give each selector's rank; AW-SVM, AW-LR and AW-DT are the voters. "
    "This list comes from all patients, so it cannot be scored on them: the AUCs describe the procedure that chose it."
)
RECORDED_NOTE = (
    "Effect size, own AUC and p use the recorded values alone: p is from the Mann–Whitney test for a number, and from "
    "Pearson's or Fisher's for a yes/no feature."
)
HAZARD_NOTE = (
    "Hazard ratio and p come from a Cox model of each feature's recorded values alone: p is from the score test or, "
    "for rare or outlying values, the likelihood-ratio test if its p is larger. The top features were picked as the "
    "best, so their ratios tend to shrink in new patients. Own AUC is for the event by {horizon}, and allows for "
    "censoring."
)
STABILITY_NOTE = (
    "0 is chance, and 1 the same list every time. Folds share most of their patients, so a new cohort would agree less."
)


def ranking(study: SelectorStudy, selector: str, size: int, known: tuple[str, ...] = ()) -> Section:
    """`known` has the features that truly matter, in a simulated table."""
    top, ranks = study.top(selector, size), study.ranks.rename(columns=SELECTOR_LABELS)
    cohort, is_timed = study.cohort, study.cohort.time is not None
    shown = top.assign(chosen=(100 * top["chosen"]).round()).round({"effect_size": 2, "own_auc": 2})
    shown[["p_value", "fdr"]] = top[["p_value", "fdr"]].map(p_text)
    columns = HAZARD_COLUMNS if is_timed else COLUMNS
    if is_timed:
        shown["hazard_ratio"] = _hazard_ratios(top)
    shown = shown[list(columns)].set_axis([heading for heading, _ in columns.values()], axis="columns").join(ranks)
    if known:
        shown.insert(2, "Truly matters", top["feature"].isin(known))
    bars = figures.top_features(
        top.head(MOST_BARS), None if is_timed else class_name(cohort.question.outcome, cohort.positive)
    )
    full = study.ranked(selector, size).join(ranks)
    caption = f"The top {len(top):,} of the {len(full):,} features that were ranked"
    blocks = (
        Text(_ranking_text(top, SELECTOR_LABELS[selector], known), "verdict"),
        Chart("top-features", f"The top features, best first{first_of(MOST_BARS, len(top))}", bars, top),
        Table("feature-ranking", caption, shown, full, RANKING_NOTE, dict(columns.values()), long=True),
        Text(_recorded_note(study.cohort), "quiet"),
    )
    return Section("Features", blocks, "9a (part)", ranks=True)


def _hazard_ratios(effects: pd.DataFrame) -> list[str]:
    ratios = effects[["hazard_ratio", "hazard_ratio_low", "hazard_ratio_high"]].to_numpy()
    return [
        estimate_text(value, low, high, 2) if np.isfinite([value, low, high]).all() else "no finite estimate"
        for value, low, high in ratios
    ]


def _ranking_text(top: pd.DataFrame, selector: str, known: tuple[str, ...]) -> str:
    reliable, columns = int((top["chosen"] >= RELIABLE).sum()), top["column"].nunique()
    truth = f" In this simulation, {top['feature'].isin(known).sum()} of them truly matter." if known else ""
    origin = f", from {columns} of your columns" if columns < len(top) else ""
    return (
        f"{selector} puts {listed(list(top['label'].head(1)))} first. Of its top {len(top)}{origin}, {reliable} came "
        f"up in at least {RELIABLE:.0%} of the folds.{truth}"
    )


def _recorded_note(cohort: Cohort) -> str:
    note = RECORDED_NOTE if cohort.time is None else HAZARD_NOTE.format(horizon=cohort.horizon_text)
    return f"{note} {DESIGN_EFFECT_NOTE}" if has_repeats(cohort.groups) else note


def how_chosen(study: SelectorStudy, selector: str) -> tuple[Section, ...]:
    """Nothing for a selector that ranks in one step."""
    assert study.ranking is not None
    path = study.ranking.paths.get(selector)
    return (Section(TITLE, path_blocks(study.cohort, selector, path), "9a (part)", ranks=True),) if path else ()


def volcano(study: SelectorStudy) -> tuple[Section, ...]:
    """Nothing for a few features, which the ranking's table shows better."""
    assert study.ranking is not None
    effects = study.ranking.effects
    effects = effects[np.isfinite(effects["effect_size"]) & effects["p_value"].notna()]
    if len(effects) < MANY_MEASUREMENTS:
        return ()
    verb = "differ" if study.cohort.time is None else "go with the hazard"
    caption = f"{(effects['fdr'] < FDR).sum():,} of {len(effects):,} features {verb}, at an FDR under {FDR:.0%}"
    thinned = f" Beyond the {STRONGEST:,} smallest p-values, dots that overlap are drawn as one."
    note = f"Each dot is one feature, tested alone on all patients.{thinned if len(effects) > STRONGEST else ''}"
    chart = Chart("volcano", caption, volcano_plot(effects), effects, note)
    return (Section("Every feature at once", (chart,), ranks=True),)


def one_feature(study: SelectorStudy, position: int) -> Section:
    assert study.ranking is not None
    cohort, (label, own_auc) = study.cohort, study.ranking.effects.loc[position, ["label", "own_auc"]]
    blocks: list[Block] = [(_distribution if cohort.time is None else _survival)(cohort, position, label)]
    # There is no AUC where one class has no value.
    if pd.notna(own_auc):
        curve = features.own_roc(cohort, position, 1 if own_auc >= 0.5 else -1)
        name = "High values flag" if own_auc >= 0.5 else "Low values flag"
        # These same patients chose the feature and its direction.
        roc = figures.own_roc(curve, name, Estimate.bare(max(own_auc, 1 - own_auc), honest=False))
        blocks.append(
            Chart("own-roc", f"Its own ROC curve{at_horizon(cohort.horizon_text)}, on all patients", roc, curve)
        )
    closest = features.stand_ins(cohort, position).set_axis(["Feature", "Correlation"], axis="columns")
    shown = closest.assign(Correlation=closest["Correlation"].map("{:.2f}".format))
    note = "A selector often keeps just one of several features that say the same."
    blocks.append(Table("stand-ins", f"Closest stand-ins (up to {features.STAND_INS})", shown, closest, note))
    return Section("One feature at a time", tuple(blocks), ranks=True)


def _distribution(cohort: Cohort, position: int, label: str) -> Chart:
    shares, note = features.distribution(cohort, position), ""
    if shares["folded"].any():
        low, high = cell_text(shares["lowest"].min()), cell_text(shares["highest"].max())
        note = f"A marked bar also holds the values beyond it. All values run from {low} to {high}."
    bars = figures.distribution(shares, label, cohort.positive, cohort.negative)
    return Chart("distribution", "Distribution by outcome", bars, shares, note)


def _survival(cohort: Cohort, position: int, label: str) -> Chart:
    tables, is_level = features.life_tables(cohort, position), pd.notna(cohort.features["level"].iat[position])
    names = [("yes" if low else "no") for low, _ in tables] if is_level else _spans(list(tables))
    curves = dict(zip(names, tables.values(), strict=True))
    is_cut = any(low < high for low, high in tables)
    note = "The values are cut into thirds, as nearly as their ties allow." if is_cut else ""
    drawn = kaplan_meier(curves, cohort.time_title, cohort.question.horizon, at_risk=True)
    return Chart("feature-survival", f"Kaplan–Meier curves by {label}", drawn, survival_table(curves), note)


def _spans(limits: list[tuple[float, float]]) -> list[str]:
    """With as few digits as keep the limits apart."""
    ends = np.unique(limits)
    for digits in range(3, 18):
        text = {end: np.format_float_positional(end, digits, fractional=False, trim="-") for end in ends}
        if len(set(text.values())) == len(ends):
            break
    return [text[low] if low == high else f"{text[low]} to {text[high]}" for low, high in limits]


def agreement(study: SelectorStudy, size: int) -> Section:
    title = "Do the selectors agree?"
    if size >= study.most_ranked:
        text = "At this size every list holds every feature that the filter kept. Choose fewer, or keep more."
        return Section(title, texts(text))
    shared, stable = study.overlap(size), study.stability(size)
    caption = f"Features in common, of the top {shared.iat[0, 0]}"
    overlap = Chart("overlap", caption, figures.overlap(shared), shared.reset_index(names="method"))
    stability = Chart("stability", "Stability from fold to fold", figures.stability(stable), stable, STABILITY_NOTE)
    return Section(title, (overlap, stability), "9a (part)")


def shap(summary: ShapSummary, settings: ShapSettings, noun: str, rows: int) -> Section:
    """The model was fitted to `rows` rows, each of which is called a `noun`."""
    title, importance, model = "What XGBoost relies on", summary.importance, settings.models
    if importance.empty:
        text = "XGBoost found no feature worth splitting on, so there is nothing to explain."
        return Section(title, texts(text, tone="info"))
    top = importance.head(3)
    share = top["mean_absolute_shap"].sum() / importance["mean_absolute_shap"].sum()
    verdict = f"XGBoost relies most on {listed(list(top['label']))}: {share:.0%} of all that moves its scores."
    which = (
        f"This explains an XGBoost model of its own, not the ranking above or your panel: {model.xgboost_trees} trees "
        f"of depth {model.xgboost_depth} at rate {model.xgboost_rate:g}, with logistic loss, fitted to all {rows:,} "
        f"{noun}s with no screen or resampling."
    )
    sample = f"The values are from a random {MOST_PATIENTS:,} {noun}s. " if rows > MOST_PATIENTS else ""
    thinned = f"At most {MOST_DOTS} are drawn. " if rows > MOST_DOTS else ""
    note = (
        f"Each dot is a {noun}, placed by how far that feature moved the score. {sample}{thinned}"
        "This shows what the model uses: not how well it predicts, and not what causes the outcome."
    )
    caption = f"The features that it uses, strongest first{first_of(MOST_DRAWN, len(importance))}"
    chart = Chart("shap", caption, shap_swarm(summary.points), importance, note)
    return Section(title, (Text(verdict, "verdict"), Text(which), chart), ranks=True)
