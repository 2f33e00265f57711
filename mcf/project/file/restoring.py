"""A project from what its file holds. The table is read again, and no model is fitted."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, cast

import numpy as np

from mcf import __version__
from mcf.cohort.cohort import Cohort
from mcf.errors import InputError
from mcf.execution.runner import Plan
from mcf.project.dataset import Dataset
from mcf.project.file.container import Reserve
from mcf.project.file.contents import SavedCohort, SavedProject, SavedRun, ordered_digest
from mcf.project.fingerprint import READ_OTHERWISE
from mcf.project.project import Project
from mcf.project.provenance import Provenance
from mcf.project.runs import Job, RunKey
from mcf.studies.registry import STUDIES
from mcf.tables.wording import counted


def restore(saved: SavedProject, dataset: Dataset, reserve: Reserve) -> tuple[Project, str]:
    """The project, and what to tell the user if it is not as it was left."""
    project = Project(dataset, saved.question, saved.preparation, saved.controls, scoring=saved.scoring, from_file=True)
    project.file_order = saved.file_order
    current = {run.cohort: run.key for run in saved.runs if run.cohort and run.key.table == saved.table}
    same = {cohort: _asked_again(cohort, key, dataset, saved.file_order) for cohort, key in current.items()}
    keys = {run.key: run.key._replace(table=_table(run, saved, dataset, same)) for run in saved.runs}
    keys = {old: new._replace(settings=_with_keys(new.settings, keys)) for old, new in keys.items()}
    for run in saved.runs:
        provenance = (same.get(run.cohort) or run.cohort.provenance) if run.cohort else None
        if provenance or not run.cohort:
            reserve(project.size + _plan_bytes(run, provenance))
            project.keep(_job(run, keys[run.key], provenance))
    project.audit = saved.audit.renamed({run.digest: keys[run.key].digest for run in saved.runs})
    return project, "" if all(same.values()) else _difference(len(saved.runs) - len(project.runs))


def _asked_again(saved: SavedCohort, key: RunKey, dataset: Dataset, file_order: bool) -> Provenance | None:
    """The cohort as the table gives it today, if that is the saved one."""
    with suppress(InputError):
        provenance = dataset.ask(key.question) if key.question else None
        if provenance and file_order:
            provenance = provenance.in_file_order()
        if provenance and ordered_digest(provenance) == saved.fingerprint:
            return provenance
    return None


def _table(run: SavedRun, saved: SavedProject, dataset: Dataset, same: Mapping[SavedCohort, Provenance | None]) -> Any:
    """A run whose key names no table that can be opened is out of date, and stays with the cohort that made it."""
    if run.cohort is None or run.cohort not in same:
        return run.key.table
    # Another version may split the patients another way, so it must not finish what this one began.
    resumable = len(run.parts) == run.total or saved.version == __version__
    return dataset.key if same[run.cohort] and resumable else f"earlier {run.cohort.fingerprint}"


def _with_keys(settings: Any, keys: Mapping[RunKey, RunKey]) -> Any:
    """A check's settings name the run that it checks."""
    return tuple(keys.get(item, item) for item in settings) if type(settings) is tuple else settings


def _plan_bytes(run: SavedRun, provenance: Provenance | None) -> int:
    """A plan has a flag for each patient in each split."""
    folds, repeats = (getattr(run.key.settings, name, None) or 1 for name in ("folds", "repeats"))
    return provenance.size + len(provenance.cohort.y) * folds * repeats if provenance else 0


def _job(run: SavedRun, key: RunKey, provenance: Provenance | None) -> Job:
    if provenance:
        _require_sound(provenance.cohort)
    if provenance and key.study in STUDIES:
        plan = STUDIES[key.study].plan(provenance.cohort, key.settings)
    else:
        # Its tasks are only counted. The screen that resumes it plans it afresh.
        plan = Plan(None, cast(list, range(run.total)), lambda _: run.result)
    if len(plan.tasks) != run.total or not all(0 <= position < run.total for position in run.parts):
        raise ValueError("a result does not match its settings")
    return Job(key, provenance, plan, run.parts, run.seconds)


def _require_sound(cohort: Cohort) -> None:
    """Compiled code trusts these shapes."""
    numbers = (cohort.groups, cohort.patients)
    alike = {np.shape(each) for each in (cohort.y, cohort.rows, *numbers)} == {cohort.X.shape[:1]}
    if not alike or cohort.X.shape[1:] != (len(cohort.features),) or not np.isin(numbers, range(len(cohort.y))).all():
        raise ValueError("a cohort's parts do not match")


def _difference(lost: int) -> str:
    if lost:
        return f"{READ_OTHERWISE} The project has no data, so {counted(lost, 'result')} must be run again."
    return f"{READ_OTHERWISE} The saved results are shown as they were, and marked out of date."
