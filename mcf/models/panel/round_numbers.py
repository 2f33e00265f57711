"""Numbers that are easy to read off a scale."""

import math
from collections.abc import Iterable
from itertools import count

import numpy as np

from mcf.arrays import Floats

# The leading digits of a log scale, the most wanted first.
LOG_DIGITS = 1, 5, 2, 3, 7, 1.5, 4, 6, 8, 2.5, 1.2
FINEST = 1000


def round_step(span: float, most: int) -> float:
    """The smallest of 1, 2, 5, 10… that covers the span in `most` steps."""
    power = 10.0 ** math.floor(math.log10(span / most))
    return next(digit * power for digit in (1, 2, 5, 10) if digit * power * most >= span * (1 - 1e-9))


def covering(low: float, high: float, most: int, whole: bool = False) -> Floats:
    """Even round steps, from `low` or just below to `high` or just above."""
    if low == high:
        return np.array([low])
    step = max(round_step(high - low, most), 1.0 if whole else 0.0)
    return _tidy(np.arange(math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9) + 1) * step)


def roundest_first(low: float, high: float, in_ratios: bool = False) -> Floats:
    """The two ends, and then ever less round numbers between them."""
    if low >= high:
        return np.array([low])
    tiers = []
    if in_ratios and high > 10 * low:
        powers = 10.0 ** np.arange(math.floor(math.log10(low)), math.ceil(math.log10(high)))
        tiers += [digit * powers for digit in LOG_DIGITS]
    for exponent in count(math.ceil(math.log10(high - low)), -1):
        if 10.0**exponent * FINEST < high - low:
            break
        for step in (5 * 10.0**exponent, 10.0**exponent):
            tiers.append(np.arange(math.ceil(low / step), math.floor(high / step) + 1) * step)
    between = (value for value in _tidy(np.concatenate(tiers)) if low < value < high)
    return np.array(list(dict.fromkeys([low, high, *between])))


def only_whole(values: Floats) -> Floats:
    """The two ends, moved outwards to whole numbers, and then the other whole numbers in their order."""
    ends = np.floor(values.min()), np.ceil(values.max())
    return np.array(list(dict.fromkeys([*ends, *values[values == np.rint(values)]])))


def written(value: float) -> str:
    return f"{value + 0.0:,.12g}"


def _tidy(values: Iterable[float]) -> Floats:
    """Three tenths are 0.3, and not 0.30000000000000004."""
    return np.array([float(f"{value:.12g}") for value in values])
