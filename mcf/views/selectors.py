"""The selector study in words and tables, for the screen and the report alike."""

import pandas as pd

from mcf.figures.features import top_features
from mcf.figures.selectors import auc_by_size, selector_roc
from mcf.selectors import PRESETS
from mcf.settings.selection import LINEAR_CLASSIFIERS
from mcf.studies.comparison import in_words, row_noun, size_range
from mcf.studies.selectors import SELECTOR_LABELS, SelectorStudy
from mcf.views.common import INTERVALS, preparation_text, selection_text, with_interval
from mcf.views.sections import Chart, Report, Section, Table, texts

MEASURES = {"auc": "AUC", "precision": "Precision", "recall": "Recall", "f1": "F1", "accuracy": "Accuracy"}
MOST_LISTED = 40
RANKING_NOTE = (
    "This list comes from all patients, so it cannot be scored on them: the AUCs describe the procedure that chose it."
)
RECORDED_NOTE = (
    "Effect size, own AUC and p use the recorded values alone: p is from the Mann–Whitney test for a number, and from "
    "Pearson's or Fisher's for a yes/no feature."
)


def recorded_note(study: SelectorStudy) -> str:
    cohort = study.cohort
    if row_noun(cohort) == "patient":
        return RECORDED_NOTE
    return (
        f"{RECORDED_NOTE} They count {len(cohort.y):,} rows from {cohort.n_patients:,} patients, so p overstates the "
        "evidence."
    )


def paper_table(rows: pd.DataFrame) -> pd.DataFrame:
    measures = {label: with_interval(rows, name, 3 if name == "auc" else 2) for name, label in MEASURES.items()}
    sizes = list(map(size_range, rows["fewest_features"], rows["n_features"]))
    return pd.DataFrame({"Selector": rows["method"].map(SELECTOR_LABELS), "Features": sizes, **measures})


def threshold_note(study: SelectorStudy) -> str:
    return (
        f"Precision, recall, F1 and accuracy count a {row_noun(study.cohort)} as positive above a risk of 0.5 (for the "
        "SVM, a decision value of 0). Precision is undefined when nobody is flagged. All but recall depend on this "
        f"table's share of positives, {study.cohort.y.mean():.1%}."
    )


def feature_table(ranked: pd.DataFrame) -> pd.DataFrame:
    names = {
        "rank": "Rank",
        "label": "Feature",
        "chosen": "Chosen by folds",
        "recorded": "Recorded",
        "direction": "In positives",
        "effect_size": "Effect size",
        "own_auc": "Own AUC",
        "p_value": "p",
        "fdr": "FDR-adjusted p",
    }
    return ranked[list(names)].rename(columns=names)


def selector_tables(study: SelectorStudy) -> dict[str, pd.DataFrame]:
    return {"summary": study.summary, "predictions": study.predictions, "features": study.features}


def selector_report(study: SelectorStudy, classifier: str | None = None, size: int | None = None) -> Report:
    settings, size = study.settings, size or study.headline_size
    classifier, selector = classifier or settings.classifiers[0], settings.selectors[0]
    top = study.top(selector, size).head(MOST_LISTED)
    return Report(
        title="Comparison of feature selectors",
        verdict=f"At {study.size_text(size)} ({LINEAR_CLASSIFIERS[classifier]}): {study.verdict(classifier, size)}",
        methods=(preparation_text(study.cohort, settings.preparation), _design_text(study), INTERVALS),
        results=(*(_performance(study, key, size) for key in settings.classifiers), _features(study, top, size)),
        described=top.index.to_numpy(),
    )


def _design_text(study: SelectorStudy) -> str:
    settings = study.settings
    penalties = PRESETS[settings.selection.preset].classifier_C
    classifiers = [f"{LINEAR_CLASSIFIERS[key]} (linear, C = {penalties[key]:g})" for key in settings.classifiers]
    return (
        f"{in_words([SELECTOR_LABELS[key] for key in settings.selectors])} ranked the features on the same splits: "
        f"{settings.repeats} × stratified {settings.folds}-fold cross-validation, with seed {settings.seed}. "
        f"{selection_text(settings.selection)} {in_words(classifiers)} scored the held-out patients from the top "
        f"{in_words(list(map(str, study.sizes)))} features, and from all features. "
        "A fold whose filter kept fewer than a size used just those. "
        "Picking the best of these sizes and selectors afterwards would make its AUC optimistic."
    )


def _performance(study: SelectorStudy, classifier: str, size: int) -> Section:
    rows = study.at(classifier, size)
    figures = {
        f"ROC curves with {study.size_text(size)}": selector_roc(study.roc(classifier, size), rows),
        "AUC against the number of features": auc_by_size(study.under(classifier), size),
    }
    text = (study.verdict(classifier, size), threshold_note(study))
    tables = {"Held-out performance, with 95% intervals": paper_table(rows)}
    return Section(
        f"Performance: {LINEAR_CLASSIFIERS[classifier]}",
        (
            *texts(*text),
            *(Chart(c, c, f, rows) for c, f in figures.items()),
            *(Table(c, c, t) for c, t in tables.items()),
        ),
        "23a",
    )


def _features(study: SelectorStudy, top: pd.DataFrame, size: int) -> Section:
    name = SELECTOR_LABELS[study.settings.selectors[0]]
    stable = study.stability(size)
    stable = pd.DataFrame({"Selector": stable["method"].map(SELECTOR_LABELS), "Nogueira's index": stable["stability"]})
    figures = {f"The top features of {name}": top_features(top, study.cohort.positive)}
    tables = {f"Ranking by {name}": feature_table(top), f"Stability of the top {size} across folds": stable}
    return Section(
        "Features",
        (
            *texts(RANKING_NOTE, recorded_note(study)),
            *(Chart(c, c, f, top) for c, f in figures.items()),
            *(Table(c, c, t) for c, t in tables.items()),
        ),
        "9a",
        ranks=True,
    )
