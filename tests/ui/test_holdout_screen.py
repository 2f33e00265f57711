import json

from mcf.project.file import open_project, read_project, save_project
from mcf.ui.panel.validation import set_aside_validation
from tests.samples import patients
from tests.ui.screen import Screen


def test_a_site_set_aside_on_the_data_screen_validates_the_panel(gate):
    screen = Screen(gate).open(table := patients(180)).go("data")
    screen.project.note_ranking_seen()
    for label, value in (("Site or date column", "ward"), ("Validate on", ["east"])):
        screen.app.session_state["holdout"] = True
        screen.draw().app.session_state["holdout"] = True
        screen.set(label, value)
    east = (table["ward"] == "east").sum()
    assert len(screen.project.cohort.y) == 180 - east
    screen.go("panel").set("Selector", "chi2").set("Outer folds", 3).press("Make the panel").set("Show", "Validation")
    assert f"In {east} other patients" in screen.text and "Observed over expected" in screen.text
    assert "seen before these rows were set aside" in screen.text
    assert json.loads(screen.download("recalibrated.json"))["recalibrations"][0]["patients"] == east

    reopened, _ = open_project(read_project(save_project(screen.project)), screen.project.dataset)
    job = reopened.latest("fit")
    assert set_aside_validation(reopened, job, job.result.model).verdict() in screen.text


def test_a_split_by_site_has_no_repeats_to_ask_for(gate):
    screen = Screen(gate).open(patients(noise=1))
    for column, asks in ((None, True), ("ward", False)):
        screen.project.revise(split_by=column)
        for page in ("selectors", "imbalance", "panel"):
            assert (screen.go(page).find("Repeats") is not None) is asks
    assert "whole sites" in screen.go("imbalance").press("Compare the methods").text
