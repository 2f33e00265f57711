"""Studies that run in the background, whether or not a page is watching."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass
from threading import Event, Lock, Thread
from typing import Any, NamedTuple

from mcf.errors import InputError
from mcf.execution.runner import Executor, Plan, run
from mcf.memory import size_of
from mcf.project.provenance import Provenance

UNEXPECTED = "Something went wrong in this computation. Your table and earlier results are safe. Try other settings."


class Computation:
    """A plan being run. Visitors who ask the same of an example watch the same one, and it stops with the last."""

    def __init__(self, plan: Plan, executor: Executor, reserve: Callable[[int], None]) -> None:
        self.plan, self.executor = plan, executor
        self.parts: dict[int, Any] = {}
        self.error: str | None = None
        self.started, self.seconds, self.bytes = time.monotonic(), 0.0, 0
        self.ended, self.stop, self.watchers = Event(), Event(), set[int]()
        self._latest: tuple[dict[int, Any], Any] = ({}, None)
        self._lock = Lock()
        Thread(target=self._run, args=(reserve,), daemon=True).start()

    def _run(self, reserve: Callable[[int], None]) -> None:
        try:
            for position, part in run(self.plan, self.executor, self.stop):
                size = size_of(part)
                # The first part foretells the rest, so a run that cannot fit is refused early.
                reserve(size if self.parts else size * len(self.plan.tasks))
                self.bytes, self.seconds = self.bytes + size, time.monotonic() - self.started
                # A new dictionary each time, so that a page never reads one that is changing.
                self.parts = self.parts | {position: part}
        except InputError as error:
            self.error = str(error)
        except Exception:
            logging.getLogger("mcf").exception("A computation failed")
            self.error = UNEXPECTED
        finally:
            self.ended.set()

    def collect(self, parts: dict[int, Any]) -> Any:
        with self._lock:
            if parts and parts is not self._latest[0]:
                self._latest = (parts, self.plan.collect(dict(sorted(parts.items()))))
            return self._latest[1] if parts else None


class JobKey(NamedTuple):
    """Jobs with equal keys have equal results. `table` is the data set's key and the question, or None."""

    study: str
    table: Any
    settings: Any


@dataclass(eq=False)
class Job:
    """One visitor's view of a computation."""

    key: JobKey
    provenance: Provenance | None
    computation: Computation
    stopped_at: dict[int, Any] | None = None

    def __post_init__(self) -> None:
        self.computation.watchers.add(id(self))

    @property
    def settings(self) -> Any:
        return self.key.settings

    @property
    def parts(self) -> dict[int, Any]:
        return self.computation.parts if self.stopped_at is None else self.stopped_at

    @property
    def total(self) -> int:
        return len(self.computation.plan.tasks)

    @property
    def finished(self) -> bool:
        return len(self.parts) == self.total

    @property
    def running(self) -> bool:
        return self.stopped_at is None and not self.finished and not self.computation.ended.is_set()

    @property
    def error(self) -> str | None:
        return self.computation.error if self.stopped_at is None else None

    @property
    def result(self) -> Any:
        """The result of the tasks that have ended, or None before the first."""
        return self.computation.collect(self.parts)

    @property
    def expected_seconds(self) -> float | None:
        """For the whole run, at the pace so far."""
        done = len(self.computation.parts)
        return self.computation.seconds * self.total / done if done else None

    @property
    def seconds_left(self) -> float | None:
        expected = self.expected_seconds
        return None if expected is None else max(0.0, expected - (time.monotonic() - self.computation.started))

    def stop(self) -> None:
        if self.running:
            self.stopped_at = self.parts
            self.computation.watchers.discard(id(self))
            if not self.computation.watchers:
                self.computation.stop.set()
