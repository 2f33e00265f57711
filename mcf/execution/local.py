"""The executor of the command and of Python: threads, or processes for a long plan on a small table."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from multiprocessing import current_process
from queue import SimpleQueue
from threading import Event
from typing import Any

from loky import cpu_count
from threadpoolctl import threadpool_limits

from mcf.errors import InputError
from mcf.execution.compiling import compiling_aside
from mcf.execution.runner import Plan, Submit, Task
from mcf.execution.warm_up import load, warm_up
from mcf.execution.worker import Worker, hold, run_on_held
from mcf.memory import MB, size_of

# A shorter plan on a small table is over before a process has started.
FEWEST_TASKS = 50
# On a larger table the time goes to kernels that release the GIL, so threads do as well and need no copy.
MOST_COPIED = 10 * MB


@dataclass(frozen=True)
class Local:
    """No `jobs` means every core."""

    jobs: int | None = None

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise InputError(f"The number of jobs must be at least 1, not {self.jobs}.")

    @contextmanager
    def open(self, plan: Plan) -> Iterator[Submit]:
        jobs = self.jobs or cpu_count()
        # With one thread for each task, sums run in the same order on any number of workers.
        with threadpool_limits(1), compiling_aside(0 if current_process().daemon else jobs - 1):
            lanes = _Lanes(plan, jobs, processes=jobs - 1 if _suits_processes(plan) else 0)
            try:
                yield lanes.submit
            finally:
                lanes.close()


def _suits_processes(plan: Plan) -> bool:
    # A daemon, such as a worker of the caller's own pool, may have no children.
    return len(plan.tasks) >= FEWEST_TASKS and not current_process().daemon and size_of(plan.shared) <= MOST_COPIED


class _Lanes:
    """A lane for each job, here or in a process. A process takes tasks once it is warm, so none waits for it."""

    def __init__(self, plan: Plan, jobs: int, processes: int) -> None:
        self._plan, self._closed = plan, Event()
        self._queue: SimpleQueue[tuple[Task, Future] | None] = SimpleQueue()
        self._threads = ThreadPoolExecutor(jobs)
        self._lanes = [self._threads.submit(self._away if lane < processes else self._here) for lane in range(jobs)]

    def submit(self, task: Task) -> Future:
        self._queue.put((task, future := Future[Any]()))
        return future

    def close(self) -> None:
        self._closed.set()
        for _ in self._lanes:
            self._queue.put(None)
        self._threads.shutdown()

    def _here(self) -> None:
        self._serve(lambda task: task(self._plan.shared))

    def _away(self) -> None:
        worker, give_up = Worker(), self._closed.is_set
        with suppress(InputError):
            worker.call(load, self._plan.needs, give_up=give_up)
            worker.call(warm_up, give_up=give_up)
            worker.call(hold, 0, self._plan.shared, give_up=give_up)
            self._serve(lambda task: worker.call(run_on_held, 0, task, give_up=give_up))
        worker.kill()

    def _serve(self, perform: Callable[[Task], Any]) -> None:
        while (waiting := self._queue.get()) and not self._closed.is_set():
            task, future = waiting
            try:
                future.set_result(perform(task))
            except BaseException as error:
                future.set_exception(error)
