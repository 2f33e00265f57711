"""All that one browser has: its table, question, settings and results. It lives in memory alone."""

import secrets
import time
from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from mcf.cohort.cohort import Cohort
from mcf.cohort.examples import EXAMPLES
from mcf.cohort.preparation import Preparation
from mcf.cohort.question import Question, suggest_question
from mcf.cohort.survey import Survey
from mcf.errors import InputError
from mcf.execution.runner import Plan
from mcf.memory import size_of
from mcf.project.dataset import Dataset
from mcf.project.provenance import Provenance
from mcf.ui.jobs import Job, JobKey

if TYPE_CHECKING:
    from mcf.ui.server import Server

HISTORY = 6
Planner = Callable[[Any, Any], Plan]


class Workspace:
    """`history` has each study's jobs, the one on screen last.

    `choices` holds the widgets' values, and `held` any other upload, so that both survive a reload and are erased
    with the rest. `tag` marks this visitor's downloads.
    """

    def __init__(self, server: "Server") -> None:
        self.server, self.tag, self.last_seen = server, secrets.token_hex(16), time.monotonic()
        self.dataset: Dataset | None = None
        self.question: Question | None = None
        self.preparation = Preparation()
        self.choices: dict[str, Any] = {}
        self.history: dict[str, list[Job]] = {}
        self.downloads: dict[str, Callable[[], bytes]] = {}
        self.held: dict[str, Any] = {}
        self._suggested: Question | None = None
        self._sizes: dict[Hashable, int] = {}
        self._answer: tuple[tuple, Provenance | None] = ((), None)
        self._surveyed: tuple[tuple, Survey | None] = ((), None)
        self._tried: dict[str, set[Hashable]] = {}
        self._columns_when_ranked: frozenset[str] | None = None

    def load(self, dataset: Dataset) -> None:
        """Work on this table. Results are kept if it is the same file, read another way."""
        old, example = self.dataset, dataset.source.example
        self.server.reserve(self, dataset.size - (old.size if old else 0))
        if old is None or old.origin != dataset.origin:
            self.stop()
            self.history, self.choices, self._tried, self._columns_when_ranked = {}, {}, {}, None
            self.question, self.preparation, self._answer, self.downloads = None, Preparation(), ((), None), {}
        table, self.dataset = dataset.reading.table, dataset
        # A question that the user has touched stays, if its columns have. A suggestion gives way to a better one.
        touched = self.question if self.question is not self._suggested else None
        if touched is None or not set(touched.named_columns()) <= {"", *table.columns}:
            self.question = self._suggested = EXAMPLES[example].question if example else suggest_question(table)

    def hold(self, name: str, thing: Any) -> None:
        """Keep something under the memory budget. None lets it go."""
        size = size_of(thing)
        self.server.reserve(self, size - self._sizes.get(name, 0))
        self.held[name], self._sizes[name] = thing, size

    @property
    def draft(self) -> Question:
        """The question so far. Its outcome is "" until one is chosen."""
        return self.question or Question("")

    def edit(self, change: Callable[..., Question], *arguments: Any) -> None:
        self.question = change(self.draft, *arguments)

    def revise(self, **changes: Any) -> None:
        self.question = replace(self.draft, **changes)

    @property
    def table_key(self) -> tuple:
        return (self.dataset and self.dataset.key, self.question)

    def is_current(self, job: Job) -> bool:
        """Whether a job is on the table and the question as they now stand."""
        return job.key.table == self.table_key

    @property
    def provenance(self) -> Provenance:
        """Raises InputError while the question cannot be answered."""
        key, (answered, provenance) = self.table_key, self._answer
        if provenance is None or answered != key:
            self._answer = key, (provenance := self._ask())
        return provenance

    def _ask(self) -> Provenance:
        if self.dataset is None:
            raise InputError("Open a table first.")
        if self.question is None or not self.question.outcome:
            raise InputError("Choose the outcome first.")
        provenance = self.dataset.ask(self.question)
        self.server.reserve(self, provenance.size)
        return provenance

    @property
    def cohort(self) -> Cohort:
        return self.provenance.cohort

    @property
    def survey(self) -> Survey:
        """The columns and all findings, also while the question cannot be answered."""
        key, (surveyed, survey) = self.table_key, self._surveyed
        if survey is None or surveyed != key:
            self._surveyed = key, (survey := self._survey())
        return survey

    def _survey(self) -> Survey:
        assert self.dataset is not None
        reading = self.dataset.reading
        try:
            survey = Survey.of_cohort(self.cohort)
        except InputError:
            survey = Survey.of_table(reading.table, self.draft)
        return replace(survey, findings=reading.findings + survey.findings)

    def key(self, study: str, settings: Hashable, uses_table: bool = True) -> JobKey:
        return JobKey(study, self.table_key if uses_table else None, settings)

    def job(self, study: str) -> Job | None:
        jobs = self.history.get(study)
        return jobs[-1] if jobs else None

    def last_finished(self, study: str) -> Job | None:
        return next((job for job in reversed(self.history.get(study, [])) if job.finished), None)

    def recall(self, study: str, key: tuple) -> Job | None:
        """Put a finished job with this key back on screen, if there is one."""
        job = next((job for job in self.history.get(study, []) if job.key == key and job.finished), None)
        if job:
            self._show(study, job)
        return job

    def start(self, study: str, planner: Planner, settings: Hashable, uses_table: bool = True) -> Job:
        """Run `planner(cohort, settings)`, which must depend on nothing else, in place of the study's running job."""
        key, provenance = self.key(study, settings, uses_table), self.provenance if uses_table else None
        if job := self.recall(study, key):
            return job
        plan = planner(provenance.cohort if provenance else None, settings)
        public = not uses_table or (self.dataset is not None and self.dataset.is_public)
        computation = self.server.compute(self, plan, provenance.size if provenance else 0, key if public else None)
        self._tried.setdefault(study, set()).add(key)
        self._show(study, job := Job(key, provenance, computation))
        return job

    def _show(self, study: str, job: Job) -> None:
        others = [other for other in self.history.get(study, []) if other is not job]
        for other in others:
            other.stop()
        self.history[study] = [*(other for other in others if other.finished), job][-HISTORY:]

    def settings_tried(self, *studies: str) -> int:
        """How many different runs of these studies were started on this table."""
        return sum(len(self._tried.get(study, ())) for study in studies)

    def note_ranking_seen(self) -> None:
        if self._columns_when_ranked is None:
            self._columns_when_ranked = frozenset(self.cohort.columns)

    @property
    def saw_ranking(self) -> bool:
        return self._columns_when_ranked is not None

    @property
    def edited_after_ranking(self) -> bool:
        return self.saw_ranking and self._columns_when_ranked != frozenset(self.cohort.columns)

    @property
    def jobs(self) -> list[Job]:
        return [job for jobs in list(self.history.values()) for job in jobs]

    @property
    def size(self) -> int:
        asked = {job.provenance for job in self.jobs} | {self._answer[1]}
        results = sum(job.computation.bytes for job in self.jobs)
        table = self.dataset.size if self.dataset else 0
        return table + results + sum(own.size for own in asked if own) + sum(self._sizes.values())

    def stop(self) -> None:
        for job in self.jobs:
            job.stop()

    def erase(self) -> None:
        """Let go of everything now, even if a page or a download still refers to this workspace."""
        self.stop()
        Workspace.__init__(self, self.server)
