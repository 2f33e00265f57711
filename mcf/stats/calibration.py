"""Whether predicted risks can be taken at their word."""

from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from mcf.arrays import Flags, Floats, Ints
from mcf.stats.regression import Logistic

# Keeps the log-odds of a risk of 0 or 1 finite.
SUREST = 1e-6


@dataclass(frozen=True)
class CalibrationCurve:
    """For each band of risk: the mean prediction, the share who had the outcome, and the number of patients."""

    predicted: Floats
    observed: Floats
    patients: Floats


def brier(y: Flags, risks: Floats, weights: Floats | None = None) -> float:
    """The mean squared distance between risk and outcome."""
    return float(np.average((risks - y) ** 2, weights=weights))


def risk_bands(risks: Floats, bands: int) -> Ints:
    """Each risk's band. Bands hold equally many risks, except that equal risks stay together."""
    return np.unique(np.quantile(risks, np.arange(1, bands) / bands).searchsorted(risks), return_inverse=True)[1]


def calibration_curve(y: Flags, risks: Floats, weights: Floats | None = None, bands: int = 10) -> CalibrationCurve:
    weights = np.ones(len(y)) if weights is None else weights
    band = risk_bands(risks, bands)
    patients = np.bincount(band, weights).astype(float)
    predicted, observed = (np.bincount(band, weights * values) / patients for values in (risks, y))
    return CalibrationCurve(predicted, observed, patients)


def calibration_slope(y: Flags, risks: Floats, weights: Floats | None = None) -> float:
    """The slope of the outcome on the risks' log-odds. Below 1, the risks are too extreme.

    NaN where the classes' risks do not overlap, since the slope is then infinite.
    """
    odds = log_odds(risks)
    if y.all() or not y.any() or odds[y].min() >= odds[~y].max() or odds[y].max() <= odds[~y].min():
        return np.nan
    return float(_logistic_fit(np.column_stack([np.ones(len(y)), odds]), y, np.zeros(len(y)), weights)[1])


def calibration_intercept(y: Flags, risks: Floats, weights: Floats | None = None) -> float:
    """The shift in log-odds that makes the mean risk right, with the slope held at 1. Below 0, risks are too high."""
    if y.all() or not y.any():
        return np.nan
    return float(_logistic_fit(np.ones((len(y), 1)), y, log_odds(risks), weights)[0])


def log_odds(risks: Floats) -> Floats:
    return logit(np.clip(risks, SUREST, 1 - SUREST))


def _logistic_fit(design: Floats, y: Flags, offset: Floats, weights: Floats | None) -> Floats:
    return Logistic(design, y, offset=offset, weights=1.0 if weights is None else weights).fit().parameters
