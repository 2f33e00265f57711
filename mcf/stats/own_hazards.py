"""What each feature, on its own and as recorded, says of a time to an event."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import chdtrc, ndtri

from mcf.arrays import Flags, Floats, Ints, Matrix, binary_columns, dense_blocks
from mcf.compiled import inner, kernel
from mcf.stats.association import FEWEST_EXPECTED
from mcf.stats.cox import RiskSets
from mcf.stats.likelihood import FLAT, LONGEST_STEP
from mcf.stats.risk_sums import totals
from mcf.stats.target import TimeToEvent
from mcf.stats.time_order import TimeOrder

# With less than this share of its first curvature left, a likelihood has no peak: the ratio is 0 or endless.
LEVELLED_OFF = 1e-8


def own_hazards(X: Matrix, target: TimeToEvent) -> pd.DataFrame:
    """A Cox model of each column alone, leaving its gaps out. NaN where there is no finite estimate.

    The hazard ratio is `per` SD, or for 1 against 0, with Wald's 95% interval. `effect_size` is its log, always per SD.
    """
    found = np.full((5, X.shape[1]), np.nan)
    for at, block, outcome in _recorded(X, target):
        if outcome.events.any():
            sets = RiskSets(outcome.time, outcome.events)
            found[:4, at] = np.transpose([_fit(values, sets) for values in block])
            found[4, at] = outcome.aucs(block)
    (effect, error, statistic, spread, auc), is_flag = found, binary_columns(X)
    with np.errstate(over="ignore"):
        ratios = np.exp((effect + ndtri(0.975) * np.outer([0, -1, 1], error)) / np.where(is_flag, spread, 1))
    table = pd.DataFrame(ratios.T, columns=["hazard_ratio", "hazard_ratio_low", "hazard_ratio_high"])
    per = np.where(is_flag, "yes against no", "SD")
    return table.assign(per=per, effect_size=effect, own_auc=auc, p_value=chdtrc(1, statistic))


def _recorded(X: Matrix, target: TimeToEvent) -> Iterator[tuple[Ints, Floats, TimeToEvent]]:
    """Some columns' positions, their values with a row for each, and the outcome of the rows that have those values."""
    order = np.argsort(target.time)
    X, target = X[order], target[order]
    for at, block in dense_blocks(X, np.arange(X.shape[1])):
        values = np.ascontiguousarray(block.T, dtype=float)
        known = ~np.isnan(values)
        if (whole := known.all(axis=1)).any():
            yield at[whole], values[whole], target
        for j in np.flatnonzero(~whole):
            yield at[[j]], values[j, known[j]][np.newaxis], target[known[j]]


def _fit(values: Floats, sets: RiskSets) -> tuple[float, float, float, float]:
    """The log hazard ratio per SD, its standard error, the test's chi-square, and the SD."""
    centred = values - np.partition(values, len(values) // 2)[len(values) // 2]
    if not centred.any():
        return np.nan, np.nan, np.nan, np.nan
    x = centred / (spread := centred.std(ddof=1))
    weight, error, statistic = _climb(sets.layout, sets.events, x)
    # Like Pearson's, the score test overstates the evidence from a handful of rows. This counts the events expected
    # of the rows that carry the spread: for a flag, exactly those with its rarer value.
    expected, squares = sets.expected_of_equals, x * x
    if statistic > 0 and (expected @ squares) ** 2 < FEWEST_EXPECTED * (expected @ squares**2):
        with np.errstate(divide="ignore", invalid="ignore"):
            statistic = np.clip(2 * (sets.expected(weight * x)[0] - sets.expected(0 * x)[0]), 0, statistic)
    return weight if np.isfinite(error) else np.nan, error, statistic, spread


@kernel
def _climb(layout: TimeOrder, events: Flags, x: Floats) -> tuple[float, float, float]:
    """The weight, its standard error and the score test, by Newton's method between bounds that close in."""
    slope, first = _derivatives(layout, events, x, 0.0)
    if not first > FLAT:
        return 0.0, math.nan, math.nan
    weight, curve, statistic = 0.0, first, slope * slope / first
    low, high, longest = -math.inf, math.inf, LONGEST_STEP / np.abs(x).max()
    for _ in range(200):
        if slope * slope < FLAT * curve * curve / first:
            return weight + slope / curve, 1 / math.sqrt(curve), statistic
        low, high = (weight, high) if slope > 0 else (low, weight)
        trial = weight + math.copysign(min(abs(slope) / curve, max(longest, abs(weight))), slope)
        weight = trial if low < trial < high else (low + high) / 2
        slope, curve = _derivatives(layout, events, x, weight)
        if not curve > LEVELLED_OFF * first:
            break
    return weight, math.nan, statistic


@inner
def _derivatives(layout: TimeOrder, events: Flags, x: Floats, weight: float) -> tuple[float, float]:
    """The gradient and curvature of `Cox`, for one column."""
    highest, slope, curve, terms = 0.0, 0.0, 0.0, np.empty((3, len(x)))
    for value in x:
        highest = max(highest, weight * value)
    at_zero = math.exp(-highest)
    for row in range(len(x)):
        rate = math.exp(weight * x[row] - highest) if x[row] else at_zero
        terms[0, row], terms[1, row], terms[2, row] = rate, rate * x[row], rate * x[row] * x[row]
        slope += events[row] * x[row]
    rates, sums, squares = totals(layout, terms[0]), totals(layout, terms[1]), totals(layout, terms[2])
    for event in range(len(rates)):
        mean = sums[event] / rates[event]
        slope, curve = slope - mean, curve + squares[event] / rates[event] - mean * mean
    return slope, curve
