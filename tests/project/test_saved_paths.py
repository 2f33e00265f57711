import numpy as np

from mcf.project.dataset import Dataset
from mcf.project.file import open_project, read_project, save_project
from mcf.project.project import Project
from mcf.project.source import Source
from mcf.settings.panel import PanelSettings
from mcf.settings.question import Question
from mcf.settings.selection import SelectorStudySettings
from tests.project.fixture import add_run
from tests.samples import patients


def paths(project):
    found = [*project.latest("select").result.ranking.paths.values(), project.latest("fit").result.final.path]
    return [vars(path) for path in found]


def test_the_selection_paths_survive_saving():
    project = Project(Dataset.read(Source("t.csv"), {"t.csv": patients().to_csv(index=False).encode()}))
    project.question = Question("status", "case")
    add_run(project, "select", SelectorStudySettings(selectors=("mcf-rfe", "lasso"), sizes=(2,), folds=2))
    add_run(project, "fit", PanelSettings(n_features=2, folds=2))
    opened, _ = open_project(read_project(save_project(project)), project.dataset)
    assert len(paths(project)) == 3
    np.testing.assert_equal(paths(opened), paths(project))
