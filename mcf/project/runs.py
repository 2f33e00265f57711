"""A study's run: what it was asked, and as much of it as has been computed."""

from copy import copy
from dataclasses import dataclass, field
from threading import Lock
from typing import Any, NamedTuple

from mcf.cohort.question import Question
from mcf.execution.runner import Plan
from mcf.memory import size_of
from mcf.project.provenance import Provenance
from mcf.saving import digest


class RunKey(NamedTuple):
    """Runs with equal keys have equal results. `table` is the data set's key. Made-up patients have neither."""

    study: str
    table: str | None
    question: Question | None
    settings: Any

    @property
    def digest(self) -> str:
        """A short name that is the same in every process."""
        return digest(repr(self).encode())[:16]

    @property
    def outcome(self) -> str | None:
        return self.question.outcome if self.question else None


@dataclass(eq=False)
class Job:
    """`parts` has the outputs of the plan's tasks by position, so a job may be finished, partial or resumed."""

    key: RunKey
    provenance: Provenance | None
    plan: Plan
    parts: dict[int, Any] = field(default_factory=dict)
    seconds: float = 0.0
    running: bool = field(default=False, init=False)
    error: str | None = field(default=None, init=False)

    def __post_init__(self) -> None:
        self.size = sum(map(size_of, self.parts.values()))
        # The parts last collected, and their result: a list, so that snapshots share it.
        self._collected: list[Any] = [None, None]
        self._lock = Lock()

    @property
    def settings(self) -> Any:
        return self.key.settings

    @property
    def total(self) -> int:
        return len(self.plan.tasks)

    @property
    def finished(self) -> bool:
        return len(self.parts) == self.total

    @property
    def result(self) -> Any:
        """The result of the tasks that have ended, or None before the first."""
        with self._lock:
            if (parts := self.parts) and parts is not self._collected[0]:
                self._collected[:] = parts, self.plan.collect(dict(sorted(parts.items())))
            return self._collected[1] if parts else None

    def snapshot(self) -> "Job":
        """A view that gains no parts, so that one drawing of a page cannot take four of five for finished."""
        return copy(self) if self.running else self

    @property
    def expected_seconds(self) -> float | None:
        """For the whole run, at the pace so far."""
        return self.seconds * self.total / len(self.parts) if self.parts else None
