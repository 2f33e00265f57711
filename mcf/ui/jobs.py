"""Studies that run in the background, whether or not a page is watching."""

import logging
import time
from dataclasses import replace
from threading import Event, Thread
from typing import Protocol

from mcf.errors import InputError
from mcf.execution.runner import Executor, run
from mcf.memory import size_of
from mcf.project.runs import Job
from mcf.studies.rankings import Rankings

UNEXPECTED = "Something went wrong in this computation. Your table and earlier results are safe. Try other settings."


class Budget(Protocol):
    @property
    def room(self) -> int: ...

    def reserve(self, more: int) -> None: ...


class Computation:
    """Fills in a job's missing parts. Visitors who ask the same of an example share one, which stops with the last."""

    def __init__(self, job: Job, executor: Executor, budget: Budget, rankings: Rankings) -> None:
        self.job, self.executor = job, executor
        self.started = time.monotonic() - job.seconds
        self.ended, self.stop, self.watchers = Event(), Event(), set[str]()
        job.running = True
        Thread(target=self._run, args=(budget, rankings), daemon=True).start()

    def _run(self, budget: Budget, rankings: Rankings) -> None:
        job = self.job
        missing = [position for position in range(job.total) if position not in job.parts]
        rest = replace(job.plan, tasks=[job.plan.tasks[position] for position in missing])
        try:
            for place, (part, ranked) in run(rankings.lend(rest), self.executor, self.stop):
                size = size_of(part)
                # The first part foretells the rest, so a run that cannot fit is refused early.
                budget.reserve(size if job.parts else size * job.total)
                rankings.keep(ranked, room=rankings.size + budget.room - size)
                job.size, job.seconds = job.size + size, time.monotonic() - self.started
                # A new dictionary each time, so that a page never reads one that is changing.
                job.parts = job.parts | {missing[place]: part}
                job.running = not job.finished
        except InputError as error:
            job.error = str(error)
        except Exception:
            logging.getLogger("mcf").exception("A computation failed")
            job.error = UNEXPECTED
        finally:
            job.running = False
            self.ended.set()

    @property
    def seconds_left(self) -> float | None:
        expected = self.job.expected_seconds
        return None if expected is None else max(0.0, expected - (time.monotonic() - self.started))

    def leave(self, watcher: str) -> None:
        self.watchers.discard(watcher)
        if not self.watchers:
            self.stop.set()
