"""Loading a panel's JSON, which checks every field, and runs nothing from the file."""

import codecs
import math
from dataclasses import astuple, dataclass
from pathlib import Path

import numpy as np

from mcf.cohort.curve import logged
from mcf.cohort.normalisation import BY_COLUMN
from mcf.errors import InputError
from mcf.models.panel.model import FORMAT, FORMAT_VERSION, PanelModel, Performance, Recalibration, Training
from mcf.models.panel.ratios import ratio_table
from mcf.models.panel.terms import Term
from mcf.models.panel.version_1 import migrated
from mcf.parsing import parse_json
from mcf.settings.question import NORMALISATIONS
from mcf.tables.column import Column

MAX_MODEL_BYTES = 20_000_000
_REMEDY = "Use a model file as mcf saved it."
_DAMAGED = "This is not a valid model file ({}). " + _REMEDY


@dataclass(frozen=True)
class _Header:
    format: str = ""
    format_version: int = 0


def load_model(path: str | Path) -> PanelModel:
    """Read a panel that `PanelModel.save`, `mcf fit` or the dashboard wrote."""
    try:
        with Path(path).open("rb") as file:
            return parse_model(file.read(MAX_MODEL_BYTES + 1))
    except OSError as error:
        raise InputError(f"Cannot read the model '{path}': {error.strerror}. Check the path.") from error


def parse_model(content: bytes) -> PanelModel:
    if len(content) > MAX_MODEL_BYTES:
        raise InputError(f"The model file is larger than the limit of {MAX_MODEL_BYTES / 1e6:.0f} MB. {_REMEDY}")
    content = content.removeprefix(codecs.BOM_UTF8)
    header = parse_json(_Header, content, _DAMAGED)
    if header.format != FORMAT:
        raise InputError(f"This JSON file is no mcf panel. {_REMEDY}")
    if header.format_version == 1:
        content = migrated(content, _DAMAGED)
    elif header.format_version != FORMAT_VERSION:
        raise InputError(
            f"The model file has format version {header.format_version}, and this mcf reads versions 1 "
            f"to {FORMAT_VERSION}. Use the mcf that saved it, or a later one."
        )
    model = parse_json(PanelModel, content, _DAMAGED)
    _check(model)
    return model


def _check(model: PanelModel) -> None:
    columns = {column.name: column for column in model.columns}
    _require(_is_finite(astuple(model)), "a number is not finite")
    _require(bool(model.terms), "it has no terms")
    _require(0 < model.prevalence < 1 and 0 <= model.threshold <= 1, "prevalence and threshold must be shares")
    _require(_can_be_fitted(model, model.training), "training must have had both classes")
    _require(bool(model.training.positive), "it has no positive class")
    _require(len(columns) == len(model.columns), "a column is listed twice")
    _require(len({(term.column, term.level) for term in model.terms}) == len(model.terms), "a term is listed twice")
    _require(set(columns) == {term.column for term in model.terms}, "its terms and its columns do not match")
    for term in model.terms:
        _require(term.level in (columns[term.column].levels or [None]), f"{term.column!r} lacks the level of its term")
        levels = columns[term.column].levels
        _require(term.reference in (levels if len(levels) > 1 else [None]), f"{term.column!r} lacks its reference")
        _require(min(term.log_floor, term.sd) >= 0, f"{term.column!r} has a negative log_floor or sd")
        _require(_has_sound_curve(term), f"{term.column!r} has a curve on a level, or with knots out of order")
    _require(list(model.cuts) == sorted(model.cuts), "its risk groups are out of order")
    for column in model.columns:
        _require(bool(column.levels) or _has_range(column), f"{column.name!r} has neither levels nor a range")
        _require(column.kind == ("category" if column.levels else "number"), f"{column.name!r} is of the wrong kind")
        _require(len(set(column.levels)) == len(column.levels), f"{column.name!r} has a level twice")
        _require(column.part in (0, 1) and column.decimal in (".", ","), f"{column.name!r} has a wrong part or decimal")
    _require(_has_matching_effects(model), f"its {model.training.ratio}s and its terms do not match")
    _require(_has_sound_horizon(model), "a Cox model needs both a time column and a positive horizon")
    _require(_has_sound_c_index(model), "only a tested Cox model has a c_index, which lies within its interval")
    _require(_has_sound_normalisation(model), "its normalisation is incomplete")
    stated = model.performance
    if model.recalibrations:
        _require(stated.auc is None and stated.optimistic_auc is None, "a recalibrated model has no auc")
        _require(
            all(_can_be_fitted(model, done) for done in model.recalibrations), "a recalibration needs both classes"
        )
    else:
        _require(_is_one_figure(stated), "it must have either an auc within its interval, or an optimistic_auc")


def _can_be_fitted(model: PanelModel, counts: Training | Recalibration) -> bool:
    """Given time, every patient may have had the event."""
    return 0 < counts.events < counts.rows + bool(model.training.horizon)


def _has_sound_horizon(model: PanelModel) -> bool:
    time, horizon = model.training.time, model.training.horizon
    return time is None if horizon is None else bool(time) and horizon > 0


def _has_sound_c_index(model: PanelModel) -> bool:
    stated = model.performance
    honest = [each for each in (stated.c_index_low, stated.c_index, stated.c_index_high) if each is not None]
    figures = honest if stated.optimistic_c_index is None else [*honest, stated.optimistic_c_index]
    if figures and (model.recalibrations or not model.training.horizon):
        return False
    return (len(honest), len(figures)) in ((0, 0), (0, 1), (3, 3)) and [0, *figures, 1] == sorted([0, *figures, 1])


def _is_finite(value: object) -> bool:
    if isinstance(value, tuple):
        return all(map(_is_finite, value))
    return not isinstance(value, float) or math.isfinite(value)


def _has_sound_curve(term: Term) -> bool:
    if (curve := term.curve) is None:
        return True
    steps = np.diff(logged(np.array([curve.low, *curve.knots, curve.high]), term.log_floor))
    return term.level is None and bool((steps >= 0).all() and (steps[1:-1] > 0).all())


def _has_sound_normalisation(model: PanelModel) -> bool:
    if (found := model.normalisation) is None:
        return True
    is_known = found.method in ([BY_COLUMN] if found.by else NORMALISATIONS)
    are_numbers = not any(column.levels for column in (*found.measurements, *found.basis))
    references = len(found.measurements) if found.method == "quotient" else 0
    return is_known and are_numbers and bool(found.measurements) and len(found.reference) == references


def _has_matching_effects(model: PanelModel) -> bool:
    if model.inference is None:
        return True
    rows = ratio_table(model.columns, model.terms)["column"].value_counts().to_dict()
    return rows == {each.column: len(each.adjusted) for each in model.inference.predictors}


def _has_range(column: Column) -> bool:
    has_limits = column.below is not None and column.above is not None
    return has_limits and column.low is not None and column.high is not None and column.low <= column.high


def _is_one_figure(stated: Performance) -> bool:
    if stated.auc is None or stated.auc_low is None or stated.auc_high is None:
        return stated.auc is None and stated.optimistic_auc is not None
    return stated.optimistic_auc is None and 0 <= stated.auc_low <= stated.auc <= stated.auc_high <= 1


def _require(holds: bool, fault: str) -> None:
    if not holds:
        raise InputError(_DAMAGED.format(fault))
