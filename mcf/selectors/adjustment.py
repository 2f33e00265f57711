"""What columns that are known anyway leave unexplained, in the outcome and in each other feature."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from mcf.arrays import Flags, Floats, Ints, Matrix, column_slices, dense
from mcf.linear.design import build_design
from mcf.linear.scaling import Scaling
from mcf.linear.solver import solve
from mcf.selectors.elimination import Voter
from mcf.stats.cox import Cox, RiskSets
from mcf.stats.likelihood import maximise
from mcf.stats.target import TimeToEvent

# Only enough of a penalty to keep a fit finite where the classes separate.
SLIGHT_C = 10.0
# A remainder is stretched to its feature's spread, unless it is so small a share that it may be mere rounding.
LEAST_SHARE = 0.1


@dataclass(frozen=True, eq=False)
class Explained:
    """The known columns' score for each training row, what it leaves of the outcome, and that remainder's variance."""

    score: Floats
    residuals: Floats
    variances: Floats


def explain_classes(known: Matrix, y: Flags, scaling: Scaling) -> Explained:
    width = known.shape[1] + 1
    costs = np.full(len(y), SLIGHT_C)
    weights = solve(build_design(known, scaling), np.arange(width), y, costs, "logistic", np.zeros(width))
    log_odds = scaling.apply(known) @ weights[:-1] + weights[-1]
    risks = expit(log_odds)
    return Explained(log_odds, y - risks, risks * (1 - risks))


def explain_times(known: Floats, target: TimeToEvent) -> Explained:
    """`known` is scaled, and may have no columns. The residuals are the martingale residuals."""
    sets, score = RiskSets(target.time, target.events), np.zeros(len(target))
    if known.shape[1]:
        score = known @ maximise(Cox(known, sets, 1 / SLIGHT_C), np.zeros(known.shape[1])).parameters
    expected = sets.expected(score)[1]
    return Explained(score, target.events - expected, expected)


def remainders(X: Matrix, known: Floats) -> Floats:
    """Each column less its least-squares fit to the centred `known` columns, about its own mean."""
    vectors, lengths, _ = np.linalg.svd(known, full_matrices=False)
    basis, left = vectors[:, lengths > 1e-7 * lengths[0]], np.empty(X.shape)
    for part in column_slices(left.shape):
        block = dense(X[:, part])
        centred = block - (mean := block.mean(axis=0))
        rest = centred - basis @ (basis.T @ centred)
        share = rest.var(axis=0) / np.maximum(centred.var(axis=0), np.finfo(float).tiny)
        left[:, part] = mean + rest * (share > 1e-12) / np.sqrt(np.maximum(share, LEAST_SHARE))
    return left


def for_a_tree(X: Matrix, left: Floats, explained: Explained) -> Floats:
    """The remainders, then the known score. A column of few values stays as it is.

    Its remainder would spell out the known columns within each value, and a tree would take it for them.
    """
    columns = np.column_stack([left, explained.score])
    for part in column_slices(left.shape):
        block = dense(X[:, part])
        is_coarse = (np.diff(np.quantile(block, [0.1, 0.3, 0.5, 0.7, 0.9], axis=0), axis=0) == 0).any(axis=0)
        np.copyto(columns[:, :-1][:, part], block, where=is_coarse)
    return columns


@dataclass(frozen=True)
class Beside:
    """A voter with one more column, at `place` after all the features, which is never scored and never dropped."""

    voter: Voter
    place: int

    def scores(self, survivors: Ints) -> Floats:
        return self.voter.scores(np.append(survivors, self.place))[:-1]

    def copy(self) -> "Beside":
        return Beside(self.voter.copy(), self.place)
