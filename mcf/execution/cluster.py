"""The executor for a Dask cluster."""

import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

from threadpoolctl import threadpool_limits

from mcf.errors import InputError
from mcf.execution.local import Local
from mcf.execution.runner import Executor, Plan, Submit, Task

CONNECT_SECONDS = 5


@dataclass(frozen=True)
class Cluster:
    address: str

    @contextmanager
    def open(self, plan: Plan) -> Iterator[Submit]:
        with self.connect() as client:
            # A task, which the scheduler can run again. Scattered data is gone with the last worker that holds it.
            held = client.submit(pickle.loads, pickle.dumps(plan.shared, protocol=5), key=f"shared-{uuid4().hex}")
            futures: list[Any] = []

            def submit(task: Task) -> Any:
                # Earlier tasks first, so that runs which share the cluster advance side by side.
                futures.append(client.submit(_run, task, held, pure=False, priority=-len(futures)))
                return futures[-1]

            yield submit

    def connect(self) -> Any:
        """A client of a scheduler that answers and has a worker."""
        try:
            import dask
            from distributed import Client
        except ImportError:
            raise InputError('A scheduler needs Dask. Install it with: pip install ".[dask]"') from None
        # The table is meant to be in the graph.
        dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"})
        try:
            client = Client(self.address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError):
            raise InputError(
                f"No Dask scheduler answers at {self.address}. Check the address, and that the scheduler is running."
            ) from None
        try:
            client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        except TimeoutError:
            client.close()
            raise InputError(f"The Dask scheduler at {self.address} has no workers. Start at least one.") from None
        return client


def _run(task: Task, shared: Any) -> Any:
    # Left in force, since a worker's threads share the limit and one task must not lift it under another.
    threadpool_limits(1)
    return task(shared)


def choose_executor(jobs: int | None, scheduler: str | None) -> Executor:
    return Cluster(scheduler) if scheduler else Local(jobs)
