"""Penalised logistic regression and the linear SVM, by Newton's method with conjugate gradients.

Both minimise ½‖w‖² + Σ cost·loss(sign·score). The SVM has the squared hinge and, like scikit-learn's
LinearSVC, penalises its intercept; logistic regression leaves the intercept free.
"""

import math
from collections.abc import Callable

import numpy as np

from mcf.arrays import Flags, Floats, Ints
from mcf.compiled import inner, kernel
from mcf.linear.design import (
    Design,
    build_design,
    combine_columns,
    project_on_columns,
    row_products,
    weighted_squares,
)
from mcf.linear.guide import NO_GUIDE, guided, largest_stretch
from mcf.linear.scaling import Scaling
from mcf.linear.vectors import add_multiple, dot

IS_HINGE = {"logistic": False, "svm": True}
MAX_NEWTON_STEPS = 500
# On the gradient's length, which the penalty makes a bound on the error of the weights.
TOLERANCE = 1e-6
# A rough fit ends with the first step whose slope is under this many patients' cost: a third of a standard error long.
ROUGH_SLOPE = 0.1


def solve(
    design: Design,
    columns: Ints,
    y: Flags,
    costs: Floats,
    loss: str,
    start: Floats,
    tolerance: float = TOLERANCE,
    guide: Floats = NO_GUIDE,
    rough: bool = False,
) -> Floats:
    """The weights of `columns`, of which the last must be the intercept's. A `guide` only saves time."""
    weights = start.copy()
    if suits_row_space(design, columns):
        return in_row_space(
            design, columns, lambda turned, axes: solve(turned, axes, y, costs, loss, np.zeros(len(axes)), tolerance)
        )
    if len(guide) and not rough:
        # The sharper the optimum, the nearer a gradient of a given length is to it.
        tolerance /= min(1.0, largest_stretch(guide, len(columns)))
    slack = ROUGH_SLOPE * costs.mean() if rough else 0.0
    _newton(design, columns, np.where(y, 1.0, -1.0), costs, IS_HINGE[loss], guide, weights, tolerance, slack)
    return weights


def typical_curve(y: Flags, costs: Floats, loss: str) -> float:
    """About the mean second derivative of a patient's loss."""
    rate = np.count_nonzero(y) / len(y)
    return float(costs.mean() * rate * (1 - rate) * (8 if IS_HINGE[loss] else 1))


def suits_row_space(design: Design, columns: Ints) -> bool:
    return design.n_rows <= 1000 and min(len(columns), len(design.full)) > max(4 * design.n_rows, 1000)


def in_row_space(design: Design, columns: Ints, fit: Callable[[Design, Ints], Floats]) -> Floats:
    """The weights lie in the span of the patients, so a rotation leaves as many features as patients."""
    values, vectors = np.linalg.eigh(row_products(design, columns[:-1]))
    spanned = values > 1e-13 * max(values[-1], 0.0)
    lengths, vectors = np.sqrt(values[spanned]), vectors[:, spanned]
    rank = len(lengths)
    rotated = build_design(vectors, Scaling(np.zeros(rank), lengths))
    found = fit(rotated, np.arange(rank + 1))
    weights = project_on_columns(design, columns, vectors @ (found[:-1] / lengths))
    weights[-1] = found[-1]
    return weights


@kernel
def _newton(
    design: Design,
    columns: Ints,
    signs: Floats,
    costs: Floats,
    hinge: bool,
    guide: Floats,
    weights: Floats,
    tolerance: float,
    slack: float,
) -> None:
    n, size = len(signs), len(columns)
    slopes, curves, moves = np.empty(n), np.empty(n), np.empty(n)
    step, penalty = np.empty(size), np.empty(size)
    for k in range(size):
        penalty[k] = 1.0 if hinge or k < size - 1 else 0.0
    tolerance *= min(1.0, dot(costs, design.full[-1]))
    scores = combine_columns(design, columns, weights)
    _derivatives(scores, signs, costs, hinge, slopes, curves)
    first, earlier = 0.0, np.empty(0)
    for _ in range(MAX_NEWTON_STEPS):
        gradient = project_on_columns(design, columns, slopes)
        for k in range(size):
            gradient[k] += penalty[k] * weights[k]
        length = math.sqrt(dot(gradient, gradient))
        if length <= tolerance:
            return
        if slack and len(guide):
            _guided_step(design, columns, curves, penalty, guide, gradient, earlier, step, moves)
            earlier = gradient
        else:
            first = max(first, length)
            # Early steps need not be exact.
            goal = max(length * (0.25 if slack else min(0.1, math.sqrt(length / first))), 0.5 * tolerance)
            _conjugate_gradients(design, columns, curves, penalty, guide, gradient, goal, step, moves)
        descent = dot(gradient, step)
        if not descent < 0:
            return
        _line_search(weights, step, penalty, descent, scores, moves, signs, costs, hinge, slopes, curves)
        if -descent < slack:
            return


@inner
def _derivatives(scores: Floats, signs: Floats, costs: Floats, hinge: bool, slopes: Floats, curves: Floats) -> None:
    """The first and second derivative of each patient's loss."""
    if hinge:
        for i in range(len(scores)):
            curves[i] = 2 * costs[i] * (signs[i] * scores[i] < 1)
            slopes[i] = curves[i] * (scores[i] - signs[i])
    else:
        for i in range(len(scores)):
            miss = 1 / (1 + math.exp(signs[i] * scores[i]))
            curves[i] = costs[i] * max(miss * (1 - miss), 1e-12)
            slopes[i] = -costs[i] * signs[i] * miss


@inner
def _guided_step(
    design: Design,
    columns: Ints,
    curves: Floats,
    penalty: Floats,
    guide: Floats,
    gradient: Floats,
    earlier: Floats,
    step: Floats,
    moves: Floats,
) -> None:
    """In one pass over the table, a step that is conjugate to the last, which began at the gradient `earlier`."""
    direction = guided(guide, gradient)
    if len(earlier):
        share = (dot(direction, gradient) - dot(direction, earlier)) / (dot(step, gradient) - dot(step, earlier))
        if share > 0 and share * dot(step, gradient) < 0.5 * dot(direction, gradient):
            add_multiple(direction, -share, step)
    along, bend = combine_columns(design, columns, direction), 0.0
    for i in range(len(along)):
        bend += curves[i] * along[i] * along[i]
    for k in range(len(step)):
        bend += penalty[k] * direction[k] * direction[k]
    distance = -dot(direction, gradient) / bend
    for k in range(len(step)):
        step[k] = distance * direction[k]
    for i in range(len(along)):
        moves[i] = distance * along[i]


@inner
def _conjugate_gradients(
    design: Design,
    columns: Ints,
    curves: Floats,
    penalty: Floats,
    guide: Floats,
    gradient: Floats,
    goal: float,
    step: Floats,
    moves: Floats,
) -> None:
    """Solve Hessian·step = −gradient to a residual of `goal`. `moves` gets the step's effect on the scores.

    The preconditioner is `guide` or, if that is empty, the Hessian's diagonal.
    """
    n, size = len(curves), len(columns)
    residual, direction, weighted = np.empty(size), np.empty(size), np.empty(n)
    diagonal = np.empty(size) if len(guide) else weighted_squares(design, columns, curves)
    for k in range(size):
        diagonal[k] += penalty[k]
        residual[k], direction[k], step[k] = -gradient[k], 0.0, 0.0
    for i in range(n):
        moves[i] = 0.0
    previous = 1.0
    for _ in range(4 * size + 20):
        eased = guided(guide, residual) if len(guide) else _divided(residual, diagonal)
        energy = dot(residual, eased)
        for k in range(size):
            direction[k] = eased[k] + energy / previous * direction[k]
        along = combine_columns(design, columns, direction)
        for i in range(n):
            weighted[i] = curves[i] * along[i]
        bent = project_on_columns(design, columns, weighted)
        for k in range(size):
            bent[k] += penalty[k] * direction[k]
        distance, previous = energy / dot(direction, bent), energy
        add_multiple(step, distance, direction)
        add_multiple(moves, distance, along)
        add_multiple(residual, -distance, bent)
        if dot(residual, residual) <= goal * goal:
            return


@inner
def _divided(values: Floats, divisors: Floats) -> Floats:
    out = np.empty(len(values))
    for k in range(len(values)):
        out[k] = values[k] / divisors[k]
    return out


@inner
def _line_search(
    weights: Floats,
    step: Floats,
    penalty: Floats,
    descent: float,
    scores: Floats,
    moves: Floats,
    signs: Floats,
    costs: Floats,
    hinge: bool,
    slopes: Floats,
    curves: Floats,
) -> None:
    """Take the whole step, or bisect back to about where the objective stops falling."""
    low, high, taken, trial = 0.0, 1.0, 0.0, 1.0
    for _ in range(60):
        add_multiple(weights, trial - taken, step)
        add_multiple(scores, trial - taken, moves)
        taken = trial
        _derivatives(scores, signs, costs, hinge, slopes, curves)
        slope = dot(slopes, moves)
        for k in range(len(step)):
            slope += penalty[k] * weights[k] * step[k]
        if slope > -0.02 * descent:
            high = trial
        elif slope < 0.2 * descent and trial < 1:
            low = trial
        else:
            return
        trial = (low + high) / 2
