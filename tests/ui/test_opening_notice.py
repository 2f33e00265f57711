from tests.project.fixture import table
from tests.ui.screen import Screen
from tests.ui.test_project_file import drop


def test_a_project_saved_before_any_study_promises_no_results(gate):
    saved = Screen(gate).open(table()).go("data").download("project")
    assert "Opened early.mcf. It holds no results yet." in drop(Screen(gate), "early.mcf", saved).text
