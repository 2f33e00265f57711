"""The one runner: a plan's tasks go to an executor, and come back as each one ends."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from threading import Event
from typing import Any, Generic, Protocol, TypeAlias, TypeVar

from loky import cpu_count
from threadpoolctl import threadpool_limits

from mcf.errors import InputError

Result = TypeVar("Result")
Task: TypeAlias = Callable[[Any], Any]
Submit: TypeAlias = Callable[[Task], Future]


@dataclass(frozen=True, eq=False)
class Plan(Generic[Result]):
    """A study, ready to run.

    Each task is a picklable function of `shared`, which reaches each worker once. It uses one core, and holds its own
    seed. `collect` makes a result from whichever tasks have ended, keyed and ordered by their position.
    """

    shared: Any
    tasks: Sequence[Task]
    collect: Callable[[Mapping[int, Any]], Result]


class Executor(Protocol):
    def open(self, shared: Any) -> AbstractContextManager[Submit]:
        """A way to submit tasks on `shared`. Leaving the context abandons those that have not ended."""


@dataclass(frozen=True)
class Threads:
    """Local workers. The heavy code releases the GIL, so threads need no start-up and no copy of the table."""

    jobs: int | None = None

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise InputError(f"The number of jobs must be at least 1, not {self.jobs}.")

    @contextmanager
    def open(self, shared: Any) -> Iterator[Submit]:
        pool = ThreadPoolExecutor(self.jobs or cpu_count())
        # With one thread for each task, sums run in the same order on any number of workers.
        with threadpool_limits(1):
            try:
                yield lambda task: pool.submit(task, shared)
            finally:
                pool.shutdown(cancel_futures=True)


def run(plan: Plan, executor: Executor, stop: Event | None = None) -> Iterator[tuple[int, Any]]:
    """Each task's position and output, as it ends, until all have or `stop` is set."""
    ended: SimpleQueue[Future] = SimpleQueue()
    with executor.open(plan.shared) as submit:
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
