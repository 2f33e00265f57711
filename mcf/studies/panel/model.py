"""What the procedure fitted on all patients, as a model that stands alone."""

from decimal import ROUND_CEILING, ROUND_FLOOR, Context

import numpy as np
import pandas as pd
from scipy.special import expit

from mcf.arrays import Floats, dense
from mcf.cohort.cohort import Cohort
from mcf.models.panel import PanelModel, Performance, Term, Training
from mcf.models.panel_columns import PanelColumn, cohort_digest
from mcf.studies.panel.procedure import FittedPanel
from mcf.studies.panel.settings import PanelSettings


def build_model(cohort: Cohort, fitted: FittedPanel, settings: PanelSettings, performance: Performance) -> PanelModel:
    features, question = cohort.features.iloc[fitted.prepared.columns], cohort.question
    recorded = dense(cohort.X[:, fitted.prepared.columns])
    first = np.flatnonzero(~features["column"].duplicated())
    training = Training(
        outcome=question.outcome,
        positive=cohort.positive,
        negative=None if cohort.negative == f"not {cohort.positive}" else cohort.negative,
        patient_column=question.group or None,
        patients=len(cohort.y),
        events=cohort.positives,
        selector=fitted.selector,
        C=fitted.C,
        forced=settings.force,
        barred=settings.bar,
        digest=cohort_digest(recorded),
    )
    return PanelModel(
        columns=tuple(_column(cohort, features.iloc[at], recorded[:, at]) for at in first),
        terms=_terms(features, fitted, dense(fitted.prepared.apply(cohort.X))),
        intercept=fitted.linear.intercept,
        threshold=float(expit(fitted.threshold)),
        prevalence=float(cohort.y.mean()),
        training=training,
        performance=performance,
    )


def _terms(features: pd.DataFrame, fitted: FittedPanel, X: Floats) -> tuple[Term, ...]:
    numbers = [fitted.linear.coefficients, fitted.prepared.fill, fitted.prepared.floor, X.mean(axis=0), X.std(axis=0)]
    return tuple(
        Term(feature.column, None if pd.isna(feature.level) else feature.level, feature.label, *own)
        for feature, own in zip(features.itertuples(), np.transpose(numbers).tolist(), strict=True)
    )


def _column(cohort: Cohort, feature: pd.Series, values: Floats) -> PanelColumn:
    name = feature["column"]
    if pd.isna(feature["level"]):
        return PanelColumn(name, feature["label"], (), *_rounded_out(np.nanmin(values), np.nanmax(values)))
    own = cohort.features[cohort.features["column"] == name]
    levels = tuple(sorted([*own["level"], *own["versus"].dropna()]))
    return PanelColumn(name, feature["label"].removesuffix(f" = {feature['level']}"), levels, None, None)


def _rounded_out(low: float, high: float) -> tuple[float, float]:
    """To two digits, so that the file does not hold the most extreme patients' own values."""
    down, up = Context(2, ROUND_FLOOR), Context(2, ROUND_CEILING)
    return float(down.create_decimal(str(low))), float(up.create_decimal(str(high)))
