"""Measures of fixed risks, with 95% intervals that allow for a patient's repeated rows.

`patients` numbers each row's patient. Where no number repeats, the intervals are the usual ones.
Those that take `y` are for two classes, and `censored_validation` has their like for a time to an event.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from mcf.arrays import Flags, Floats, Ints
from mcf.stats.delong import delong_interval, placements
from mcf.stats.intervals import UNDEFINED, Estimate, around
from mcf.stats.regression import Logistic, aliased, regress
from mcf.stats.repeats import bessel_factor, cluster_covariance, count_patients, has_repeats, margin, multiplier
from mcf.stats.score_intervals import share_score_interval, unseen_pairs
from mcf.stats.splines import KNOT_QUANTILES, spline_basis
from mcf.stats.target import Target, as_target

# With fewer patients than this in a class, a curve gets three knots, and calibration is known only roughly.
ENOUGH_EVENTS = 100
THREE_KNOTS = (0.1, 0.5, 0.9)
CURVE_POINTS, CURVE_ENDS = 100, (0.01, 0.99)


@dataclass(frozen=True)
class _Fit:
    parameters: Floats
    covariance: Floats
    multiplier: float

    def at(self, rows: Floats) -> Estimate:
        """The linear predictor for these rows of a design."""
        errors = np.sqrt(np.einsum("...i,ij,...j", rows, self.covariance, rows))
        return around(rows @ self.parameters, self.multiplier * errors)


def auc_estimate(y: Flags, scores: Floats, patients: Ints) -> Estimate:
    """DeLong's interval, in Obuchowski's form for clusters."""
    plain, positives, negatives = delong_interval(y, scores), count_patients(patients[y]), count_patients(patients[~y])
    if not has_repeats(patients):
        return plain
    cases, controls = (
        np.bincount(patients[members], (placed - placed.mean()) / len(placed), patients.max() + 1)
        for members, placed in zip((y, ~y), placements(y, scores), strict=True)
    )
    variance = bessel_factor(patients[y]) * cases @ cases + bessel_factor(patients[~y]) * controls @ controls
    variance += 2 * bessel_factor(patients) * cases @ controls
    reach = max(multiplier(patients) * np.sqrt(np.maximum(variance, 0)), unseen_pairs(positives, negatives))
    return around(plain.value, reach, (0, 1))


def share_estimate(hits: Flags, patients: Ints) -> Estimate:
    """Wilson's interval, on the number of independent rows that these are worth."""
    if not len(hits):
        return UNDEFINED
    share, worth = hits.mean(), float(count_patients(patients))
    if has_repeats(patients) and 0 < share < 1:
        spread = np.sum(np.bincount(patients, hits - share) ** 2) / np.sum((hits - share) ** 2)
        worth = len(hits) / max(spread, 1)
    return share_score_interval(share, worth)


def brier_estimate(outcome: Target | Flags, risks: Floats, patients: Ints) -> Estimate:
    target = as_target(outcome)
    value, effects = target.mean((risks - target.cases) ** 2)
    return around(value, margin(effects, patients), (0, 1))


def observed_over_expected(outcome: Target | Flags, risks: Floats, patients: Ints) -> Estimate:
    """The share with the event, or the Kaplan–Meier risk, over the mean risk. The interval is made on the log scale."""
    target = as_target(outcome)
    observed, effects = target.mean(target.cases.astype(float))
    effects = effects / observed - (risks - risks.mean()) / risks.sum()
    return around(np.log(observed / risks.mean()), margin(effects, patients)).mapped(np.exp)


def intercept_estimate(y: Flags, log_odds: Floats, patients: Ints) -> Estimate:
    """The shift in log-odds that makes the mean risk right, with the slope held at 1."""
    # From where the mean log-odds are right, so that risks which are all 0 or 1 still have a slope to climb.
    start = np.log(y.sum() / (~y).sum()) - np.median(log_odds)
    found = _fit(np.ones((len(y), 1)), y, patients, log_odds + start).at(np.ones(1))
    return found.mapped(lambda shift: shift + start)


def calibration_line(y: Flags, log_odds: Floats, patients: Ints) -> tuple[float, Estimate]:
    """The intercept and the slope of the outcome on the log-odds. Both are NaN where the classes do not overlap."""
    if not _can_fit(log_odds[:, np.newaxis], y):
        return np.nan, UNDEFINED
    fit = _fit(_with_intercept((log_odds - log_odds.mean())[:, np.newaxis]), y, patients)
    return float(fit.at(np.array([1, -log_odds.mean()])).value), fit.at(np.array([0.0, 1.0]))


def smooth_calibration(
    y: Flags, log_odds: Floats, patients: Ints, weights: Floats | float = 1.0
) -> tuple[Floats, Estimate]:
    """Risks across the middle 98%, and the share with the outcome at each, by a restricted cubic spline of log-odds.

    Where the spline has no finite fit it is a line, and where that has none either there are no points.
    `weights` make up for censored rows, which are not given.
    """
    enough = min(count_patients(patients[y]), count_patients(patients[~y])) >= ENOUGH_EVENTS
    knots = np.unique(np.quantile(log_odds, KNOT_QUANTILES if enough else THREE_KNOTS))
    low, high = np.quantile(log_odds, CURVE_ENDS)
    both = np.append(log_odds, grid := np.linspace(low, high, CURVE_POINTS))
    for basis in [*([spline_basis(both, knots)] if len(knots) > 2 else []), both[:, np.newaxis]]:
        if _can_fit(basis[: len(y)], y):
            design = _with_intercept((basis - basis.mean(axis=0)) / basis.std(axis=0))
            found = _fit(design[: len(y)], y, patients, weights=weights).at(design[len(y) :])
            return expit(grid), found.mapped(expit)
    return grid[:0], Estimate.bare(grid[:0])


def _can_fit(X: Floats, y: Flags) -> bool:
    return not aliased(X) and not regress(X, y, profile=False).firth


def _fit(design: Floats, y: Flags, patients: Ints, offset: Floats | float = 0.0, weights: Floats | float = 1.0) -> _Fit:
    model = Logistic(design, y, offset=offset, weights=weights)
    best = model.fit()
    covariance = np.linalg.inv(best.curvature).astype(float)
    if has_repeats(patients) or np.any(weights != 1):
        covariance = cluster_covariance(covariance, model.row_gradients(best.parameters), patients)
    return _Fit(best.parameters, covariance, multiplier(patients))


def _with_intercept(X: Floats) -> Floats:
    return np.column_stack([np.ones(len(X)), X])
