import pandas as pd

from mcf.cohort.simulated import relapses
from tests.cohort.test_event_time import LATER, has_true_times
from tests.cohort.test_event_time import TABLE as REGISTRY
from tests.ui.screen import Screen
from tests.ui.test_project_file import drop

TABLE = relapses(200).table.iloc[:, :6]


def test_a_follow_up_time_is_one_click_away_and_goes_with_its_outcome(gate):
    screen = Screen(gate).open(TABLE).go("data")
    assert screen.find("Predict the risk by") is None
    screen.press("Use it as the time")
    assert "by 36 months" in screen.text
    assert "The median follow-up was" in screen.text
    assert "past the follow-up" in screen.set("Predict the risk by", 900.0).text
    assert "by 24 months" in screen.set("Predict the risk by", 24.0).text
    later = drop(Screen(gate), "saved.mcf", screen.download("project"))
    assert "by 24 months" in later.go("data").text
    assert "needs a two-class outcome" in screen.go("imbalance").text
    screen.go("data").set("Outcome", "stage")
    assert (screen.project.draft.time, screen.find("Predict the risk by")) == (None, None)


def test_a_date_asks_for_its_start(gate):
    start = pd.Series(pd.date_range("2010-01-01", periods=200))
    table = TABLE.assign(surgery=start, seen=start + pd.to_timedelta((TABLE["months"] * 30).round(), "D"))
    screen = Screen(gate).open(table.drop(columns="months"))
    screen.project.revise(time="seen")
    assert "holds dates" in screen.go("data").text
    assert "by 1,095 days" in screen.set("Follow-up starts on", "surgery").text


def test_the_panel_screen_shows_a_cox_model_and_asks_no_prevalence(gate):
    screen = Screen(gate).open(TABLE).go("data").press("Use it as the time").go("panel").set("Outer folds", 3)
    if screen.find("Make the panel"):
        screen.press("Make the panel")
    assert "a C-index of" in screen.text and "proportional hazards" in screen.text
    assert screen.find("Share with the outcome") is None
    assert "Calibration at 36 months" in screen.set("Show", "Performance").text
    assert "Risk by 36 months" in screen.set("Part", "Risk groups").text


def test_a_doubtful_event_date_is_asked_for_and_saved(gate):
    screen = Screen(gate).open(REGISTRY.assign(reoperation=LATER))
    screen.project.revise(outcome="Relapse?", positive=("yes",), time="Last seen", time_from="op")
    assert "Say which column" in screen.go("data").text
    assert "The time runs to 'Date of relapse'" in screen.set("Date of the event", "Date of relapse").text
    assert has_true_times(drop(Screen(gate), "saved.mcf", screen.download("project")).project.cohort)


def test_a_horizon_from_a_stale_tab_goes_with_the_time(gate):
    stale = Screen(gate).open(TABLE).go("data").press("Use it as the time")
    Screen(gate, stale.cookie).go("data").set("Outcome", "stage")
    assert "A horizon needs" not in stale.set("Predict the risk by", 24.0).text
    assert (stale.project.draft.outcome, stale.project.draft.horizon) == ("stage", None)


def test_no_edit_leaves_a_setting_that_no_control_shows(gate):
    project = Screen(gate).open(TABLE).project
    before = project.draft
    edits = [{"time_from": "age"}, {"event_time": "age"}, {"drop": ("gone",)}, {"validate_on": ("1",)}]
    for name in (before.outcome, "gone"):
        edits += [{role: name} for role in ("time", "group", "split_by", "normalise_by")]
        edits.append({"validate_by": name, "validate_on": ("yes",)})
    for edit in edits:
        project.revise(**edit)
        assert project.draft == before
