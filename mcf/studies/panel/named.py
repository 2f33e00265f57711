"""A model of named predictors, fitted on training patients: no selection and no penalty."""

from dataclasses import replace
from decimal import ROUND_CEILING, ROUND_FLOOR

import numpy as np

from mcf.arrays import Floats, Ints, dense
from mcf.cohort.cohort import Cohort
from mcf.cohort.curve import Curve, logged
from mcf.cohort.preparation import Prepared, fit_preparation
from mcf.errors import InputError
from mcf.models.linear import LinearModel
from mcf.models.panel.terms import two_digits
from mcf.settings.panel import PanelSettings
from mcf.stats.regression import inestimable, regress
from mcf.stats.splines import spline_basis
from mcf.stats.target import Target
from mcf.studies.baseline import features_of


def most_parameters(target: Target) -> int:
    """One for each event, or for each row of the rarer class."""
    events = int(target.events.sum())
    return min(events, len(target) - events) if target.horizon is None else events


def fit_named(cohort: Cohort, train: Ints, settings: PanelSettings) -> tuple[Prepared, LinearModel]:
    """A spline's terms are fitted with all the others, and then folded into its curve."""
    prepared = _prepare(cohort, train, settings)
    X, names = dense(prepared.apply(cohort.X[train])), cohort.features["column"].to_numpy()[prepared.columns]
    curves = {at: _curve(cohort, train, prepared, at) for at, name in enumerate(names) if name in settings.curve}
    blocks = [
        curve_terms(X[:, at], curve, prepared.floor[at]) if (curve := curves.get(at)) else X[:, [at]]
        for at in range(X.shape[1])
    ]
    design, target = np.hstack(blocks), cohort.target[train]
    # These patients may lack a rare level, which then counts as the commonest.
    usable = np.delete(np.arange(design.shape[1]), inestimable(design, target))
    fit, weights = regress(design[:, usable], target, profile=False), np.zeros(design.shape[1])
    weights[usable] = fit.coefficients
    each = np.split(weights, np.cumsum([block.shape[1] for block in blocks])[:-1])
    fitted = {at: replace(curve, weights=tuple(each[at].tolist())) for at, curve in curves.items() if curve}
    # A curve's height is counted from its value at 0.
    at_zero = sum(curve_terms(np.zeros(1), curve, prepared.floor[at])[0] @ each[at] for at, curve in fitted.items())
    slopes = np.array([1.0 if at in fitted else its_weights[0] for at, its_weights in enumerate(each)])
    return replace(prepared, curves=tuple(fitted.items())), LinearModel(slopes, float(fit.intercept + at_zero))


def curve_terms(values: Floats, curve: Curve, floor: float) -> Floats:
    """The spline's terms, for values that are already logged by `floor`."""
    low, high, *knots = logged(np.array([curve.low, curve.high, *curve.knots]), floor)
    return spline_basis(values.clip(low, high), np.array(knots))


def unfitted_curve(recorded: Floats, floor: float) -> Curve | None:
    """Knots for a spline over the whole range of these values, unless too few of them differ."""
    # Numba is slow to import.
    from mcf.cohort.shapes import curve_points

    if not len(ordered := np.sort(recorded[np.isfinite(recorded)])):
        return None
    knots = curve_points(ordered[np.newaxis], np.array([len(ordered)]))[0, 1:-1]
    if not (np.diff(logged(knots, floor)) > 0).all():
        return None
    low, high = two_digits(ordered[0], ROUND_FLOOR), two_digits(ordered[-1], ROUND_CEILING)
    return Curve(min(low, float(knots[0])), max(high, float(knots[-1])), tuple(knots.tolist()), (0.0, 0.0, 0.0))


def _curve(cohort: Cohort, train: Ints, prepared: Prepared, at: int) -> Curve | None:
    return unfitted_curve(dense(cohort.X[:, prepared.columns[[at]]])[train, 0], prepared.floor[at])


def _prepare(cohort: Cohort, train: Ints, settings: PanelSettings) -> Prepared:
    places = np.concatenate([_modelled(cohort, train, name) for name in settings.named])
    plain = replace(settings.preparation, shapes=False, max_missing=1.0)
    prepared = fit_preparation(cohort.X[:, places][train], np.arange(len(places)), plain)
    features = cohort.features.iloc[places[prepared.columns]]
    wanted = features["column"].isin(settings.log_of).to_numpy()
    floors = [two_digits(max(below, 0), ROUND_FLOOR) for below in prepared.below]
    return replace(
        prepared, columns=places[prepared.columns], floor=np.where(wanted | (prepared.floor > 0), floors, 0.0)
    )


def _modelled(cohort: Cohort, train: Ints, name: str) -> Ints:
    """The commonest of several levels has no term, so that a blank counts as that level."""
    if len(places := features_of(cohort, [name])) == 1:
        return places
    if not (counts := dense(cohort.X[:, places])[train].sum(axis=0)).any():
        raise InputError(f"'{name}' is blank for all the training patients of a fold. Leave it out.")
    return np.delete(places, counts.argmax())
