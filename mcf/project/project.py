"""All that belongs to one table. Another table gets another project, so nothing can carry over."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Literal

from mcf.cohort.cohort import Cohort
from mcf.cohort.edits import coherent, fitted_to
from mcf.cohort.examples import EXAMPLES
from mcf.cohort.preparation import Preparation
from mcf.cohort.question import Question, suggest_question
from mcf.cohort.survey import Survey
from mcf.errors import InputError
from mcf.execution.aside import aside
from mcf.memory import size_of
from mcf.project.audit import Audit
from mcf.project.dataset import Dataset
from mcf.project.provenance import Provenance
from mcf.project.runs import Job, RunKey
from mcf.project.scoring import Scoring
from mcf.studies.rankings import Rankings


@dataclass(eq=False)
class Project:
    """`controls` has the widgets' values, which JSON can hold. `runs` has the jobs, the one last shown last.

    `drafts` is the Data screen's pending files, and `scoring` the Panel screen's saved model and new patients.
    Set both with `hold`. `reserve` raises InputError if so many more bytes would not fit.
    """

    dataset: Dataset | None = None
    question: Question | None = None
    preparation: Preparation = field(default_factory=Preparation)
    controls: dict[str, Any] = field(default_factory=dict)
    runs: dict[RunKey, Job] = field(default_factory=dict)
    audit: Audit = field(default_factory=Audit)
    drafts: Any = None
    scoring: Scoring = field(default_factory=Scoring)
    reserve: Callable[[int], None] = lambda more: None
    # Whether results came from a file, which no other visitor may be made to trust.
    from_file: bool = False
    # Whether folds are dealt from the rows in the file's order, as a run record of version 1 asks.
    file_order: bool = False

    def __post_init__(self) -> None:
        self.rankings = Rankings()
        self._suggested: Question | None = None
        self._sizes = {slot: size_of(held) for slot in ("drafts", "scoring") if (held := getattr(self, slot))}
        self._answer: tuple[tuple, Provenance | None] = ((), None)
        self._surveyed: tuple[tuple, Survey | None] = ((), None)

    def read_as(self, dataset: Dataset) -> None:
        """Work on this reading of the project's table."""
        self.reserve(dataset.size - (self.dataset.size if self.dataset else 0))
        if dataset.key != self._table_key:
            self.rankings = Rankings()
        table, example, self.dataset = dataset.reading.table, dataset.source.example, dataset
        # A suggestion gives way to a better one. What the user has said stays, as far as its columns have.
        if self.question is None or self.question is self._suggested:
            self.question = self._suggested = EXAMPLES[example].question if example else suggest_question(table)
        else:
            self.question = fitted_to(self.question, table)

    def hold(self, slot: Literal["drafts", "scoring"], thing: Any) -> None:
        """Keep something under the memory budget. None lets it go."""
        size = size_of(thing)
        self.reserve(size - self._sizes.get(slot, 0))
        self._sizes[slot] = size
        setattr(self, slot, thing)

    @property
    def draft(self) -> Question:
        """The question so far. Its outcome is "" until one is chosen."""
        return self.question or Question("")

    def edit(self, change: Callable[..., Question], *arguments: Any) -> None:
        question = change(self.draft, *arguments)
        self.question = coherent(question, self.dataset.reading.table) if self.dataset else question

    def revise(self, **changes: Any) -> None:
        self.edit(partial(replace, **changes))

    @property
    def _table_key(self) -> str | None:
        return self.dataset.key if self.dataset else None

    @property
    def _asked(self) -> tuple[str | None, Question | None]:
        return self._table_key, self.question

    @property
    def provenance(self) -> Provenance:
        """Raises InputError while the question cannot be answered."""
        asked, (answered, provenance) = self._asked, self._answer
        if provenance is None or answered != asked:
            self._answer = asked, (provenance := self._ask())
        return provenance

    def _ask(self) -> Provenance:
        if self.dataset is None:
            raise InputError("Open a table first.")
        if self.question is None or not self.question.outcome:
            raise InputError("Choose the outcome first.")
        ran = (job.provenance for job in self.jobs() if (job.key.table, job.key.question) == self._asked)
        if (provenance := next(ran, None)) is None:
            provenance = self.dataset.ask(self.question)
            provenance = provenance.in_file_order() if self.file_order else provenance
            self.reserve(provenance.size)
        self.audit.note_checks(provenance.cohort)
        return provenance

    @property
    def cohort(self) -> Cohort:
        return self.provenance.cohort

    @property
    def survey(self) -> Survey:
        """The columns and all findings, also while the question cannot be answered."""
        asked, (surveyed, survey) = self._asked, self._surveyed
        if survey is None or surveyed != asked:
            self._surveyed = asked, (survey := self._survey())
        return survey

    def _survey(self) -> Survey:
        assert self.dataset is not None
        reading = self.dataset.reading
        try:
            survey = Survey.of_cohort(self.cohort)
        except InputError:
            survey = aside(partial(Survey.of_table, reading.table, self.draft), self.dataset.size)
        return replace(survey, findings=reading.findings + survey.findings)

    def key(self, study: str, settings: Any, uses_table: bool = True) -> RunKey:
        return RunKey(study, *(self._asked if uses_table else (None, None)), settings)

    @property
    def shares_results(self) -> bool:
        """Whether other visitors may be given its runs."""
        return not (self.from_file or self.file_order)

    def pin(self, study: str, settings: Any) -> None:
        """Use a run record's settings, which may have more than the controls can show, until a control changes."""
        self.controls[f"pinned {study}"] = [settings]

    def pinned(self, study: str, shown: Any) -> Any:
        """The settings to use, given those that the controls stand at."""
        match self.controls.pop(f"pinned {study}", None):
            case [settings, *before] if before in ([], [shown]):
                self.controls[f"pinned {study}"] = [settings, shown]
                # A record cannot take back what the audit has seen.
                in_hindsight = getattr(shown, "prespecified", None) is False
                return replace(settings, prespecified=False) if in_hindsight else settings
        return shown

    def is_current(self, job: Job) -> bool:
        """Whether a job is on the table, the question and the preparation as they stand."""
        prepared_alike = not hasattr(job.settings, "preparation") or job.settings == replace(
            job.settings, preparation=self.preparation
        )
        return prepared_alike and job.key == self.key(job.key.study, job.settings)

    def table_of(self, job: Job) -> Dataset | None:
        """The table that a job ran on, while it is still read that way."""
        return self.dataset if job.key.table == self._table_key else None

    def keep(self, job: Job) -> None:
        """Make this its study's latest job."""
        # A new dictionary each time, so that another tab never reads one that is changing.
        self.runs = {key: other for key, other in self.runs.items() if key != job.key} | {job.key: job}

    def jobs(self, study: str | None = None) -> list[Job]:
        """The latest first."""
        return [job for job in reversed(self.runs.values()) if study in (None, job.key.study)]

    @property
    def has_results(self) -> bool:
        return any(job.provenance and job.parts for job in self.jobs())

    def latest(self, study: str) -> Job | None:
        """The finished job last shown. One for another outcome answers another question, so it does not count."""
        outcomes = (None, self.draft.outcome)
        return next((job for job in self.jobs(study) if job.finished and job.key.outcome in outcomes), None)

    def note_ranking_seen(self, ranked: Cohort | None = None) -> None:
        """Of the open cohort, or of `ranked`: a download may be of an outcome that another tab has since changed."""
        with suppress(InputError):
            if ranked is None or ranked.question.outcome == self.draft.outcome:
                ranked = self.cohort
        if ranked:
            self.audit.note_ranking(ranked)

    def settings_tried(self, *studies: str) -> int:
        return self.audit.settings_tried(self.draft.outcome, *studies)

    @property
    def size(self) -> int:
        return self._size_with(self.jobs()) + self.rankings.size

    def _size_with(self, jobs: list[Job]) -> int:
        asked = {job.provenance for job in jobs} | {self._answer[1]}
        cohorts = sum(provenance.size for provenance in asked if provenance)
        table = self.dataset.size if self.dataset else 0
        return table + cohorts + sum(job.size for job in jobs) + sum(self._sizes.values())

    def oldest_beyond(self, room: int) -> list[Job]:
        """The oldest jobs that must go for the rest to fit, or none if that is too few. Each study's latest stays."""
        jobs, going = self.jobs(), list[Job]()
        spare = [job for job in jobs if not job.running and job is not self.latest(job.key.study)]
        while self._size_with([job for job in jobs if job not in going]) > room:
            if not spare:
                return []
            going.append(spare.pop())
        return going

    def discard(self, key: RunKey) -> None:
        self.runs = {other: job for other, job in self.runs.items() if other != key}
