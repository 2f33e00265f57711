"""What a project file holds, and which part of a project goes into it."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mcf import __version__
from mcf.cohort.preparation import Preparation
from mcf.cohort.question import Question
from mcf.errors import InputError
from mcf.project.audit import Audit
from mcf.project.dataset import Dataset
from mcf.project.project import Project
from mcf.project.provenance import Provenance
from mcf.project.runs import Job, RunKey
from mcf.project.scoring import Scoring
from mcf.project.source import Source
from mcf.saving import digest
from mcf.studies.registry import STUDIES


@dataclass(frozen=True, eq=False)
class SavedCohort:
    """`fingerprint` tells whether the table still gives this cohort. A file without the data has no `provenance`."""

    fingerprint: str
    provenance: Provenance | None = None


@dataclass(frozen=True, eq=False)
class SavedRun:
    """A study of the table is collected from its `parts` again, which fits nothing. Any other run has its `result`.

    `digest` is the audit's name for it.
    """

    key: RunKey
    digest: str
    cohort: SavedCohort | None
    total: int
    parts: dict[int, Any]
    seconds: float
    result: Any = None


@dataclass(frozen=True, eq=False)
class SavedProject:
    """`table` is the data set's key. `runs` has the one last shown last."""

    version: str
    source: Source
    sha256: dict[str, str]
    table: str
    question: Question | None
    preparation: Preparation
    controls: dict[str, Any]
    audit: Audit
    runs: tuple[SavedRun, ...]
    files: dict[str, bytes] = field(default_factory=dict)
    scoring: Scoring = field(default_factory=Scoring)
    file_order: bool = False


def contents(project: Project, with_data: bool) -> SavedProject:
    """Without the data, a run is of use only if the table's recipe gives its cohort again."""
    if (dataset := project.dataset) is None:
        raise InputError("Open a table first.")
    jobs = [job for job in reversed(project.jobs()) if job.parts and _belongs(job, dataset, with_data)]
    cohorts: dict[Provenance | None, SavedCohort]
    cohorts = {asked: _saved_cohort(asked, with_data) for asked in {job.provenance for job in jobs} if asked}
    return SavedProject(
        version=__version__,
        source=dataset.source,
        sha256=dataset.sha256,
        table=dataset.key,
        question=project.question,
        preparation=project.preparation,
        controls=dict(project.controls),
        audit=project.audit,
        runs=tuple(_saved_run(job, cohorts.get(job.provenance)) for job in jobs),
        files=dict(dataset.files) if with_data else {},
        scoring=project.scoring if with_data else Scoring(),
        file_order=project.file_order,
    )


def _belongs(job: Job, dataset: Dataset, with_data: bool) -> bool:
    # A lesson is no part of the user's work.
    return (with_data or job.key.table == dataset.key) if job.provenance else job.key.study in STUDIES


def _saved_cohort(provenance: Provenance, with_data: bool) -> SavedCohort:
    return SavedCohort(ordered_digest(provenance), provenance if with_data else None)


def _saved_run(job: Job, cohort: SavedCohort | None) -> SavedRun:
    # A running job goes on meanwhile.
    parts = job.parts
    result = None if cohort and job.key.study in STUDIES else job.plan.collect(dict(sorted(parts.items())))
    return SavedRun(job.key, job.key.digest, cohort, job.total, parts, job.seconds, result)


def ordered_digest(provenance: Provenance) -> str:
    """Of the values and of their order, since results name patients by position."""
    cohort = provenance.cohort
    order = np.concatenate([cohort.rows, cohort.patients]).astype("<i8")
    return digest(provenance.input.analysed_sha256.encode() + order.tobytes())
