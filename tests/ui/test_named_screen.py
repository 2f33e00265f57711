"""Named predictors on the Panel screen, and what the audit makes of them."""

from tests.studies.test_named import clinic
from tests.ui.screen import Screen
from tests.ui.test_project_file import drop


def name_predictors(screen, *names):
    screen.set("Task", "named").set("Predictors", list(names))
    return screen.press("Fit the model") if screen.find("Fit the model") else screen


def intervals(screen):
    return screen.project.latest("fit").result.coefficients["ratio_low"].notna().all()


def test_a_named_model_is_no_ranking(gate):
    screen = Screen(gate)
    name_predictors(screen.open(clinic()).go("panel"), "age", "stage")
    screen.download("fit-results.zip")
    assert "model of 2 predictors" in screen.text
    assert screen.find("Selector") is None
    assert intervals(name_predictors(screen, "age", "sex"))
    assert not screen.project.audit.saw_ranking(screen.project.cohort)
    later = drop(Screen(gate), "saved.mcf", screen.download("project")).go("panel")
    assert later.project.latest("fit").result.model == screen.project.latest("fit").result.model


def test_only_predictors_picked_after_a_ranking_lose_their_intervals(gate):
    screen = Screen(gate)
    name_predictors(screen.open(clinic()).go("panel"), "age").set("Task", "find")
    screen.project.note_ranking_seen()
    assert intervals(name_predictors(screen, "age"))
    assert not intervals(name_predictors(screen, "age", "marker"))
    assert "withheld" in screen.text
