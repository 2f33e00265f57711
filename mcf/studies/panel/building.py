"""What the procedure fitted on all patients, as a model that stands alone."""

from dataclasses import replace
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN

import numpy as np
import pandas as pd

from mcf.arrays import Floats, count_where, dense
from mcf.cohort.cohort import Cohort
from mcf.cohort.normalisation import Normalisation
from mcf.models.panel.model import PanelModel, Performance, Training
from mcf.models.panel.new_patients import cohort_digest
from mcf.models.panel.ratios import reference_level
from mcf.models.panel.terms import Term, two_digits
from mcf.settings.panel import PanelSettings
from mcf.stats.target import TimeToEvent
from mcf.studies.baseline import features_of
from mcf.studies.panel.procedure import FittedPanel
from mcf.tables.column import Column
from mcf.tables.known import for_a_model


def build_model(cohort: Cohort, fitted: FittedPanel, settings: PanelSettings, performance: Performance) -> PanelModel:
    features, question = cohort.features.iloc[fitted.prepared.columns], cohort.question
    recorded = dense(cohort.X[:, fitted.prepared.columns])
    target = cohort.target
    first = np.flatnonzero(~features["column"].duplicated())
    training = Training(
        outcome=question.outcome,
        positive=cohort.classes[0],
        negative=cohort.classes[1],
        patient_column=question.group or None,
        patients=cohort.n_patients,
        rows=len(cohort.y),
        events=cohort.positives,
        selector=fitted.selector,
        C=fitted.C,
        forced=(*settings.baseline, *settings.force),
        barred=settings.bar,
        digest=cohort_digest(recorded),
        time=question.time,
        time_from=question.time_from,
        event_time=question.event_time,
        time_unit=cohort.time_unit,
        horizon=target.horizon,
        median_time=two_digits(np.median(target.time), ROUND_HALF_EVEN) if isinstance(target, TimeToEvent) else None,
    )
    return PanelModel(
        columns=tuple(for_a_model(_column(cohort, fitted, int(at), recorded[:, at])) for at in first),
        terms=model_terms(cohort, fitted, settings),
        intercept=fitted.linear.intercept,
        threshold=float(target.risk_at(fitted.threshold)),
        prevalence=target.observed,
        training=training,
        performance=performance,
        cuts=fitted.cuts,
        inference=fitted.inference,
        normalisation=_normalisation(cohort, set(features["column"])),
    )


def _normalisation(cohort: Cohort, used: set[str]) -> Normalisation | None:
    """No more of it than the panel's columns call for."""
    if cohort.samples is None or used.isdisjoint((whole := cohort.samples.normalisation).names):
        return None
    needed = (column for column in whole.measurements if not whole.by or column.name in used)
    return replace(whole, measurements=tuple(map(for_a_model, needed)), by=whole.by and for_a_model(whole.by))


def described_column(cohort: Cohort, name: str) -> Column:
    """A column as the cohort's features read it."""
    features = cohort.features[cohort.features["column"] == name]
    levels, first = tuple(sorted([*features["level"].dropna(), *features["versus"].dropna()])), features.iloc[0]
    label = first["label"].replace(f" = {first['level']}", "") if levels else first["label"]
    return replace(
        cohort.described.get(name, Column(name)),
        kind="category" if levels else "number",
        label="" if label == name else label,
        levels=levels,
        role="feature",
        reason="",
    )


def model_terms(cohort: Cohort, fitted: FittedPanel, settings: PanelSettings) -> tuple[Term, ...]:
    prepared, asked = fitted.prepared, settings.references
    recorded = dense(cohort.X[:, prepared.columns])
    X, terms = dense(prepared.apply(cohort.X)), []
    for at, feature in enumerate(cohort.features.iloc[prepared.columns].itertuples()):
        is_number = pd.isna(feature.level)
        terms.append(
            Term(
                column=feature.column,
                level=None if is_number else feature.level,
                label=feature.label,
                coefficient=float(fitted.linear.coefficients[at]),
                fill=float(prepared.fill[at]),
                log_floor=float(prepared.floor[at]),
                mean=float(X[:, at].mean()),
                sd=float(X[:, at].std()),
                quartiles=_quartiles(recorded[:, at]) if is_number else None,
                reference=None if is_number else asked.get(feature.column) or _reference(cohort, feature.column),
                curve=dict(prepared.curves).get(at),
            )
        )
    return tuple(terms)


def _reference(cohort: Cohort, name: str) -> str | None:
    places = features_of(cohort, [name])
    features, X = cohort.features.iloc[places], cohort.X[:, places]
    counts = dict(zip(features["level"], count_where(X, lambda cells: cells == 1).tolist(), strict=True))
    for versus in features["versus"].dropna():
        counts[versus] = int((dense(X) == 0).sum())
    return reference_level(counts)


def _column(cohort: Cohort, fitted: FittedPanel, at: int, values: Floats) -> Column:
    column = described_column(cohort, cohort.features["column"].iloc[fitted.prepared.columns[at]])
    if column.levels:
        return column
    below, above = float(fitted.prepared.below[at]), float(fitted.prepared.above[at])
    finite = values[np.isfinite(values)]
    low, high = (finite.min(), finite.max()) if len(finite) else (below, above)
    # Each is exact only where the model was fitted on it.
    return replace(
        column,
        low=two_digits(low, ROUND_FLOOR),
        high=two_digits(high, ROUND_CEILING),
        below=below if np.isneginf(values).any() else two_digits(below, ROUND_FLOOR),
        above=above if np.isposinf(values).any() else two_digits(above, ROUND_CEILING),
        whole=bool(len(finite) and (finite == np.rint(finite)).all()),
    )


def _quartiles(values: Floats) -> tuple[float, float, float] | None:
    if not len(finite := values[np.isfinite(values)]):
        return None
    lower, median, upper = np.quantile(finite, [0.25, 0.5, 0.75])
    return two_digits(lower, ROUND_FLOOR), two_digits(median, ROUND_HALF_EVEN), two_digits(upper, ROUND_CEILING)
