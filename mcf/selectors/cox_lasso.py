"""The Cox lasso as a rival selector: its path over a falling penalty, by proximal Newton steps."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mcf.arrays import Floats, Ints
from mcf.compiled import kernel
from mcf.linear.design import Design, project_on_columns, read_column
from mcf.selectors.path import FOLLOWED, WEIGHT, SelectionPath
from mcf.stats.cox import Cox, RiskSets
from mcf.stats.target import TimeToEvent

# The penalties, as shares of the least that keeps every feature out.
SHARES = 0.9 ** np.arange(1, 45)
# The path ends once so many features have entered, or as many as there are events.
MOST_ENTERED = 100


@dataclass(frozen=True, eq=False)
class CoxLasso:
    """`weights` has a row for each of the first SHARES. `pull` is each feature's gradient at the last of them."""

    weights: Floats
    pull: Floats

    @classmethod
    def fit(cls, design: Design, target: TimeToEvent, offset: Floats) -> "CoxLasso":
        """`offset` is the score of any columns that are known anyway."""
        rows, entered = [], np.zeros(design.n_features, bool)
        for found in _solutions(design, RiskSets(target.time, target.events), offset):
            rows.append(found[0])
            entered |= found[0] != 0
            if entered.sum() >= min(MOST_ENTERED, target.events.sum(), design.n_features):
                break
        return cls(np.array(rows), found[1])

    @property
    def order(self) -> Ints:
        """By first entry, then by weight at entry. The others follow by how near they are to entering."""
        sizes = np.abs(np.vstack([self.weights, np.abs(self.pull) + np.finfo(float).tiny]))
        entry = (sizes > 0).argmax(axis=0)
        return np.lexsort((-sizes[entry, np.arange(len(entry))], entry))

    @property
    def path(self) -> SelectionPath:
        entered = np.logical_or.accumulate(self.weights != 0).sum(axis=1)
        top, steps = self.order[: min(FOLLOWED, entered[-1])], np.count_nonzero(entered <= FOLLOWED) + 1
        weights = np.vstack([np.zeros(len(top)), self.weights[:steps, top]])
        return SelectionPath(top, np.append(1.0, SHARES[: len(weights) - 1]), {WEIGHT: weights})


def _solutions(design: Design, sets: RiskSets, offset: Floats) -> Iterator[tuple[Floats, Floats]]:
    """The weights and the gradient at each penalty. Only features that have pulled harder than one are fitted."""
    everyone = np.arange(design.n_features)

    def pull_at(scores: Floats) -> Floats:
        return project_on_columns(design, everyone, sets.events - sets.expected(scores)[1])

    weights, members, columns = np.zeros(len(everyone)), everyone[:0], offset[:, np.newaxis]
    pull = pull_at(offset)
    for penalty in SHARES * np.abs(pull).max():
        is_solved = False
        while len(new := np.setdiff1d(everyone[np.abs(pull) > penalty], members)) or (len(members) and not is_solved):
            members = np.append(members, new)
            columns = np.column_stack([columns, *(read_column(design, j) for j in new)])
            weights[members] = _climb(Cox(columns, sets), weights[members], penalty)
            pull, is_solved = pull_at(columns @ np.append(1.0, weights[members])), True
        yield weights.copy(), pull


def _climb(likelihood: Cox, start: Floats, penalty: float) -> Floats:
    """The likelihood's first column is the offset, whose weight stays at 1."""

    def height(weights: Floats) -> float:
        with np.errstate(divide="ignore", invalid="ignore"):
            value = likelihood.sets.expected(likelihood.design @ np.append(1.0, weights))[0]
        return value - penalty * np.abs(weights).sum() if np.isfinite(value) else -np.inf

    for _ in range(50):
        point = likelihood(np.append(1.0, start))
        step = _descend(point.curvature[1:, 1:].copy(), point.gradient[1:].copy(), start.copy(), penalty) - start
        floor = point.value - penalty * np.abs(start).sum()
        trials = (start + step / 2**halvings for halvings in range(20))
        start, before = next((trial for trial in trials if height(trial) >= floor), start), start
        if np.abs(start - before).max() < 1e-2:
            break
    return start


@kernel
def _descend(curvature: Floats, gradient: Floats, weights: Floats, penalty: float) -> Floats:
    """The lasso of a quadratic, one weight at a time."""
    for _ in range(1000):
        largest = 0.0
        for j in range(len(weights)):
            free = gradient[j] + curvature[j, j] * weights[j]
            beyond = abs(free) - penalty * (1 + 1e-9)
            change = (np.sign(free) * beyond / max(curvature[j, j], 1e-12) if beyond > 0 else 0.0) - weights[j]
            if change != 0:
                weights[j] += change
                largest = max(largest, abs(change))
                for k in range(len(weights)):
                    gradient[k] -= change * curvature[j, k]
        if largest < 1e-6:
            break
    return weights
