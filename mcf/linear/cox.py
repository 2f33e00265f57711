"""Ridge Cox regression, by limited-memory BFGS. It minimises ½‖w‖² − C·log partial likelihood.

A step costs two passes over the table and one over the risk sets, so no Hessian is formed and a sparse table stays so.
"""

import numpy as np

from mcf.arrays import Flags, Floats, Ints
from mcf.compiled import inner, kernel
from mcf.linear.design import Design, combine_columns, project_on_columns, weighted_squares
from mcf.linear.guide import NO_GUIDE, guided
from mcf.linear.solver import in_row_space, suits_row_space
from mcf.linear.vectors import add_multiple, dot
from mcf.stats.cox import RiskSets
from mcf.stats.risk_sums import expected
from mcf.stats.time_order import TimeOrder

MAX_STEPS, MEMORY = 5_000, 20
# A fit ends with the first step whose squared length, in standard errors, is under this.
EXACT, ROUGH = 1e-13, 1e-3


def solve_cox(
    design: Design,
    columns: Ints,
    sets: RiskSets,
    C: float,
    start: Floats,
    guide: Floats = NO_GUIDE,
    rough: bool = False,
) -> Floats:
    """As `solve`. The likelihood is blind to the intercept, whose weight is 0."""
    if suits_row_space(design, columns):
        return in_row_space(design, columns, lambda turned, axes: solve_cox(turned, axes, sets, C, np.zeros(len(axes))))
    weights, events = np.append(start[:-1], 0.0), np.ascontiguousarray(sets.events)
    _descend(design, columns, sets.layout, events, float(C), guide, weights, C * (ROUGH if rough else EXACT))
    return weights


@kernel
def _descend(
    design: Design,
    columns: Ints,
    layout: TimeOrder,
    events: Flags,
    C: float,
    guide: Floats,
    weights: Floats,
    flat: float,
) -> None:
    size, scores = len(columns), combine_columns(design, columns, weights)
    slopes = _slopes(layout, events, C, scores)
    diagonal = np.empty(0) if len(guide) else weighted_squares(design, columns, design.full[-1])
    for k in range(len(diagonal)):
        diagonal[k] = 1 + C * len(layout.share) / len(events) * diagonal[k]
    steps, changes = np.empty((MEMORY, size)), np.empty((MEMORY, size))
    for taken in range(MAX_STEPS):
        gradient = project_on_columns(design, columns, slopes)
        add_multiple(gradient, 1.0, weights)
        gradient[size - 1] = 0.0
        if taken:
            add_multiple(changes[(taken - 1) % MEMORY], 1.0, gradient)
        step = _direction(gradient, steps, changes, taken, guide, diagonal)
        descent = dot(gradient, step)
        if not descent < 0:
            return
        if -descent < flat:
            add_multiple(weights, 1.0, step)
            return
        moves = combine_columns(design, columns, step)
        distance, slopes = _line_search(layout, events, C, weights, step, descent, scores, moves)
        if distance == 0:
            return
        for k in range(size):
            steps[taken % MEMORY, k], changes[taken % MEMORY, k] = distance * step[k], -gradient[k]


@inner
def _slopes(layout: TimeOrder, events: Flags, C: float, scores: Floats) -> Floats:
    slopes = expected(layout, scores)[0]
    for row in range(len(slopes)):
        slopes[row] = C * (slopes[row] - events[row])
    return slopes


@inner
def _direction(gradient: Floats, steps: Floats, changes: Floats, taken: int, guide: Floats, diagonal: Floats) -> Floats:
    """Nocedal's two loops, over the last steps and the changes that they made to the gradient."""
    step, shares, bends = np.empty(len(gradient)), np.empty(MEMORY), np.empty(MEMORY)
    oldest = max(0, taken - MEMORY)
    for k in range(len(step)):
        step[k] = -gradient[k]
    for earlier in range(taken - 1, oldest - 1, -1):
        at = earlier % MEMORY
        bends[at] = dot(steps[at], changes[at])
        shares[at] = dot(steps[at], step) / bends[at]
        add_multiple(step, -shares[at], changes[at])
    step = _eased(step, guide, diagonal)
    if taken:
        last = (taken - 1) % MEMORY
        stretch = bends[last] / dot(changes[last], _eased(changes[last], guide, diagonal))
        for k in range(len(step)):
            step[k] *= stretch
    for earlier in range(oldest, taken):
        at = earlier % MEMORY
        add_multiple(step, shares[at] - dot(changes[at], step) / bends[at], steps[at])
    return step


@inner
def _eased(vector: Floats, guide: Floats, diagonal: Floats) -> Floats:
    """The first guess at the inverse Hessian, times a vector."""
    eased = guided(guide, vector) if len(guide) else np.empty(len(vector))
    for k in range(len(diagonal)):
        eased[k] = vector[k] / diagonal[k]
    eased[len(eased) - 1] = 0.0
    return eased


@inner
def _line_search(
    layout: TimeOrder,
    events: Flags,
    C: float,
    weights: Floats,
    step: Floats,
    descent: float,
    scores: Floats,
    moves: Floats,
) -> tuple[float, Floats]:
    """Take the whole step, or bisect back until the objective no longer rises steeply. Where that fails, stay."""
    low, high, trial, tried = 0.0, 1.0, 1.0, np.empty(len(scores))
    for _ in range(60):
        for row in range(len(scores)):
            tried[row] = scores[row] + trial * moves[row]
        slopes = _slopes(layout, events, C, tried)
        slope = dot(slopes, moves) + dot(weights, step) + trial * dot(step, step)
        # A step so long that a risk set's hazard rounds to zero has no slope.
        if not (np.isfinite(slope) and slope <= -0.3 * descent):
            high = trial
        elif slope < 0.7 * descent and trial < 1:
            low = trial
        else:
            add_multiple(weights, trial, step)
            add_multiple(scores, trial, moves)
            return trial, slopes
        trial = (low + high) / 2
    return 0.0, tried
