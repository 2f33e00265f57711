"""The executor of the command and of Python: threads at first, and processes once a run proves long."""

import sys
import time
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from multiprocessing import current_process
from threading import get_ident
from typing import Any

from loky import cpu_count
from threadpoolctl import threadpool_limits

from mcf.errors import InputError
from mcf.execution.runner import Submit, Task
from mcf.execution.warm_up import load_learners, warm_up
from mcf.execution.worker import Worker, hold, run_on_held
from mcf.memory import MB, size_of

# About twice what a process takes to start.
WORTH_A_PROCESS_SECONDS = 3.0
# On a larger table the time goes to kernels that release the GIL, so threads do as well and need no copy.
MOST_COPIED = 50 * MB


@dataclass(frozen=True)
class Local:
    """No `jobs` means every core."""

    jobs: int | None = None

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise InputError(f"The number of jobs must be at least 1, not {self.jobs}.")

    @contextmanager
    def open(self, shared: Any) -> Iterator[Submit]:
        # With one thread for each task, sums run in the same order on any number of workers.
        with threadpool_limits(1):
            lanes = _Lanes(shared, self.jobs or cpu_count())
            try:
                yield lanes.submit
            finally:
                lanes.close()


class _Lanes:
    """A thread for each job. All but one may hand their tasks to a process, once that has warmed up."""

    def __init__(self, shared: Any, jobs: int) -> None:
        self._shared, self._jobs, self._closed = shared, jobs, False
        self._threads, self._starters = ThreadPoolExecutor(jobs), ThreadPoolExecutor(jobs)
        self._submitted = 0
        self._seconds: dict[int, float] = {}
        self._workers: dict[int, Future[Worker]] = {}

    def submit(self, task: Task) -> Future:
        self._submitted += 1
        return self._threads.submit(self._perform, task, self._submitted - 1)

    def close(self) -> None:
        self._closed = True
        self._threads.shutdown(cancel_futures=True)
        self._starters.shutdown()
        for lane in self._workers:
            if worker := self._ready(lane):
                worker.kill()

    def _perform(self, task: Task, position: int) -> Any:
        lane, started = get_ident(), time.monotonic()
        if lane not in self._workers and self._wants_process(lane, self._submitted - position):
            self._workers[lane] = self._starters.submit(self._start_worker)
        if worker := self._ready(lane):
            return worker.call(run_on_held, 0, task, give_up=lambda: self._closed)
        output = task(self._shared)
        self._seconds[lane] = time.monotonic() - started
        return output

    def _start_worker(self) -> Worker:
        worker = Worker()
        worker.call(load_learners if "xgboost" in sys.modules else bool, give_up=lambda: self._closed)
        worker.call(warm_up, give_up=lambda: self._closed)
        worker.call(hold, 0, self._shared, give_up=lambda: self._closed)
        return worker

    def _ready(self, lane: int) -> Worker | None:
        starting = self._workers.get(lane)
        return starting.result() if starting and starting.done() and not starting.exception() else None

    def _wants_process(self, lane: int, tasks_left: int) -> bool:
        is_long = self._seconds.get(lane, 0) * tasks_left / self._jobs > WORTH_A_PROCESS_SECONDS
        return is_long and lane != min(self._seconds) and self._can_copy

    @cached_property
    def _can_copy(self) -> bool:
        # A daemon, such as a worker of the caller's own pool, may have no children.
        return not current_process().daemon and size_of(self._shared) <= MOST_COPIED
