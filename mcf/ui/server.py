"""What all visitors share: the pool, the memory budget, and results on the built-in examples."""

import asyncio
import gc
import operator
import time
import webbrowser
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import cache
from threading import Lock, Timer
from typing import Any
from weakref import WeakValueDictionary

import psutil
import streamlit as st
from loky import cpu_count
from starlette.formparsers import MultiPartParser

from mcf.errors import InputError
from mcf.execution.aside import delegating
from mcf.execution.cluster import Cluster
from mcf.execution.compiling import compile_shares
from mcf.execution.pool import Pool, Share
from mcf.execution.warm_up import load_learners, warm_up
from mcf.memory import MB
from mcf.project.runs import Job
from mcf.settings.server import ServerSettings
from mcf.studies.rankings import Rankings
from mcf.tables.limits import MAX_BYTES
from mcf.ui.guards import require_guards
from mcf.ui.jobs import Computation
from mcf.ui.logs import redact_errors
from mcf.ui.workspace import Workspace

# A busy worker holds the cohort, its training rows and a prepared copy of them.
COPIES_IN_A_WORKER = 3
SWEEP_SECONDS = 3


class Server:
    def __init__(self, settings: ServerSettings) -> None:
        self.settings = settings
        cores = settings.jobs or cpu_count()
        self.pool = None if settings.scheduler else Pool(cores, warm_up, load_learners, together=compile_shares)
        self.budget = settings.server_mb * MB if settings.server_mb else psutil.virtual_memory().total // 2
        self.allowance = settings.workspace_mb * MB
        self.workspaces: dict[str, Workspace] = {}
        self._public: WeakValueDictionary[tuple, Computation] = WeakValueDictionary()
        self._lock, self._erased = Lock(), False

    def workspace(self, cookie: str) -> Workspace:
        return self.workspaces.get(cookie) or self.workspaces.setdefault(cookie, Workspace(self))

    @property
    def runs_going(self) -> int:
        return sum(len(workspace.running) for workspace in list(self.workspaces.values()))

    @property
    def size(self) -> int:
        return sum(workspace.size for workspace in list(self.workspaces.values()))

    def forget(self, cookie: str) -> None:
        if workspace := self.workspaces.pop(cookie, None):
            workspace.erase()
            self._erased = True

    def sweep(self) -> None:
        """Erase the workspaces that have been idle too long. A running job is not idleness."""
        now = time.monotonic()
        for cookie, workspace in list(self.workspaces.items()):
            if workspace.running:
                workspace.last_seen = now
            elif now - workspace.last_seen > 60 * self.settings.idle_minutes:
                self.forget(cookie)
        # Once for all who left, since a collection pauses every page.
        if self._erased:
            self._erased = False
            gc.collect()

    def reserve(self, workspace: Workspace, more: int, in_workers: int = 0) -> None:
        """Refuse, if `more` bytes would take a visitor or the server past its budget. Earlier projects go first."""
        if max(more, more + in_workers) <= 0:
            return
        is_full = self.size + more + in_workers > self.budget
        for each in list(self.workspaces.values()):
            if is_full or (each is workspace and each.size + more > self.allowance):
                each.earlier = None
        if more > 0 and workspace.size + more > self.allowance:
            raise InputError(
                f"Sorry, that would take more than the {self.settings.workspace_mb:,} MB of memory that one visitor "
                "may use. What you had is still here. Try a smaller table, or fewer repeats."
            )
        if self.size + more + in_workers > self.budget:
            raise InputError(
                "Sorry, the server does not have enough memory free for that just now. "
                "What you had is still here. Try again later, or with a smaller table."
            )

    def in_worker(self, work: Callable[[], Any], size: int) -> Any:
        """Do it in the pool and wait. Slow pages are better than waiting for the compiler, or a refusal for memory."""
        if not (self.pool and self.pool.has_warmed_up and self.size + size * COPIES_IN_A_WORKER <= self.budget):
            return work()
        with self.pool.open(work) as submit:
            return submit(operator.call).result()

    def compute(self, workspace: Workspace, job: Job, public: bool) -> Computation:
        """Start a job, or join the same public one that another visitor started."""
        with self._lock:
            known = self._public.get(job.key) if public else None
            if known is None or known.job.error or known.stop.is_set():
                size = job.provenance.size if job.provenance else 0
                self.reserve(workspace, 0, in_workers=size * COPIES_IN_A_WORKER * self.pool.cores if self.pool else 0)
                executor = Share(self.pool, workspace.tag) if self.pool else Cluster(str(self.settings.scheduler))
                # A run on made-up patients has no use for a table's rankings, and may outlive their owner.
                rankings = workspace.project.rankings if job.provenance else Rankings()
                known = Computation(job, executor, workspace, rankings)
            if public:
                self._public[job.key] = known
            known.watchers.add(workspace.tag)
            return known

    def close(self) -> None:
        for workspace in list(self.workspaces.values()):
            workspace.erase()
        if self.pool:
            self.pool.close()


@cache
def server() -> Server:
    return Server(ServerSettings.from_environment())


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    # Starlette would otherwise move an upload of over 1 MB to a temporary file.
    MultiPartParser.spool_max_size = 2 * MAX_BYTES
    await require_guards(st.runtime.get_instance())
    redact_errors()
    # What has been imported by now stays, so collections need not walk through it.
    gc.freeze()
    sweeping = asyncio.create_task(_keep_sweeping(server()))
    if not server().settings.no_browser:
        address, port, path = map(st.get_option, ("browser.serverAddress", "server.port", "server.baseUrlPath"))
        opener = Timer(0.2, webbrowser.open, [f"http://{address}:{port}/{path}"])
        opener.daemon = True
        opener.start()
    try:
        with delegating(server().in_worker):
            yield
    finally:
        sweeping.cancel()
        server().close()


async def _keep_sweeping(running: Server) -> None:
    while True:
        await asyncio.sleep(SWEEP_SECONDS)
        running.sweep()
