"""A small project of simulated patients. `python -m tests.project.fixture` writes it in today's format.

Run that when the format version rises. Once released, a version's files must stay as they are.
"""

import json
from pathlib import Path

from mcf.project.dataset import Dataset
from mcf.project.file import save_project
from mcf.project.file.container import FORMAT_VERSION
from mcf.project.options import from_options
from mcf.project.project import Project
from mcf.project.runs import Job
from mcf.project.source import Source
from mcf.studies.registry import STUDIES
from tests.samples import patients

FOLDER = Path(__file__).parent
STUDY_OPTIONS = {
    "select": {"folds": 2, "sizes": (1, 3), "classifiers": ("logistic",)},
    "imbalance": {"repeats": 2, "xgboost_trees": 3, "sgbt_trees": 10, "rf_trees": 10},
    "fit": {"folds": 3, "n_features": 2},
}


def table():
    made = patients(48, noise=2)
    # With digits that no rate or share will have by chance.
    return made.assign(
        marker=(made["marker"] + 0.000137).round(6), patient=[f"PT{7000 + row}" for row in range(len(made))]
    )


def add_run(project, study, settings, planner=None, tasks=None):
    plan = (planner or STUDIES[study].plan)(project.cohort, settings)
    parts = {position: task(plan.shared) for position, task in enumerate(plan.tasks[:tasks])}
    project.keep(job := Job(project.key(study, settings), project.provenance, plan, parts, 1.0))
    project.audit.note_tried(job.key)
    return job


def make_project():
    project = Project()
    project.read_as(Dataset.read(Source("cohort.csv"), {"cohort.csv": table().to_csv(index=False).encode()}))
    project.revise(outcome="status", positive=("case",))
    for study, options in STUDY_OPTIONS.items():
        add_run(project, study, from_options(STUDIES[study].settings, options))
    project.note_ranking_seen()
    project.controls |= {"select": STUDY_OPTIONS["select"], "panel size": 2, "panel folds": 3}
    return project


def aucs(project):
    return {study: project.latest(study).result.summary["auc"].tolist() for study in STUDY_OPTIONS}


if __name__ == "__main__":
    made = make_project()
    (FOLDER / f"format-{FORMAT_VERSION}.mcf").write_bytes(save_project(made))
    (FOLDER / f"format-{FORMAT_VERSION}.json").write_text(json.dumps(aucs(made)) + "\n")
