"""All that one browser has: its project, its running jobs and its tabs. It lives in memory alone."""

import secrets
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import Any, Protocol
from weakref import WeakSet

from mcf.execution.runner import Plan
from mcf.memory import size_of
from mcf.project.awaited import Awaited
from mcf.project.dataset import Dataset
from mcf.project.project import Project
from mcf.project.runs import Job, RunKey
from mcf.settings.server import ServerSettings
from mcf.ui.jobs import Computation

Planner = Callable[[Any, Any], Plan]


class Host(Protocol):
    """What a workspace asks of the server. `allowance` is one visitor's bytes, and `budget` those of all."""

    settings: ServerSettings
    allowance: int
    budget: int

    @property
    def size(self) -> int: ...

    @property
    def runs_going(self) -> int: ...

    def reserve(self, workspace: "Workspace", more: int) -> None: ...

    def compute(self, workspace: "Workspace", job: Job, public: bool) -> Computation: ...


@dataclass(eq=False)
class Tab:
    """What one tab shows. `dials` are the Learn screen's controls, and `asked` each study's settings when last drawn.

    `glances` has the time at which a result that nobody pressed for was first shown.
    """

    dials: dict[str, Any]
    project_tag: str
    downloads: dict[str, Callable[[], bytes]] = field(default_factory=dict)
    asked: dict[str, RunKey] = field(default_factory=dict)
    glances: dict[RunKey, float] = field(default_factory=dict)


class Workspace:
    """`tag` marks this visitor's downloads. A new tab starts from `dials`. `dropped` counts runs that made room.

    `earlier` is the last project that was left with results, or by going back. It stays while there is room to spare.
    """

    def __init__(self, server: Host) -> None:
        self.server, self.tag, self.last_seen = server, secrets.token_hex(16), time.monotonic()
        self.project, self.project_tag = Project(reserve=self.reserve), secrets.token_hex(8)
        self.computations: dict[RunKey, Computation] = {}
        self.tabs: WeakSet[Tab] = WeakSet()
        self.dials: dict[str, Any] = {}
        self.dropped = 0
        self.earlier: Project | None = None
        self.awaited: Awaited | None = None
        self._awaited_size = 0

    def open(self, project: Project) -> None:
        """Work on another project. If it does not fit in memory, the open one stays."""
        self.server.reserve(self, project.size - self.project.size - self._awaited_size)
        self.stop()
        project.reserve = self.reserve
        if (old := self.project.dataset) and project.dataset and old.shares_patients(project.dataset):
            project.audit.absorb(self.project.audit)
        if project is self.earlier or self.project.has_results:
            self.earlier = self.project
        self.project, self.project_tag, self.computations, self.dropped = project, secrets.token_hex(8), {}, 0
        if self.room < 0:
            self.earlier = None

    def wait_for(self, awaited: Awaited | None) -> None:
        """Hold a project or a run record until its table's files have come. None lets it go."""
        size = size_of(awaited) if awaited else 0
        self.server.reserve(self, size - self._awaited_size)
        self.awaited, self._awaited_size = awaited, size

    def load(self, dataset: Dataset) -> None:
        """Work on this table. The project is kept only if it is the same file, read another way or joined."""
        if (old := self.project.dataset) and old.origin == dataset.origin:
            self.project.read_as(dataset)
        else:
            project = Project()
            project.read_as(dataset)
            self.open(project)

    def start(self, study: str, planner: Planner, settings: Hashable, uses_table: bool = True) -> Job:
        """Run `planner(cohort, settings)`, which must depend on nothing else, or join or resume that run."""
        project = self.project
        key, provenance = project.key(study, settings, uses_table), project.provenance if uses_table else None
        job = project.runs.get(key)
        if job is None or not (job.finished or job.running):
            plan = planner(provenance and provenance.cohort, settings)
            job = replace(job, plan=plan) if job else Job(key, provenance, plan)
            public = not uses_table or (project.dataset is not None and project.dataset.is_public)
            self.computations[key] = self.server.compute(self, job, public and project.shares_results)
            job = self.computations[key].job
        project.keep(job)
        return job

    @property
    def running(self) -> list[Job]:
        return [job for job in self.project.jobs() if job.running]

    def stop(self, *keys: RunKey) -> None:
        """Stop these jobs, or all. What they have computed stays."""
        for job in self.running:
            if job.key in keys or not keys:
                # A copy, since other visitors may go on with the job itself.
                self.project.runs = self.project.runs | {job.key: replace(job)}
                if not job.parts:
                    self.project.discard(job.key)
                if computation := self.computations.pop(job.key, None):
                    computation.leave(self.tag)

    def reserve(self, more: int) -> None:
        """Make room for `more` bytes, by letting the earlier project, rankings and the oldest runs go if need be."""
        if more > self.room:
            self.earlier = None
        if more > 0 and self.size + more > self.server.allowance:
            self.project.rankings.keep({}, room=0)
            for job in self.project.oldest_beyond(self.server.allowance - more):
                self.project.discard(job.key)
                self.computations.pop(job.key, None)
                self.dropped += job.provenance is not None
        self.server.reserve(self, more)

    @property
    def room(self) -> int:
        """How many more bytes would fit without anything having to go."""
        return min(self.server.allowance - self.size, self.server.budget - self.server.size)

    @property
    def size(self) -> int:
        return self.project.size + self._awaited_size + (self.earlier.size if self.earlier else 0)

    def erase(self) -> None:
        """Let go of everything now, even if a page or a download still refers to it."""
        self.stop()
        for tab in list(self.tabs):
            tab.downloads.clear()
        for project in filter(None, (self.project, self.earlier)):
            Project.__init__(project)
        Workspace.__init__(self, self.server)
