"""Measures of fixed risks of a time to an event, with 95% intervals that allow for censoring and for repeated rows.

Each interval comes from the rows' first-order effects on its estimate, which include those on the censoring weights.
"""

import numpy as np

from mcf.arrays import Flags, Floats, Ints
from mcf.stats.delong import placements
from mcf.stats.intervals import UNDEFINED, Estimate, around
from mcf.stats.regression import inestimable, regress
from mcf.stats.repeats import count_patients, margin
from mcf.stats.score_intervals import share_score_interval, unseen_pairs
from mcf.stats.target import TimeToEvent


def c_index_estimate(target: TimeToEvent, scores: Floats, patients: Ints) -> Estimate:
    """Harrell's, over the whole follow-up."""
    right, pairs = target.pair_counts(scores)
    value = right.sum() / pairs.sum()
    # Each pair is counted at both of its rows.
    return _ranking(value, 2 * (right - value * pairs) / pairs.sum(), patients, target.events, pairs > 0)


def auc_estimate(target: TimeToEvent, scores: Floats, patients: Ints) -> Estimate:
    """Uno's, at the horizon, with the interval of Blanche and others (2013)."""
    cases, controls, weights = target.cases, target.controls, target.weights
    known, shares, order = cases | controls, np.zeros(len(target)), np.argsort(scores[cases])
    shares[cases] = placements(cases[known], scores[known])[0]
    above = 1 - np.append(0, weights[cases][order].cumsum()) / weights[cases].sum()
    shares[controls] = sum(above[scores[cases][order].searchsorted(scores[controls], s)] for s in ("left", "right")) / 2
    value, of_cases = target.mean(shares, cases)
    return _ranking(value, of_cases + target.mean(shares, controls)[1], patients, cases, controls)


def share_estimate(target: TimeToEvent, hits: Flags, among: Flags, patients: Ints) -> Estimate:
    """Wilson's interval, on the number of independent and uncensored rows that these are worth."""
    if not (worth := float(count_patients(patients[among & (target.weights > 0)]))):
        return UNDEFINED
    share, effects = target.mean(hits.astype(float), among)
    if 0 < share < 1:
        variance = max(float(np.sum(np.bincount(patients, effects) ** 2)), share * (1 - share) / worth)
        worth = share * (1 - share) / variance
    return share_score_interval(share, worth)


def calibration_line(target: TimeToEvent, scores: Floats, patients: Ints) -> tuple[float, Estimate]:
    """The log baseline hazard at the horizon, and the slope, of a Cox model of the scores. NaN without a finite fit."""
    X = scores[:, np.newaxis]
    if inestimable(X, target) or (fit := regress(X, target, patients, profile=False)).firth:
        return np.nan, UNDEFINED
    return fit.intercept, Estimate(fit.coefficients.squeeze(), fit.low().squeeze(), fit.high().squeeze())


def _ranking(value: float, effects: Floats, patients: Ints, earlier: Flags, later: Flags) -> Estimate:
    """The variance vanishes as the ranking nears perfection, so the margin is at least that of unseen pairs."""
    unseen = unseen_pairs(count_patients(patients[earlier]), count_patients(patients[later]))
    return around(value, max(margin(effects, patients), unseen), (0, 1))
