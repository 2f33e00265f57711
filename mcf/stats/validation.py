"""Measures of fixed risks of a two-class outcome, with 95% intervals that allow for a patient's repeated rows.

`patients` numbers each row's patient. Where no number repeats, the intervals are the usual ones.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, ndtri, stdtrit

from mcf.arrays import Flags, Floats, Ints
from mcf.stats.delong import delong_interval, placements
from mcf.stats.intervals import Estimate
from mcf.stats.likelihood import cluster_covariance
from mcf.stats.regression import Logistic, aliased, regress
from mcf.stats.score_intervals import share_score_interval, unseen_pairs
from mcf.stats.splines import KNOT_QUANTILES, spline_basis

# With fewer patients than this in a class, a curve gets three knots, and calibration is known only roughly.
ENOUGH_EVENTS = 100
THREE_KNOTS = (0.1, 0.5, 0.9)
CURVE_POINTS, CURVE_ENDS = 100, (0.01, 0.99)
UNDEFINED = Estimate(np.array(np.nan), np.array(np.nan), np.array(np.nan))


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
    if not _repeat(patients):
        return plain
    cases, controls = (
        np.bincount(patients[members], (own - own.mean()) / len(own), patients.max() + 1)
        for members, own in zip((y, ~y), placements(y, scores), strict=True)
    )
    variance = _unbiased(positives) * cases @ cases + _unbiased(negatives) * controls @ controls
    variance += 2 * _unbiased(count_patients(patients)) * cases @ controls
    reach = max(_multiplier(patients) * np.sqrt(np.maximum(variance, 0)), unseen_pairs(positives, negatives))
    return around(plain.value, reach, (0, 1))


def share_estimate(hits: Flags, patients: Ints) -> Estimate:
    """Wilson's interval, on the number of independent rows that these are worth."""
    if not len(hits):
        return UNDEFINED
    share, worth = hits.mean(), float(count_patients(patients))
    if _repeat(patients) and 0 < share < 1:
        spread = np.sum(np.bincount(patients, hits - share) ** 2) / np.sum((hits - share) ** 2)
        worth = len(hits) / max(spread, 1)
    return share_score_interval(share, worth)


def brier_estimate(y: Flags, risks: Floats, patients: Ints) -> Estimate:
    errors = (risks - y) ** 2
    return around(errors.mean(), margin((errors - errors.mean()) / len(y), patients), (0, 1))


def observed_over_expected(y: Flags, risks: Floats, patients: Ints) -> Estimate:
    """The events seen, over the sum of the risks. The interval is made on the log scale."""
    found = y.sum() / risks.sum()
    logged = around(np.log(found), margin((y - found * risks) / y.sum(), patients))
    return Estimate(np.exp(logged.value), np.exp(logged.low), np.exp(logged.high))


def intercept_estimate(y: Flags, log_odds: Floats, patients: Ints) -> Estimate:
    """The shift in log-odds that makes the mean risk right, with the slope held at 1."""
    # From where the mean log-odds are right, so that risks which are all 0 or 1 still have a slope to climb.
    start = np.log(y.sum() / (~y).sum()) - np.median(log_odds)
    found = _fit(np.ones((len(y), 1)), y, patients, log_odds + start).at(np.ones(1))
    return Estimate(found.value + start, found.low + start, found.high + start)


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
            return expit(grid), Estimate(expit(found.value), expit(found.low), expit(found.high))
    return grid[:0], Estimate.bare(grid[:0])


def _can_fit(X: Floats, y: Flags) -> bool:
    return not aliased(X) and not regress(X, y, profile=False).firth


def _fit(design: Floats, y: Flags, patients: Ints, offset: Floats | float = 0.0, weights: Floats | float = 1.0) -> _Fit:
    best = Logistic(design, y, offset=offset, weights=weights).fit()
    covariance = np.linalg.inv(best.curvature).astype(float)
    if _repeat(patients) or np.any(weights != 1):
        residuals = weights * (y - expit(design @ best.parameters + offset))
        covariance = cluster_covariance(covariance, design * residuals[:, np.newaxis], patients)
    return _Fit(best.parameters, covariance, _multiplier(patients))


def _with_intercept(X: Floats) -> Floats:
    return np.column_stack([np.ones(len(X)), X])


def margin(influences: Floats, patients: Ints) -> float:
    """From each row's first-order effect on an estimate."""
    sums = np.bincount(patients, influences)
    return _multiplier(patients) * float(np.sqrt(_unbiased(count_patients(patients)) * sums @ sums))


def around(value: Floats | float, reach: Floats | float, bounds: tuple[float, float] = (-np.inf, np.inf)) -> Estimate:
    middle = np.asarray(value)
    return Estimate(middle, np.clip(middle - reach, *bounds), np.clip(middle + reach, *bounds))


def _multiplier(patients: Ints) -> float:
    return float(stdtrit(count_patients(patients) - 1, 0.975) if _repeat(patients) else ndtri(0.975))


def _unbiased(count: int) -> float:
    return count / (count - 1)


def count_patients(patients: Ints) -> int:
    return len(np.unique(patients))


def _repeat(patients: Ints) -> bool:
    return count_patients(patients) < len(patients)
