"""The methods of a panel or of a model of named predictors, from what this run did."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from mcf.arrays import compact
from mcf.cohort.cohort import Cohort
from mcf.models.panel.inference import Inference
from mcf.studies.comparison import in_words
from mcf.studies.panel.choice import PRICE, STANDARD_ERRORS
from mcf.studies.panel.measurements import NEAR_COPY
from mcf.studies.panel.procedure import ENOUGH_EVENTS, INNER_FOLDS, PENALTIES
from mcf.studies.panel.study import PanelStudy
from mcf.studies.selectors import SELECTOR_LABELS
from mcf.studies.splits import rarer_count
from mcf.tables.wording import counted, listed
from mcf.views.common import sentences
from mcf.views.methods import (
    fill_name,
    gap_kinds,
    preparation_text,
    ranked_features,
    samples_text,
    selection_text,
    shortcuts_text,
    together_text,
)
from mcf.views.panel.named import WITHHELD

MOST_LISTED = 40
PANEL_ITEMS = "9a (part), 11, 12a, 12b, 12c (part), 12e, 13, 15 (part), 27a"
COX_MODEL = "Cox model (Efron's rule for ties)"
NEW_VALUES = (
    "For a new patient, a blank takes the value that training gave it, and so does an unknown category. Unknown "
    "categories and values far outside the training range are reported, and a column that is mostly unreadable is "
    "refused."
)
MEASURES_TEXT = (
    "Discrimination was judged by the AUC and by sensitivity and specificity at the threshold, calibration by its "
    "slope, intercept and plot, overall accuracy by the Brier score, and clinical use by a decision curve."
)
TIMED_MEASURES_TEXT = (
    "The C-index is Harrell's, over the whole follow-up. At {horizon}, discrimination was also judged by the AUC (Uno) "
    "and by sensitivity and specificity at the threshold, calibration by the slope and intercept of a logistic "
    "regression, overall accuracy by the Brier score, and clinical use by a decision curve. All of these weight "
    "patients by the inverse of the Kaplan–Meier chance of remaining uncensored. The calibration plot shows "
    "Kaplan–Meier risks. Risk groups were cut at the thirds of each fold's training risks, and drawn for the patients "
    "held out. Proportional hazards were checked in the final model by Grambsch and Therneau's test. Competing risks "
    "were not modelled."
)


def panel_methods(study: PanelStudy) -> tuple[str, ...]:
    if found := study.final.inference:
        made = [
            sentences(samples_text(study.cohort), _named_text(study, found)),
            sentences(*_inference_sentences(found, study.cohort.time is not None)),
        ]
    else:
        fitted = [study.final.prepared, *(fit.panel.prepared for fit in study.fits)]
        prepared = preparation_text(_in_play(study), study.settings.preparation, fitted)
        made = [prepared, _ranking_text(study), _procedure_text(study)]
    return *made, _folds_text(study), _rivals_text(study), sentences(*_check_sentences(study)), NEW_VALUES


def _in_play(study: PanelStudy) -> Cohort:
    """Where nothing was selected, the other columns played no part."""
    cohort, settings = study.cohort, study.settings
    if study.selects:
        return cohort
    used = cohort.features["column"].isin([*settings.baseline, *settings.force, *settings.predictors]).to_numpy()
    features = cohort.features[used].reset_index(drop=True)
    return replace(cohort, X=compact(cohort.X[:, np.flatnonzero(used)]), features=features)


def _ranking_text(study: PanelStudy) -> str:
    settings, cohort = study.settings, study.cohort
    if not study.selects:
        return f"No feature was selected: the panel was fixed as {listed(settings.force, MOST_LISTED)}."
    given = [*settings.baseline, *settings.force]
    lists = ("Forced in", settings.force), ("Barred", settings.bar)
    whole = "A category counted as one measurement, and entered whole at the rank of its best level."
    return sentences(
        f"{in_words([SELECTOR_LABELS[key] for key in settings.selectors])} ranked the features"
        f"{f' on what {listed(given, MOST_LISTED)} left unexplained' if given else ''}.",
        selection_text(settings.selection, settings.selectors, ranked_features(cohort, given), cohort.time is not None),
        whole if len(cohort.columns) < len(cohort.features) else "",
        f"A measurement was passed over if one before it explained {NEAR_COPY:.0%} of its variance.",
        *(f"{verb}, in every fold: {listed(names, MOST_LISTED)}." for verb, names in lists if names),
        shortcuts_text(settings.selection, settings.selectors, len(cohort.y), cohort.time is not None),
    )


def _procedure_text(study: PanelStudy) -> str:
    final, selects = study.final, study.selects
    chosen = (
        f"{SELECTOR_LABELS[final.selector]}, a size of {final.size} and "
        if selects and len(study.candidates) > 1
        else ""
    )
    tuned, youden = "logistic regression by log loss", "Youden's index"
    if study.cohort.time is not None:
        tuned = f"{COX_MODEL} by partial likelihood"
        youden += f" at {study.cohort.horizon_text}, weighted for censoring"
    return sentences(
        _inner_text(study),
        _rule_text(study) if selects else "",
        f"The patients held out there tuned a ridge {tuned} (C from {PENALTIES[0]:g} to "
        f"{PENALTIES[-1]:g}), and set its threshold by {youden}. On all patients this took "
        f"{counted(final.inner_splits, 'inner split')}, and gave {chosen}C = {final.C:g}.",
        _final_text(study),
    )


def _inner_text(study: PanelStudy) -> str:
    settings, cohort = study.settings, study.cohort
    keep, features = settings.inner_selection.chi2_keep, ranked_features(cohort, [*settings.baseline, *settings.force])
    shorter = f" of the top {keep:,} by chi-square" if keep < min(settings.selection.chi2_keep, features) else ""
    ranking = f", with a fresh ranking{shorter}" if study.selects else ""
    stopped = study.final.inner_splits < INNER_FOLDS and rarer_count(cohort.target, cohort.groups) >= ENOUGH_EVENTS
    stop = f", until about {ENOUGH_EVENTS} patients of that class had been"
    horizon = cohort.horizon_text
    classes = f"The event by {horizon}, and follow-up beyond it, stood for two classes. " if horizon else ""
    return (
        f"{classes}The training patients were dealt into {INNER_FOLDS} stratified inner folds, or as many as the "
        f"rarer class could fill. These were held out in turn"
        f"{ranking}{stop if stopped else ''}."
    )


def _rule_text(study: PanelStudy) -> str:
    final, settings = study.final, study.settings
    if len(study.candidates) == 1:
        return f"The size was fixed at {final.size}."
    others = [f"another size (of {in_words(list(map(str, final.sizes)))})"] if len(final.sizes) > 1 else []
    if len(settings.selectors) > 1:
        others.append("another selector")
    measure, error = ("an AUC", "DeLong") if study.cohort.time is None else ("a C-index", "from each patient's pairs")
    return (
        f"The procedure kept {counted(final.usual, 'measurement')} from {SELECTOR_LABELS[settings.leading_selector]}, "
        f"unless {' or '.join(others)} had {measure} higher by over {counted(STANDARD_ERRORS, 'standard error')} of "
        f"the difference ({error}), after a charge of {PRICE:g} for each measurement."
    )


def _final_text(study: PanelStudy) -> str:
    model = study.model
    labels = {column.name: column.shown for column in model.columns}
    shapes = {
        "Logged": [labels[term.column] for term in model.terms if term.log_floor],
        "Given a four-knot restricted cubic spline": [labels[term.column] for term in model.terms if term.curve],
    }
    moved = f"The intercept was then moved to a prevalence of {model.prevalence:.1%}."
    return sentences(
        *(f"{how} in the final model: {listed(names, MOST_LISTED)}." for how, names in shapes.items() if names),
        f"The risk by {horizon} comes from the baseline hazard of the training patients. Events were not resampled."
        if (horizon := study.cohort.horizon_text)
        else "The classes were neither resampled nor weighted.",
        moved if study.settings.prevalence is not None else "",
    )


def _named_text(study: PanelStudy, found: Inference) -> str:
    settings, cohort = study.settings, study.cohort
    model, cause = "logistic regression", "the classes separate"
    if cohort.time is not None:
        model, cause = COX_MODEL, "the partial likelihood has no maximum"
    method = f"Firth's method, since {cause}" if found.firth else "maximum likelihood"
    gaps = (
        f"In cross-validation and in the saved model, a gap took {fill_name(settings.preparation)} or the commonest "
        "level of the training rows."
    )
    return sentences(
        f"A {model} on {listed(settings.named, len(settings.named))} "
        f"({counted(found.parameters, 'parameter')}) was fitted by {method}, with no selection of predictors.",
        _final_text(study),
        "The threshold is Youden's, on the training patients.",
        gaps if any(gap_kinds(_in_play(study))) else "No predictor had a gap.",
        together_text(cohort),
    )


def _inference_sentences(found: Inference, timed: bool) -> Iterator[str]:
    if found.imputations:
        kind, outcome = "odds", " and the outcome"
        if timed:
            kind, outcome = "hazard", ", the event and the Nelson–Aalen cumulative hazard"
        yield (
            f"For the {kind} ratios only, gaps were imputed {found.imputations} times by chained equations, from the "
            f"other predictors{outcome}, and the estimates were pooled by Rubin's rules."
        )
    if found.withheld:
        yield WITHHELD
        return
    if found.clustered:
        yield "Intervals and tests are Wald's, with a covariance that is robust to clustering by patient."
    elif found.imputations:
        yield "Intervals and tests are Wald's."
    else:
        yield "Intervals are Wald's, or from the profile likelihood for any fit by Firth's method."
    if test := found.beyond_baseline:
        yield f"A {test.method} test asked what the other predictors add to the baseline."
    if any(each.nonlinearity for each in found.predictors):
        yield (
            "Non-linearity was tested by a four-knot restricted cubic spline against a line, beside the other "
            "predictors, in the rows where the number was recorded."
        )
    yield "No p-value is corrected for multiple testing."


def _folds_text(study: PanelStudy) -> str:
    settings = study.settings
    redone = "The model was fitted again in" if settings.predictors else "The whole procedure was repeated inside"
    kind = "stratified " if study.cohort.sites is None else ""
    repeats = (
        f"The folds were dealt {settings.repeats} times, and the figures cover them all. Charts of risks show the "
        "first, so that each patient counts once."
    )
    return sentences(
        f"{redone} each of {settings.folds} {kind}{'' if settings.predictors else 'outer '}folds (seed "
        f"{settings.seed}), and all performance figures come from the patients held out.",
        f"Each held out whole sites of '{study.cohort.question.split_by}'." if study.cohort.sites is not None else "",
        repeats if settings.repeats > 1 else "",
        f"The {study.measure} is the mean over those folds.",
        "Its 95% interval allows for overlapping training sets (Nadeau and Bengio), and is widened where needed to "
        "hold the score interval for these numbers of patients."
        if settings.honest
        else "The choice of columns was not repeated in the folds, so every figure is optimistic and has no interval.",
        MEASURES_TEXT if study.cohort.time is None else TIMED_MEASURES_TEXT.format(horizon=study.cohort.horizon_text),
    )


def _rivals_text(study: PanelStudy) -> str:
    settings, said = study.settings, []
    model, lacking, measures = "logistic regression", "only one class", "AUC"
    if study.cohort.time is not None:
        model, lacking, measures = "Cox model", "patients on only one side of the horizon", "C-index, AUC"
    if settings.baseline:
        said.append(
            f"The baseline ({listed(settings.baseline, MOST_LISTED)}) was in every model"
            f"{'' if settings.predictors else ', all but unpenalised'}. It was also fitted alone, on the same folds."
        )
    if settings.against:
        said.append(
            f"Existing scores ({listed(settings.against, MOST_LISTED)}) were never features. A {model} on "
            "each fold's training patients gave each its direction and its risks."
        )
    if any(found.patients < study.cohort.n_patients for found in study.comparisons):
        said.append(
            "Patients without a score were left out of that comparison on both sides, as were folds that then had "
            f"{lacking}."
        )
    paired = f"Differences in {measures} and Brier score are means of the paired differences in the folds."
    return sentences(*said, paired) if said else ""


def _check_sentences(study: PanelStudy) -> Iterator[str]:
    if study.subgroup_checks:
        measures = "AUCs" if study.cohort.time is None else "C-indices"
        yield f"Held-out {measures} were compared across {listed(check.column for check in study.subgroup_checks)}."
    if study.sites:
        yield f"Each value of '{study.sites.column}' was held out in turn, and tested on a model made from the others."
    if study.shuffle_test:
        yield "The whole procedure was also run on shuffled outcomes."
    if study.validation:
        yield f"The final model was then applied, unchanged, to {study.validation.source}."
