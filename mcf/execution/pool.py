"""The server's executor: a bounded pool of processes that takes its visitors in turn."""

import time
from collections import deque
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import Future
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, field
from itertools import count
from threading import Barrier, Condition, Lock, Thread
from typing import Any

from mcf.errors import InputError
from mcf.execution.runner import Plan, Submit, Task
from mcf.execution.worker import Worker, hold, release, run_on_held

# An abandoned task may end by itself for this long, which spares starting a new process.
GRACE_SECONDS = 0.7
IDLE_CHECK_SECONDS = 1.0
Chore = Callable[[], object]


@dataclass(eq=False)
class _Batch:
    """One run's tasks. `served` is the time it has had, counted from where the others stood when it came."""

    token: int
    owner: Hashable
    shared: Any
    served: float
    queue: deque[tuple[Task, Future]] = field(default_factory=deque)
    running: int = 0
    deadline: float = float("inf")


class Pool:
    """One visitor gets at most `cores` processes, and there is one more, so a long run cannot shut out a short one."""

    def __init__(self, cores: int, warm_up: Chore, when_idle: Chore = bool, together: Chore = bool) -> None:
        """A worker for each core starts on `together`. Then each does `warm_up`, and later `when_idle`."""
        self.cores, self._warm_up, self._when_idle, self._together = cores, warm_up, when_idle, together
        self._gathered = Barrier(cores + 1)
        self._batches: dict[int, _Batch] = {}
        self._tokens, self._changed, self._closed = count(), Condition(), False
        self._warming = Lock()
        # Until then a task waits, and after a new installation for as long as compiling takes.
        self.has_warmed_up = False
        self._threads = [Thread(target=self._keep_worker, args=(n < cores,), daemon=True) for n in range(cores + 1)]
        for thread in self._threads:
            thread.start()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        for thread in self._threads:
            thread.join()

    @contextmanager
    def open(self, shared: Any, owner: Hashable = None) -> Iterator[Submit]:
        with self._changed:
            served = min((batch.served for batch in self._batches.values()), default=0.0)
            batch = _Batch(next(self._tokens), owner, shared, served)
            self._batches[batch.token] = batch
        try:
            yield lambda task: self._submit(batch, task)
        finally:
            with self._changed:
                del self._batches[batch.token]
                batch.deadline = time.monotonic() + GRACE_SECONDS
                self._changed.notify_all()

    def waiting(self, owner: Hashable) -> bool:
        """Whether this visitor has tasks, and no process is working on any."""
        with self._changed:
            return not self._running(owner) and any(b.queue for b in self._batches.values() if b.owner == owner)

    def _submit(self, batch: _Batch, task: Task) -> Future:
        future: Future = Future()
        with self._changed:
            batch.queue.append((task, future))
            self._changed.notify_all()
        return future

    def _running(self, owner: Hashable) -> int:
        return sum(batch.running for batch in self._batches.values() if batch.owner == owner)

    def _next_batch(self) -> _Batch | None:
        ready = [batch for batch in self._batches.values() if batch.queue and self._running(batch.owner) < self.cores]
        return min(ready, key=lambda batch: (self._running(batch.owner), batch.served), default=None)

    def _workers(self, has_core: bool) -> Iterator[Worker]:
        """The first, and one in place of each that ends."""
        try:
            worker = Worker()
            with suppress(Exception):
                worker.call(self._together if has_core else bool, give_up=lambda: self._closed)
        finally:
            self._gathered.wait()
        yield worker
        while not self._closed:
            yield Worker()

    def _keep_worker(self, has_core: bool) -> None:
        for worker in self._workers(has_core):
            self._prepare(worker, self._warm_up)
            self.has_warmed_up, ready = True, False
            with suppress(InputError):
                while worker.alive and not self._closed:
                    if not ready and not self._batches and not self._warming.locked():
                        self._prepare(worker, self._when_idle)
                        ready = True
                    self._step(worker)
            worker.kill()

    def _prepare(self, worker: Worker, chore: Chore) -> None:
        """One worker at a time: the first compiles what the others then find cached, and the rest stay free.

        A chore that fails is passed over, since a task that needed it will report the same error to its user.
        """
        with self._warming, suppress(Exception):
            worker.call(chore, give_up=lambda: self._closed)

    def _step(self, worker: Worker) -> None:
        """Erase the data of runs that have ended, or run one task, or wait for either."""
        with self._changed:
            ended = worker.held - self._batches.keys()
            batch = None if ended else self._next_batch()
            if batch:
                task, future = batch.queue.popleft()
                batch.running += 1
            elif not ended and not self._closed:
                self._changed.wait(IDLE_CHECK_SECONDS)
        for token in ended:
            worker.call(release, token)
            worker.held.remove(token)
        if not batch:
            return
        # A process that was killed while idle looks alive until its last thread ends, so only an answer counts.
        if worker.answers():
            self._run(worker, batch, task, future)
        else:
            self._put_back(batch, task, future)

    def _put_back(self, batch: _Batch, task: Task, future: Future) -> None:
        with self._changed:
            batch.queue.appendleft((task, future))
            batch.running -= 1
            self._changed.notify_all()

    def _run(self, worker: Worker, batch: _Batch, task: Task, future: Future) -> None:
        started = time.monotonic()
        # A crowd's pages should not wait for studies. A lone user's study should not wait for their browser.
        if len({other.owner for other in list(self._batches.values())}) > 1:
            worker.give_way()
        try:
            if batch.token not in worker.held:
                worker.call(hold, batch.token, batch.shared)
                worker.held.add(batch.token)
            future.set_result(
                worker.call(
                    run_on_held, batch.token, task, give_up=lambda: self._closed or time.monotonic() > batch.deadline
                )
            )
        except Exception as error:
            future.set_exception(error)
        with self._changed:
            batch.running -= 1
            batch.served += time.monotonic() - started
            self._changed.notify_all()


@dataclass(frozen=True)
class Share:
    """The pool as one visitor's executor."""

    pool: Pool
    owner: Hashable

    def open(self, plan: Plan) -> AbstractContextManager[Submit]:
        return self.pool.open(plan.shared, self.owner)
