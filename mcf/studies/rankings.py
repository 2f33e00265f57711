"""Rankings that outlive their run, so that another size, classifier or study ranks nothing again.

A key is a digest of all that a selector is given. So a ranking is found only by a fold that would make the very same
one, whichever study asks, and nothing ever has to be marked out of date.
"""

import hashlib
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import partial
from threading import Lock
from typing import Any, TypeAlias

import numpy as np

from mcf.arrays import Ints, Matrix
from mcf.execution.runner import Plan, Task
from mcf.memory import MB
from mcf.selectors import Ranker
from mcf.selectors.path import SelectionPath

# They go to each worker with every run, so the oldest give way beyond this: some thirty default comparisons.
MOST_KEPT = 8 * MB
# A key, and an array's header.
ENTRY_BYTES = 300


# No named tuple, which Dask would hand back as a plain one.
@dataclass(frozen=True)
class RankingKey:
    training: bytes
    selector: str
    is_path: bool = False


Kept: TypeAlias = Ints | SelectionPath
Known: TypeAlias = Mapping[RankingKey, Kept]
# What the running task was lent, and what it has used or made.
_at_hand: ContextVar[tuple[Known, dict[RankingKey, Kept]] | None] = ContextVar("rankings", default=None)


class Rankings:
    """One project's rankings. They are only ever computed, never read from a file."""

    def __init__(self) -> None:
        self.known: Known = {}
        self.size, self._lock = 0, Lock()

    def lend(self, plan: Plan) -> Plan:
        """The plan with these rankings at hand. Each task then gives its output, and rankings to `keep`."""
        return replace(plan, shared=(plan.shared, self.known), tasks=[partial(_lent, task) for task in plan.tasks])

    def keep(self, used: Known, room: int = MOST_KEPT) -> None:
        """Add these as the newest, and let the oldest go until the rest fit in `room` bytes."""
        with self._lock:
            every = [*((key, order) for key, order in self.known.items() if key not in used), *used.items()]
            sizes = np.cumsum([0, *(order.nbytes + ENTRY_BYTES for _, order in reversed(every))])
            fitting = int((sizes[1:] <= min(room, MOST_KEPT)).sum())
            # A new dictionary each time, since a run may be sending the old one.
            self.known, self.size = dict(every[len(every) - fitting :]), int(sizes[fitting])


def _lent(task: Task, shared: tuple[Any, Known]) -> tuple[Any, Known]:
    used: dict[RankingKey, Kept] = {}
    token = _at_hand.set((shared[1], used))
    try:
        return task(shared[0]), used
    finally:
        _at_hand.reset(token)


class RecallingRanker(Ranker):
    """Looks among the rankings that its task was lent before it makes one."""

    def ranked(self, key: str) -> Ints:
        return self._recalled(key, super().ranked).copy()

    def path(self, key: str) -> SelectionPath | None:
        return self._recalled(key, super().path, is_path=True)

    def _recalled(self, key: str, make: Callable[[str], Any], is_path: bool = False) -> Any:
        if (at_hand := _at_hand.get()) is None:
            return make(key)
        lent, used = at_hand
        name = RankingKey(self._once("digest", self._digest), key, is_path)
        if name not in used and (found := lent[name] if name in lent else make(key)) is not None:
            used[name] = found
        return used.get(name)

    def _digest(self) -> bytes:
        digest = hashlib.sha256(repr((self.settings, self.X.shape, type(self.X))).encode())
        for array in (*map(np.asarray, vars(self.target).values()), self.given, *_stored(self.X)):
            digest.update(f"{array.dtype} {array.shape} {array.strides}".encode())
            digest.update(array.ravel("K").data)
        return digest.digest()


def _stored(X: Matrix) -> tuple[np.ndarray, ...]:
    return (X,) if isinstance(X, np.ndarray) else (X.data, X.indices, X.indptr)
