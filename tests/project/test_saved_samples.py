import pytest

from mcf.project.dataset import Dataset
from mcf.project.file import save_project
from mcf.project.project import Project
from mcf.project.source import Source
from mcf.settings.panel import PanelSettings
from mcf.settings.question import Question
from mcf.studies.panel.study import plan_panel
from tests.cohort.test_samples import with_rows
from tests.project.fixture import add_run
from tests.project.test_file import opened


@pytest.mark.parametrize("with_data", [True, False])
def test_a_normalised_panel_survives_saving(with_data):
    files = {"urine.csv": with_rows("Sample type", ["QC"] * 6, "Sample").to_csv(index=False).encode()}
    project = Project(Dataset.read(Source("urine.csv"), files), Question("ill", normalise="quotient"))
    add_run(project, "fit", PanelSettings(predictors=("m0",), folds=3, repeats=1), plan_panel)
    back, _ = opened(save_project(project, with_data), *([] if with_data else files.values()))
    model = back.latest("fit").result.model
    assert model == project.latest("fit").result.model and model.normalisation.reference
    assert back.cohort.qc.pooled.sum() == 6
