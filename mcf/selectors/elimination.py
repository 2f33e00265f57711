"""Recursive feature elimination, on the Borda count of one or more voters.

Features are numbered by chi-square rank here, so of two that tie the higher number ranks lower.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Protocol

import numpy as np

from mcf.arrays import Floats, Ints
from mcf.compiled import brief_kernel
from mcf.settings.selection import drops_per_round

TIE = 1e-9


class Voter(Protocol):
    def scores(self, survivors: Ints) -> Floats:
        """Each survivor's score from a fit to the survivors alone. They ascend, and only ever get fewer."""

    def copy(self) -> "Voter":
        """A voter in the same state, which can lose features without this one doing so."""


@dataclass(frozen=True)
class Round:
    """`scores`, `points` (both by voter) and `borda` follow `survivors`. `dropped` ends with the weakest."""

    survivors: Ints
    scores: dict[str, Floats]
    points: dict[str, Floats]
    borda: Floats
    dropped: Ints


def eliminate(voters: Mapping[str, Voter], n_features: int, step: int | float) -> Iterator[Round]:
    survivors = np.arange(n_features)
    for count in drops_per_round(n_features, step):
        scores = {key: voter.scores(survivors) for key, voter in voters.items()}
        points = {key: borda_points(score) for key, score in scores.items()}
        borda = reduce(np.add, points.values())
        dropped, rest = _part(survivors, borda, count)
        yield Round(survivors, scores, points, borda, dropped)
        survivors = rest


def elimination_order(rounds: Iterable[Round], n_features: int) -> Ints:
    """Best first: the last one standing, then those dropped, from the last round back."""
    dropped = np.concatenate([np.empty(0, np.int64), *[past.dropped for past in rounds][::-1]])
    return np.append(np.setdiff1d(np.arange(n_features), dropped), dropped)


def best_first(scores: Floats) -> Ints:
    return np.argsort(-borda_points(scores), kind="stable")


def borda_points(scores: Floats) -> Floats:
    """1 for the lowest score up to f for the highest. A run of scores within 1e-9 shares its mean."""
    return _share_points(scores, scores.argsort())


def _part(survivors: Ints, borda: Floats, count: int) -> tuple[Ints, Ints]:
    """The weakest `count`, and the rest. Dropping one, the usual step, needs no sort."""
    if count == 1:
        return _part_weakest(survivors, borda)
    ranked = survivors[np.argsort(-borda, kind="stable")]
    return ranked[-count:], np.sort(ranked[:-count])


@brief_kernel
def _part_weakest(survivors: Ints, borda: Floats) -> tuple[Ints, Ints]:
    last, rest = 0, np.empty(len(survivors) - 1, np.int64)
    for place in range(len(borda)):
        if borda[place] <= borda[last]:
            last = place
    for place in range(len(rest)):
        rest[place] = survivors[place + (place >= last)]
    return survivors[last : last + 1], rest


@brief_kernel
def _share_points(scores: Floats, ascending: Ints) -> Floats:
    points, start = np.empty(len(scores)), 0
    for end in range(1, len(scores) + 1):
        if end == len(scores) or scores[ascending[end]] - scores[ascending[end - 1]] > TIE:
            for place in range(start, end):
                points[ascending[place]] = (start + 1 + end) / 2
            start = end
    return points
