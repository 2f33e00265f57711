"""Which numbers get a log, and which a curve. Each row of an array is one column of the table."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import logit

from mcf.arrays import Floats, Ints
from mcf.cohort.curve import Curve, logged, take_logs
from mcf.cohort.shape_kernels import explained, skews, tally
from mcf.cohort.sorted_columns import SortedColumns
from mcf.stats.splines import KNOT_QUANTILES, spline_basis
from mcf.stats.target import Target

CURVE_P, CURVE_FDR = 0.001, 0.05
# A curve is level beyond this share of the patients at each end, so that a few extreme values cannot steer it.
TAIL = 0.01
# Curves are fitted on bins of a column, each at its mean value, so that a long table costs one pass.
BINS = 64
# A whole spline that explains less than this chi-square has no bend worth testing. CURVE_P needs 13.8.
_WORTH_TESTING = 10.0
# Enough to keep a curve finite where it separates the classes, and too little to move any other.
_RIDGE = 1e-4


class Response:
    """An outcome as each row's `events` in its `exposure`: binomial for two classes, and Poisson for a time."""

    def __init__(self, target: Target) -> None:
        self.events, self.exposure, self._is_rate = target.events.astype(float), target.exposure, bool(target.horizon)

    def score(self, rate: Floats) -> Floats:
        return np.log(rate) if self._is_rate else logit(rate)

    def variance(self, rate: Floats) -> Floats:
        return rate if self._is_rate else rate * (1 - rate)

    def moments(self, score: Floats) -> tuple[Floats, Floats, Floats]:
        """For one unit of exposure: the cumulant function, and its derivatives, the rate and the variance."""
        if self._is_rate:
            return (rate := np.exp(score)), rate, rate
        # Several times quicker than logaddexp and expit, which take one value at a time.
        cumulant = np.maximum(score, 0) + np.log1p(np.exp(-abs(score)))
        rate = np.exp(score - cumulant)
        return cumulant, rate, self.variance(rate)


def log_where_skewed(part: SortedColumns) -> Floats:
    """Log those of the `values` whose skew that lessens, and give their floors: `below`, cut to two digits."""
    floors = _rounded(np.maximum(part.below, 0), _second_digit(part.below), np.floor)
    if not floors.any():
        return floors
    before = skews(part.values, part.known, part.zeros)
    # A log only ever lowers the skew, so it cannot help where that is negative already.
    floors[~(before > 0) | part.are_grades] = 0
    at = np.flatnonzero(floors)
    logs = take_logs(part.values[at], floors[at, np.newaxis])
    lessened = abs(skews(logs, part.known[at], part.zeros[at])) < before[at]
    floors[at[~lessened]] = 0
    part.values[at[lessened]] = logs if lessened.all() else logs[lessened]
    return floors


def curve_points(ordered: Floats, known: Ints) -> Floats:
    """For each sorted row: a curve's low end, its knots and its high end, rounded so as to be no patient's values."""
    last = known[:, np.newaxis] - 1
    places = np.rint(last * np.array([TAIL, *KNOT_QUANTILES, 1 - TAIL])).astype(int)
    points = np.take_along_axis(ordered, places.clip(1, last - 1).clip(0), axis=1)
    gaps = np.diff(points[:, 1:-1])
    nearest = np.minimum(gaps[:, [0, 0, 0, 1, 2, 2]], gaps[:, [0, 0, 1, 2, 2, 2]])
    # Two digits, or as many as keep the knots apart, as those of a pH.
    digit = np.minimum(_second_digit(points), _second_digit(nearest / 2) + 1)
    return np.maximum.accumulate(_rounded(points, digit, np.rint), axis=1)


def _second_digit(values: Floats) -> Floats:
    """The power of ten that it stands for."""
    return np.floor(np.log10(np.where(abs(values) > 1e-300, abs(values), 1))) - 1


def _rounded(values: Floats, digit: Floats, to_whole: np.ufunc) -> Floats:
    # Only whole powers of ten are exact, so that 0.3 must come from 3 / 10.
    up, down = 10.0 ** np.maximum(-digit, 0), 10.0 ** np.maximum(digit, 0)
    return to_whole(values * up / down * (1 + 1e-12)) * down / up


class CurveSearch:
    """Tallies columns a block at a time, and then tests the promising ones together."""

    def __init__(self, target: Target) -> None:
        self.response, self.tested = Response(target), 0
        self.waiting: list[tuple[Any, ...]] = []

    def add(self, part: SortedColumns, floors: Floats) -> None:
        """Tally the `values`, already logged by `floors`. A row with tied knots has too few values for a curve."""
        features, values, points = part.features, part.values, curve_points(part.ordered, part.known)
        marks = logged(points, floors[:, np.newaxis])
        at = np.flatnonzero((np.diff(marks[:, 1:-1]) > 0).all(axis=1) & ~part.are_grades)
        self.tested += len(at)
        if len(at) < len(values):
            features, values, points, floors, marks = features[at], values[at], points[at], floors[at], marks[at]
        widths, response = marks[:, -1:] - marks[:, :1], self.response
        knots, sums = (marks[:, 1:-1] - marks[:, :1]) / widths, np.zeros((len(at), BINS, 3))
        ends = np.ascontiguousarray(marks[:, [0, -1]])
        tally(values, ends, response.events, response.exposure, sums)
        exposure, events = (np.ones(BINS) @ sums).T[:2]
        variance = response.variance(rates := events / exposure)
        worth = np.flatnonzero((explained(sums, knots) > _WORTH_TESTING * variance) & (variance > 0))
        if len(worth):
            self.waiting.append(tuple(each[worth] for each in (features, points, widths, sums, knots, rates)))

    def curves(self) -> dict[int, Curve]:
        """By feature. Benjamini and Hochberg's rule keeps chance bends among thousands of columns from the ranking."""
        if not self.waiting:
            return {}
        features, points, widths, sums, knots, rates = map(np.concatenate, zip(*self.waiting, strict=True))
        p_values, weights = _test_bends(self.response, sums, knots, self.response.score(rates))
        ranked = np.sort(p_values[p_values < CURVE_P])
        limit = ranked[ranked <= CURVE_FDR * np.arange(1, len(ranked) + 1) / self.tested].max(initial=-1)
        curves = {}
        for at in np.flatnonzero(p_values <= limit):
            low, *inner, high = points[at].tolist()
            curves[int(features[at])] = Curve(low, high, tuple(inner), tuple((weights[at] / widths[at]).tolist()))
        return curves


@dataclass(frozen=True)
class _Regressions:
    """One for each column, on its bins. `design` is columns by bins by terms."""

    response: Response
    design: Floats
    exposure: Floats
    events: Floats

    def newton(self, weights: Floats, terms: int) -> tuple[Floats, Floats, Floats]:
        """At `weights`: the log-likelihood, Newton's step in the first `terms`, and their score statistic."""
        scores, design = (self.design @ weights[..., np.newaxis])[..., 0], self.design[..., :terms]
        cumulant, rate, variance = self.response.moments(scores)
        across = design.transpose(0, 2, 1)
        slope = (across @ (self.events - self.exposure * rate)[..., np.newaxis])[..., 0] - _RIDGE * weights[:, :terms]
        information = (across * (self.exposure * variance)[:, np.newaxis]) @ design + _RIDGE * np.eye(terms)
        step = np.zeros_like(weights)
        step[:, :terms] = np.linalg.solve(information, slope[..., np.newaxis])[..., 0]
        fit = (self.events * scores - self.exposure * cumulant).sum(axis=1) - _RIDGE / 2 * (weights**2).sum(axis=1)
        return fit, step, (slope * step[:, :terms]).sum(axis=1)

    def fitted(self, weights: Floats, terms: int) -> tuple[Floats, Floats]:
        """The weights and the log-likelihood. A step that makes a column's fit worse is halved."""
        fit, step, left = self.newton(weights, terms)
        for _ in range(50):
            if not (moving := left > 1e-4).any():
                break
            new_fit, new_step, new_left = self.newton(weights + step, terms)
            better = moving & (new_fit >= fit)
            weights = weights + step * better[:, np.newaxis]
            step = np.where(better[:, np.newaxis], new_step, step / 2)
            fit, left = np.where(better, new_fit, fit), np.where(better, new_left, left)
        return weights, fit


def _test_bends(response: Response, sums: Floats, knots: Floats, flat: Floats) -> tuple[Floats, Floats]:
    """The p-values of splines against lines, and the weights of those that pass. `flat` is each constant score."""
    exposure, events, places = np.moveaxis(sums, -1, 0)
    basis = spline_basis(places / np.where(exposure > 0, exposure, 1), knots)
    fits = _Regressions(response, np.dstack([np.ones_like(events), basis]), exposure, events)
    line, line_fit = fits.fitted(flat[:, np.newaxis] * np.eye(4)[0], 2)
    chi_square, curve = fits.newton(line, 4)[2], line.copy()
    if len(at := np.flatnonzero(np.exp(-chi_square / 2) < CURVE_P)):
        curve[at], curve_fit = _Regressions(response, fits.design[at], exposure[at], events[at]).fitted(line[at], 4)
        # With few events the score test alone overstates, so the likelihood ratio has to agree.
        chi_square[at] = np.minimum(chi_square[at], 2 * (curve_fit - line_fit[at]))
    return np.exp(-chi_square / 2), curve[:, 1:]
