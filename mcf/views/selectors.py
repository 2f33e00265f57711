"""The selector study in words and tables, for the screen and the report alike."""

import pandas as pd

from mcf.figures.selectors import auc_by_size, selector_roc
from mcf.selectors import PRESETS
from mcf.settings.selection import MODEL_LABELS
from mcf.studies.added_value import ranking_measures
from mcf.studies.comparison import MEASURE_LABELS, in_words, row_noun
from mcf.studies.selectors import SELECTOR_LABELS, SelectorStudy
from mcf.views.common import after, ahead_so_far, at_horizon, file_name, sentences, with_interval
from mcf.views.features import agreement, how_chosen, ranking, volcano
from mcf.views.methods import (
    COMPARISON_ITEMS,
    INTERVALS,
    TIMED_INTERVALS,
    folds_text,
    preparation_text,
    ranked_features,
    selection_text,
    shortcuts_text,
)
from mcf.views.sections import Chart, Report, Section, Table, Text

MOST_DESCRIBED = 40
AT_THRESHOLD = {"precision": "Precision", "recall": "Recall", "f1": "F1", "accuracy": "Accuracy"}


def paper_table(rows: pd.DataFrame, at: str = "") -> pd.DataFrame:
    """`at` follows "AUC", to name a horizon."""
    labels = {"c_index": "C-index", "auc": f"AUC{at}"} | AT_THRESHOLD
    measures = {
        label: with_interval(rows, name, 2 if name in AT_THRESHOLD else 3)
        for name, label in labels.items()
        if name in rows
    }
    return pd.DataFrame({"Selector": rows["method"].map(SELECTOR_LABELS), **measures})


def threshold_note(study: SelectorStudy) -> str:
    if horizon := study.cohort.horizon_text:
        return (
            f"The C-index is how often the earlier of two {row_noun(study.cohort)}s to have the event had the higher "
            f"score, over the whole follow-up. The AUC compares those with and without the event by {horizon}, "
            "weighted for censoring. Precision and recall need a threshold, which the Panel screen sets."
        )
    return (
        f"Precision, recall, F1 and accuracy count a {row_noun(study.cohort)} as positive above a risk of 0.5 (for the "
        "SVM, a decision value of 0). Precision is undefined when nobody is flagged. All but recall depend on this "
        f"table's share of positives, {study.cohort.y.mean():.1%}."
    )


def performance(
    study: SelectorStudy, classifier: str, size: int, running: bool = False, earlier: SelectorStudy | None = None
) -> Section:
    """The curves of an `earlier` study are drawn behind, dotted."""
    rows, curves, by_size = study.at(classifier, size), study.roc(classifier, size), study.under(classifier)
    so_far = after(len(study.fits), study.settings.folds * study.settings.repeats, "folds")
    verdict = ahead_so_far(rows, SELECTOR_LABELS, study.measure_key) if running else study.verdict(classifier, size)
    at = at_horizon(study.cohort.horizon_text)
    roc = selector_roc(curves, rows, earlier.roc(classifier, size) if earlier and size in earlier.sizes else None)
    sizes = auc_by_size(by_size, size, earlier.under(classifier) if earlier else None, study.measure_key)
    caption = f"Held-out performance with {study.size_text(size)}, and 95% intervals"
    note = f"{threshold_note(study)} The best size, picked from these curves, looks better than it is."
    blocks = (
        Text(so_far + verdict, "verdict"),
        Chart("selector-roc", f"ROC curves{at}, with mean AUC", roc, curves),
        Chart("auc-by-size", f"{MEASURE_LABELS[study.measure_key]} by number of features", sizes, by_size),
        Table(file_name("selector-summary", bool(so_far)), caption, paper_table(rows, at), study.summary, note),
    )
    added = (
        [_added_table(study, classifier, size, bool(so_far))] if study.settings.baseline and len(study.fits) > 1 else []
    )
    return Section(f"Performance: {MODEL_LABELS[classifier]}", (*blocks, *added), "23a (part)")


def _added_table(study: SelectorStudy, classifier: str, size: int, partial: bool) -> Table:
    rows = study.added_at(classifier, size)
    gains = {difference: f"Gain in {name}" for name, _, difference in ranking_measures(study.cohort)}
    names = gains | {"brier_difference": "Change in Brier score (lower is better)"}
    measures = {label: with_interval(rows, name) for name, label in names.items() if name in rows}
    shown = pd.DataFrame({"Selector": rows["method"].map(SELECTOR_LABELS), **measures})
    note = "Paired on the same folds. The baseline is in every model, and is not counted among its features."
    return Table(file_name("added-value", partial), "What each adds to the baseline", shown, rows, note)


def selector_tables(study: SelectorStudy) -> dict[str, pd.DataFrame]:
    tables = {"summary": study.summary, "predictions": study.predictions}
    if study.settings.baseline:
        tables["added_value"] = study.added_value
    return tables | {"features": study.features} if study.ranking else tables


def selector_report(study: SelectorStudy) -> Report:
    settings, size, classifier = study.settings, study.shown_size, study.shown_classifier
    results = [performance(study, key, size) for key in dict.fromkeys([classifier, *study.classifiers])]
    described = None
    if study.ranking:
        results += [
            ranking(study, settings.selectors[0], size),
            *how_chosen(study, settings.selectors[0]),
            *volcano(study),
            agreement(study, size),
        ]
        described = study.top(settings.selectors[0], size).index.to_numpy()[:MOST_DESCRIBED]
    return Report(
        title="Comparison of feature selectors",
        verdict=f"At {study.size_text(size)} ({MODEL_LABELS[classifier]}): {study.verdict()}",
        methods=(
            preparation_text(study.cohort, settings.preparation),
            _design_text(study),
            INTERVALS if study.cohort.time is None else TIMED_INTERVALS,
        ),
        results=tuple(results),
        described=described,
        tripod=COMPARISON_ITEMS,
    )


def _design_text(study: SelectorStudy) -> str:
    settings = study.settings
    penalties = PRESETS[settings.selection.preset].classifier_C
    classifiers = [f"{MODEL_LABELS[key]} (linear, C = {penalties[key]:g})" for key in settings.classifiers]
    if timed := study.cohort.time is not None:
        classifiers = [f"A ridge Cox model (C = {penalties['cox']:g}, with Efron's rule for ties)"]
    selection, rows = settings.selection, len(study.cohort.y)
    short = min(fit.offered[0] for fit in study.fits) < max(study.sizes)
    rough = selection.approximates(max(len(fit.split.train) for fit in study.fits))
    return sentences(
        f"{in_words([SELECTOR_LABELS[key] for key in settings.selectors])} ranked the features on the same splits: "
        f"{folds_text(study.cohort, settings.folds, settings.repeats)}, with seed {settings.seed}.",
        selection_text(selection, settings.selectors, ranked_features(study.cohort, settings.baseline), timed),
        f"{in_words(classifiers)} scored the held-out patients from the top "
        f"{in_words(list(map(str, study.sizes)))} features, and from all features.",
        "A fold that had fewer than a size used just those." if short else "",
        "Picking the best of these sizes and selectors afterwards would make its "
        f"{MEASURE_LABELS[study.measure_key]} optimistic.",
        shortcuts_text(selection, settings.selectors, rows, timed),
        "With so many training rows, the classifiers stopped just short of convergence." if rough and not timed else "",
        _baseline_text(study),
    )


def _baseline_text(study: SelectorStudy) -> str:
    if not (baseline := study.settings.baseline):
        return ""
    return (
        f"The baseline ({in_words(baseline)}) was in every model, all but unpenalised, and the selectors ranked what "
        "it left unexplained in the training patients."
    )
