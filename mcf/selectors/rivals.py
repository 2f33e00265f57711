"""Well-known selectors from outside the paper, to compare with. Both take a centred design."""

import numpy as np

from mcf.arrays import Flags, Floats, Ints
from mcf.linear.design import Design, combine_columns, project_on_columns, read_column
from mcf.linear.symmetric import add_unknown, remove_unknown, times
from mcf.selectors.elimination import TIE
from mcf.selectors.path import FOLLOWED, WEIGHT, SelectionPath

# Keeps a feature that correlates with none of those chosen from an endless score.
LEAST_REDUNDANCY = 1e-3


def mrmr_order(design: Design, y: Flags | Floats) -> Ints:
    """Greedily by F statistic over mean absolute correlation with the features already chosen."""
    left = np.arange(design.n_features)
    lengths = np.array([np.linalg.norm(read_column(design, j)) or np.inf for j in range(len(left))])
    explained = (project_on_columns(design, left, y - y.mean()) / lengths) ** 2 / max(len(y) * y.var(), TIE)
    relevance = explained / np.maximum(1 - explained, TIE)
    redundancy, order = np.zeros(len(left)), []
    while len(left):
        place = _first_best(relevance[left] / np.maximum(redundancy[left], LEAST_REDUNDANCY))
        order.append(chosen := left[place])
        left = np.delete(left, place)
        products = project_on_columns(design, left, read_column(design, chosen) / lengths[chosen])
        redundancy[left] += np.maximum(np.abs(products) / lengths[left], LEAST_REDUNDANCY)
    return np.array(order)


def lasso_order(design: Design, y: Flags) -> Ints:
    """By first entry into the least-squares lasso path. Features that never enter follow as they stand."""
    path = _LassoPath(design, y)
    for _ in range(4 * len(path.members) + design.n_features):
        if len(path.entered) == design.n_features or not path.advance():
            break
    return np.array([*path.entered, *(j for j in range(design.n_features) if j not in path.entered)])


def lasso_path(design: Design, y: Flags) -> SelectionPath:
    """The weights at each kink of the path's first stretch, which ends when one feature too many enters."""
    path, penalties, weights = _LassoPath(design, y), [], []
    for _ in range(10 * FOLLOWED):
        if ended := not path.advance():
            path.finish()
        penalties.append(path.penalty / path.scale)
        weights.append(np.bincount(path.members, path.weights, design.n_features))
        if ended or len(path.entered) > FOLLOWED:
            break
    top = np.array(list(path.entered)[:FOLLOWED], np.int64)
    return SelectionPath(top, np.array(penalties), {WEIGHT: np.array(weights, float)[:, top]})


class _LassoPath:
    """Least-angle regression: from each kink of the path, where a feature enters or leaves, to the next."""

    def __init__(self, design: Design, y: Flags) -> None:
        self.design, self.columns = design, np.arange(design.n_features)
        self.pull = project_on_columns(design, self.columns, y - y.mean())
        self.penalty = float(np.abs(self.pull).max())
        self.scale = self.penalty or 1.0
        seats = min(design.n_rows, design.n_features)
        self.members, self.signs, self.weights = np.zeros(seats, np.int64), np.zeros(seats), np.zeros(seats)
        self.inverse = np.zeros((seats, seats))
        self.waiting = np.ones(design.n_features, bool)
        self.entered: dict[int, None] = {}

    def advance(self) -> bool:
        direction = times(self.inverse, self.signs)
        fitted = combine_columns(self.design, self.members, direction)
        drift = project_on_columns(self.design, self.columns, fitted)
        to_entry = np.minimum(*(_distance(self.penalty - s * self.pull, 1 - s * drift) for s in (1, -1)))
        to_entry[~self.waiting] = np.inf
        to_exit = _distance(self.signs * self.weights, -self.signs * direction * self.scale) * self.scale
        distance = min(to_entry.min(), to_exit.min())
        if not self.penalty - distance > 1e-7 * self.scale:
            return False
        self.penalty -= distance
        self.pull -= distance * drift
        self.weights += distance * direction
        if to_exit.min() < to_entry.min():
            self._leave(int(to_exit.argmin()))
        else:
            self._enter(int(np.argmax(to_entry <= distance + TIE * self.penalty)))
        return True

    def finish(self) -> None:
        """From the last kink to no penalty at all."""
        self.weights += self.penalty * times(self.inverse, self.signs)
        self.penalty = 0.0

    def _enter(self, j: int) -> None:
        self.waiting[j] = False
        column = read_column(self.design, j)
        products = project_on_columns(self.design, self.members, column)
        length = column @ column
        # A feature that the members already span adds nothing.
        if length - products @ times(self.inverse, products) > TIE * length and not self.signs.all():
            seat = int(np.argmin(self.signs != 0))
            self.members[seat], self.signs[seat], products[seat] = j, np.sign(self.pull[j]), length
            add_unknown(self.inverse, products, seat, 0.0)
            self.entered[j] = None

    def _leave(self, seat: int) -> None:
        remove_unknown(self.inverse, np.zeros(len(self.signs)), seat)
        self.waiting[self.members[seat]] = True
        self.signs[seat] = self.weights[seat] = 0.0


def _distance(gap: Floats, speed: Floats) -> Floats:
    return np.divide(np.maximum(gap, 0), speed, out=np.full(len(gap), np.inf), where=speed > TIE)


def _first_best(scores: Floats) -> int:
    return int(np.argmax(scores >= scores.max() * (1 - TIE)))
