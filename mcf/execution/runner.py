"""The one runner: a plan's tasks go to an executor, and come back as each one ends."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from threading import Event
from typing import Any, Generic, Protocol, TypeAlias, TypeVar

Result = TypeVar("Result")
Task: TypeAlias = Callable[[Any], Any]
Submit: TypeAlias = Callable[[Task], Future]


@dataclass(frozen=True, eq=False)
class Plan(Generic[Result]):
    """A study, ready to run.

    Each task is a picklable function of `shared`, which reaches each worker once. It uses one core, and holds its own
    seed. `collect` makes a result from whichever tasks have ended, keyed and ordered by their position.
    `needs` names the modules that tasks import as they go, for a new process to load before it takes one.
    """

    shared: Any
    tasks: Sequence[Task]
    collect: Callable[[Mapping[int, Any]], Result]
    needs: tuple[str, ...] = ()


class Executor(Protocol):
    def open(self, plan: Plan) -> AbstractContextManager[Submit]:
        """A way to submit the plan's tasks. Leaving the context abandons those that have not ended."""


def run(plan: Plan, executor: Executor, stop: Event | None = None) -> Iterator[tuple[int, Any]]:
    """Each task's position and output, as it ends, until all have or `stop` is set."""
    ended: SimpleQueue[Future] = SimpleQueue()
    with executor.open(plan) as submit:
        pending = {submit(task): position for position, task in enumerate(plan.tasks)}
        for future in pending:
            future.add_done_callback(ended.put)
        while pending and not (stop and stop.is_set()):
            with suppress(Empty):
                future = ended.get(timeout=0.05)
                yield pending.pop(future), future.result()


def finish(plan: Plan[Result], executor: Executor, on_task: Callable[[], object] = lambda: None) -> Result:
    parts = {}
    for position, part in run(plan, executor):
        parts[position] = part
        on_task()
    return plan.collect(dict(sorted(parts.items())))
