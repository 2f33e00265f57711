"""What a panel is compared with, fitted on the panel's own training rows: the baseline alone, and existing scores."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mcf.arrays import Flags, Floats, Ints, dense
from mcf.cohort.cohort import Cohort
from mcf.cohort.encoding import Encoded
from mcf.cohort.preparation import Preparation, Prepared, fit_preparation
from mcf.errors import InputError
from mcf.models.linear import fits_for
from mcf.selectors import SelectorSettings
from mcf.selectors.adjustment import SLIGHT_C
from mcf.selectors.scaling import fit_scaling
from mcf.stats.roc import settled
from mcf.stats.target import Target, as_target
from mcf.studies.baseline import features_of, require_known
from mcf.studies.splits import Split, rarer_count

LEAST_RISK = 1e-4


def existing_scores(cohort: Cohort, names: Sequence[str], fewest: int) -> dict[str, Floats]:
    """Each named column's features for the cohort's rows, whether or not it is in use. A gap is a row of NaN."""
    if not names:
        return {}
    require_known(cohort, names)
    scores = {name: _values(cohort, name) for name in names}
    for name, values in scores.items():
        known = ~np.isnan(values[:, 0])
        if rarer_count(cohort.target[known], cohort.groups[known]) < fewest:
            side = "of one class" if cohort.time is None else "with the event by the horizon, or followed beyond it"
            raise InputError(f"'{name}' has a value for under {fewest} patients {side}, too few to compare with.")
        if (values[known] == values[known][0]).all():
            raise InputError(f"'{name}' has the same value for every patient, so it is no score to compare with.")
    return scores


def _values(cohort: Cohort, name: str) -> Floats:
    if name in (cohort.question.outcome, cohort.question.time):
        raise InputError(f"'{name}' is the outcome, so it is no score to compare with.")
    source = Encoded(cohort.X, cohort.features) if name in cohort.columns else cohort.unused
    if source is None or not len(places := np.flatnonzero(source.features["column"] == name)):
        raise InputError(f"'{name}' is not read as a number or a category, so it is no score to compare with.")
    values = dense(source.X[:, places])[slice(None) if name in cohort.columns else cohort.rows]
    # A category of several levels marks a gap by having none of them.
    return np.where(values.any(axis=1, keepdims=True), values, np.nan) if len(places) > 1 else values


def as_in_fold(cohort: Cohort, name: str, values: Floats, split: Split) -> Floats:
    """A score that is one of the measurements is normalised as they are, by what the training rows taught."""
    if cohort.samples is None:
        return values
    columns = pd.Series([name] * values.shape[1])
    return dense(cohort.samples.learnt_from(split.train).written_into(values, columns))


def baseline_scores(cohort: Cohort, split: Split, baseline: Sequence[str], prepared: Prepared) -> Floats:
    """Its columns are prepared as the panel has them, so that a log or a curve is never counted as a gain."""
    alone = prepared.subset(np.flatnonzero(np.isin(prepared.columns, features_of(cohort, baseline))))
    X = dense(alone.apply(cohort.learnt_from(split.train).X))
    return _scores(X[split.train], cohort.target[split.train], X[split.test])


def calibrated_scores(values: Floats, outcome: Target | Flags, split: Split) -> Floats:
    """An existing score for the held-out rows, NaN where it is blank. Training rows give its direction and scale."""
    known = ~np.isnan(values[:, 0])
    train = np.flatnonzero(known & ~split.held_out)
    target = as_target(outcome)[train]
    if not (target.cases.any() and target.controls.any()):
        return np.full(len(split.test), np.nan)
    X = _straightened(values, train, target)
    return np.where(known[split.test], _scores(X[train], target, X[split.test]), np.nan)


def _straightened(values: Floats, train: Ints, target: Target) -> Floats:
    """A risk on the model's scale, and a skewed score as its log. Neither turns the order of two patients round."""
    if values.shape[1] == 1 and values[train].min() >= 0 and values[train].max() <= 1:
        values = target.score_at(values.clip(LEAST_RISK, 1 - LEAST_RISK))
    prepared = fit_preparation(values[train], np.zeros(values.shape[1], np.int64), Preparation(shapes=True))
    return dense(prepared.apply(values))


def _scores(X: Floats, target: Target, X_test: Floats) -> Floats:
    if X.shape[1] == 0:
        return np.full(len(X_test), target.score_at(target.observed))
    fits = fits_for(X, target, fit_scaling(X, SelectorSettings()))
    return settled(fits.one(target.loss, X.shape[1], SLIGHT_C).decision(X_test))
