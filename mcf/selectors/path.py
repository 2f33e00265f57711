"""How a selector arrived at its top features, kept small enough to save with a result."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from mcf.arrays import Floats, Ints
from mcf.selectors.elimination import Round

FOLLOWED = 10
# Above this many survivors, a round is noted only once they have shrunk to this share of those last noted.
EVERY_ROUND_FROM, SHRINKAGE = 20, 0.8
VOTE, WEIGHT = "vote", "weight"


@dataclass(frozen=True, eq=False)
class SelectionPath:
    """Each of `values` is `steps` by `features`, which are the top ones, best first.

    An elimination's steps count the survivors. Its values are ranks among them, by each voter and by the VOTE, and NaN
    once a feature is dropped. The lasso's steps are shares of its largest penalty, and its values each WEIGHT.
    """

    features: Ints
    steps: Floats
    values: Mapping[str, Floats]

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in (self.features, self.steps, *self.values.values()))

    def among(self, columns: Ints) -> "SelectionPath":
        """With feature j renumbered as `columns[j]`."""
        return replace(self, features=columns[self.features])


def noting(rounds: Iterable[Round], noted: list[Round]) -> Iterator[Round]:
    """Passes every round on, and adds a few dozen of them to `noted`."""
    for now in rounds:
        left = len(now.survivors)
        is_late = left - len(now.dropped) < EVERY_ROUND_FROM
        if not noted or is_late or left <= SHRINKAGE * len(noted[-1].survivors):
            noted.append(now)
        yield now


def elimination_path(rounds: Sequence[Round], order: Ints) -> SelectionPath:
    top = order[:FOLLOWED]
    values = {key: np.full((len(rounds), len(top)), np.nan) for key in (*rounds[0].points, VOTE)}
    for step, now in enumerate(rounds):
        alive = np.isin(top, now.survivors)
        for key, ranks in _ranks(now).items():
            values[key][step, alive] = ranks[now.survivors.searchsorted(top[alive])]
    return SelectionPath(top, np.array([len(now.survivors) for now in rounds], float), values)


def _ranks(now: Round) -> dict[str, Floats]:
    """1 is best. A voter's ties share their mean rank, and the vote's are broken as the elimination breaks them."""
    ranks = {key: len(points) + 1 - points for key, points in now.points.items()}
    return ranks | {VOTE: np.argsort(-now.borda, kind="stable").argsort().astype(np.float64) + 1}
