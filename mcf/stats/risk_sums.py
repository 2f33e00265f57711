"""The sums over risk sets that Cox's likelihood is made of, compiled. `RiskSets` is their entry from Python."""

import math

import numpy as np

from mcf.arrays import Floats
from mcf.compiled import brief_kernel
from mcf.stats.time_order import TimeOrder


@brief_kernel
def totals(layout: TimeOrder, values: Floats) -> Floats:
    onward, sums = np.empty(len(values) + 1), np.empty(len(layout.share))
    onward[len(values)] = running = 0.0
    for place in range(len(values) - 1, -1, -1):
        running += values[layout.order[place]]
        onward[place] = running
    for event in range(len(sums)):
        share = layout.share[event]
        sums[event] = (1 - share) * onward[layout.first[event]] + share * onward[layout.past[event]]
    return sums


@brief_kernel
def exposed(layout: TimeOrder, steps: Floats) -> Floats:
    whole, gone, sums = np.empty(len(steps) + 1), np.empty(len(steps) + 1), np.empty(len(layout.order))
    whole[0] = gone[0] = so_far = left = 0.0
    for event in range(len(steps)):
        so_far += steps[event]
        left += layout.share[event] * steps[event]
        whole[event + 1], gone[event + 1] = so_far, left
    for row in range(len(sums)):
        sums[row] = whole[layout.reached[row]] - (gone[layout.reached[row]] - gone[layout.before[row]])
    return sums


@brief_kernel
def expected(layout: TimeOrder, scores: Floats) -> tuple[Floats, Floats]:
    """Each row's expected events, and for each event the inverse of its risk set's hazard, if the highest is 1."""
    rates, highest = np.empty(len(scores)), -math.inf
    for score in scores:
        highest = max(highest, score)
    for row in range(len(rates)):
        rates[row] = math.exp(scores[row] - highest)
    steps = totals(layout, rates)
    for event in range(len(steps)):
        steps[event] = 1 / steps[event]
    hazards = exposed(layout, steps)
    for row in range(len(rates)):
        rates[row] *= hazards[row]
    return rates, steps
