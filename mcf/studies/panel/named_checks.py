"""Named predictors that no model could take are refused by name, before any work."""

import numpy as np

from mcf.arrays import dense
from mcf.cohort.cohort import Cohort
from mcf.cohort.preparation import MAX_LEVELS
from mcf.errors import InputError
from mcf.settings.panel import PanelSettings
from mcf.studies.baseline import features_of, require_known
from mcf.studies.panel.building import described_column
from mcf.studies.panel.named import most_parameters, unfitted_curve
from mcf.tables.wording import counted, listed

CURVE_PARAMETERS = 3


def require_predictors(cohort: Cohort, settings: PanelSettings) -> None:
    if not settings.named:
        return
    require_known(cohort, settings.named)
    for name in settings.named:
        _require_in_use(cohort, name)
        _require_values(cohort, name)
    for name in (*settings.log_of, *settings.curve):
        _require_shape(cohort, name, settings)
    for name, level in settings.references.items():
        _require_level(cohort, name, level)
    widths = {name: _parameters(cohort, name, settings) for name in settings.named}
    if (total := sum(widths.values())) > (events := most_parameters(cohort.target)):
        widest = max(widths, key=widths.__getitem__)
        holder, unit = ("the rarer class", "row") if cohort.time is None else ("the table", "event")
        raise InputError(
            f"These predictors need {total:,} parameters, and {holder} has only {counted(events, unit)}. "
            f"'{widest}' takes {widths[widest]}. Name fewer predictors, or merge levels."
        )


def _parameters(cohort: Cohort, name: str, settings: PanelSettings) -> int:
    return CURVE_PARAMETERS if name in settings.curve else max(len(features_of(cohort, [name])) - 1, 1)


def _require_in_use(cohort: Cohort, name: str) -> None:
    if name in cohort.columns:
        return
    column, question = cohort.described[name], cohort.question
    if column.role == "outcome" or name == question.time:
        raise InputError(f"'{name}' is the outcome, so it cannot be a predictor.")
    if column.reason == "constant":
        raise InputError(f"'{name}' has the same value for every patient who has one. Take it off the predictors.")
    if column.role == "patient":
        raise InputError(
            f"'{name}' is taken as the patient column. To use it as a predictor, choose another patient column or "
            "none on the Data screen, or with --group."
        )
    if name == question.validate_by:
        raise InputError(f"'{name}' sets the validation patients aside, so it cannot be a predictor too.")
    if not question.offers(name):
        raise InputError(
            f"'{name}' is named as a predictor, but you left it out. Bring it back on the Data screen, or change "
            "--drop or --only."
        )
    why = next((found.public for found in cohort.findings if found.column == name), f"'{name}' is left out.")
    raise InputError(f"{why} To use it as a predictor all the same, keep it on the Data screen, or with --keep.")


def _require_values(cohort: Cohort, name: str) -> None:
    if len(places := features_of(cohort, [name])) > MAX_LEVELS:
        raise InputError(f"'{name}' has {len(places):,} levels, over the limit of {MAX_LEVELS}. Merge some.")
    values = dense(cohort.X[:, places])
    if len(np.unique(values[~np.isnan(values)])) < 2:
        raise InputError(f"'{name}' has the same value for every patient who has one. Take it off the predictors.")


def _require_shape(cohort: Cohort, name: str, settings: PanelSettings) -> None:
    places = features_of(cohort, [name])
    if cohort.features["level"].iloc[places].notna().any():
        raise InputError(f"'{name}' is a category, and only a number can have a curve or a log.")
    values = dense(cohort.X[:, places])[:, 0]
    if name in settings.log_of and (values[np.isfinite(values)] < 0).any():
        raise InputError(f"'{name}' has negative values, so it has no log. Give it a curve, or use it as it is.")
    if name in settings.curve and unfitted_curve(values, 0.0) is None:
        raise InputError(f"'{name}' has too few different values for a curve. Use it as it is, or as a category.")


def _require_level(cohort: Cohort, name: str, level: str) -> None:
    if len(levels := described_column(cohort, name).levels) < 2:
        raise InputError(
            f"'{name}' has no levels to compare with. If it should, make it a category on the Data screen, or with "
            "--categories."
        )
    if level not in levels:
        raise InputError(f"'{name}' has no level '{level}' to be its reference. Choose from {listed(levels, 10)}.")
