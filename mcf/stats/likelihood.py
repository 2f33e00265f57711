"""Maximising a log-likelihood, and the tests and intervals that follow from it, whatever the model."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from mcf.arrays import Floats
from mcf.stats.intervals import Z_95

# A climb ends when a full step promises less than this gain in twice the log-likelihood.
FLAT = 1e-10
# On columns of unit variance, a longer first step can land where the likelihood has no curvature left.
LONGEST_STEP = 5.0


class Point(NamedTuple):
    """A log-likelihood at some parameters, with its gradient and its curvature (the negated second derivatives)."""

    parameters: Floats
    value: float
    gradient: Floats
    curvature: Floats

    @classmethod
    def impossible(cls, parameters: Floats) -> "Point":
        """Where the likelihood cannot be worked out. No climb ever steps there."""
        return cls(parameters, -np.inf, np.zeros(len(parameters)), np.eye(len(parameters)))


Likelihood = Callable[[Floats], Point]


def maximise(likelihood: Likelihood, start: Floats, fixed: Sequence[int] = (), flat: float = FLAT) -> Point:
    """Newton's method, halving any step that goes downhill. The `fixed` parameters keep their starting values."""
    point = likelihood(start)
    for _ in range(500):
        step = newton_step(point, fixed)
        if step @ point.gradient < flat:
            break
        step /= max(1, np.abs(step).max() / max(LONGEST_STEP, np.abs(point.parameters).max()))
        trials = (likelihood(point.parameters + step / 2**halvings) for halvings in range(30))
        higher = next((trial for trial in trials if trial.value > point.value), None)
        if higher is None:
            break
        point = higher
    return point


def newton_step(point: Point, fixed: Sequence[int] = ()) -> Floats:
    step = np.zeros(len(point.parameters))
    free = np.delete(np.arange(len(step)), list(fixed))
    step[free] = np.linalg.solve(point.curvature[np.ix_(free, free)], point.gradient[free])
    return step


def ratio_statistic(likelihood: Likelihood, best: Point, tested: Sequence[int]) -> float:
    """Twice the log-likelihood that is lost by holding the `tested` parameters at 0."""
    tested = list(tested)
    guess = _moved(best, tested, np.zeros(len(tested)))
    start = max(guess, np.zeros(len(guess)), key=lambda parameters: likelihood(parameters).value)
    return max(0.0, 2 * (best.value - maximise(likelihood, start, tested).value))


def profile_bound(likelihood: Likelihood, best: Point, index: int, side: int) -> float:
    """The lower (`side` -1) or upper (1) end of a parameter's 95% profile-likelihood interval.

    The root of the lost likelihood is nearly linear in the parameter, so Newton's method on it needs few rounds.
    """
    target, centre = Z_95, best.parameters[index]
    distance = target * np.sqrt(np.linalg.inv(best.curvature)[index, index])
    inside, outside, point = 0.0, np.inf, best
    for _ in range(60):
        start = _moved(point, [index], np.array([centre + side * distance]))
        point = maximise(likelihood, start, [index], flat=1e-7)
        root = np.sqrt(max(2 * (best.value - point.value), FLAT))
        change = (target - root) * root / max(-side * point.gradient[index], FLAT)
        if abs(target - root) < 2e-3:
            return float(centre + side * (distance + change))
        inside, outside = (distance, outside) if root < target else (inside, distance)
        limit = min(outside, 2 * distance)
        distance = distance + change if inside < distance + change < limit else (inside + limit) / 2
    return float(centre + side * distance)


def _moved(point: Point, indices: list[int], values: Floats) -> Floats:
    """Sets some parameters, and lets the others follow as they would on a quadratic likelihood."""
    covariance = np.linalg.inv(point.curvature)
    pull = np.linalg.solve(covariance[np.ix_(indices, indices)], values - point.parameters[indices])
    moved = point.parameters + covariance[:, indices] @ pull
    moved[indices] = values
    return moved
