"""Saving and opening, driven through the screens."""

import io
import json
from pathlib import Path
from zipfile import ZipFile

import pytest

import mcf
from mcf.cli import main
from mcf.project.dataset import example_dataset
from tests.project.fixture import table
from tests.ui.screen import Screen

COMPARE, RECORDS = "Compare the selectors", Path(__file__).parents[1] / "cli"


def drop(screen, name, content):
    """On the Data screen's uploader."""
    screen.go("data")
    if not screen.app.file_uploader:
        (box,) = (each for each in screen.app.expander if each.label == "Open another table")
        screen.app.session_state[box.key] = True
        screen.draw()
        screen.app.session_state[box.key] = True
    screen.app.file_uploader[0].set_value((name, content, "application/octet-stream"))
    return screen.draw()


@pytest.fixture
def screen(gate):
    screen = Screen(gate).open(table())
    screen.project.revise(outcome="status", positive=("case",))
    return screen.go("selectors").set("Folds", 2).press(COMPARE)


def test_another_visitor_sees_each_screen_as_it_was_left_and_resumes_stopped_work(screen, gate):
    screen.go("panel").set("Outer folds", 3).set("Panel size", 2).press("Make the panel")
    gate.shut = True
    screen.go("imbalance").set("Repeats", 2).press("Compare the methods").let_one_task_end().press("Stop")
    pages = ("features", "selectors", "imbalance", "panel")
    left = [screen.go(page).text for page in pages]
    gate.shut, before = False, gate.computed
    later = drop(Screen(gate), "renamed.csv", screen.download("project"))
    assert "Opened renamed.csv" in later.text
    assert [later.go(page).text for page in pages] == left
    assert gate.computed == before
    assert later.go("imbalance").press("Resume").project.latest("imbalance")
    assert gate.computed == before + 1


def test_without_the_data_it_asks_for_the_very_file(screen, gate):
    screen.app.sidebar.checkbox[0].uncheck()
    later = drop(Screen(gate), "saved.mcf", screen.draw().download("project"))
    assert "add 'cohort.csv'" in later.text
    original = screen.project.dataset.files["cohort.csv"]
    assert "differs from what was analysed" in drop(later, "cohort.csv", original.replace(b"east", b"west")).text
    assert list(drop(later, "renamed.csv", original).project.runs) == list(screen.project.runs)


def test_a_refused_file_leaves_the_open_work(screen, monkeypatch):
    project, content = screen.project, screen.download("project")
    assert "cut short" in drop(screen, "saved.mcf", content[:-100]).text
    settings = screen.workspace.server.settings
    monkeypatch.setattr(screen.workspace.server, "budget", project.size + 1000)
    assert "enough memory" in drop(screen, "saved.mcf", content).text
    assert screen.project is project and project.latest("select")
    monkeypatch.setattr(screen.workspace.server, "settings", type(settings)(examples_only=True))
    assert not Screen(screen.gate).go("data").app.file_uploader


def test_an_earlier_save_does_not_take_back_a_ranking_that_was_seen(gate):
    screen = Screen(gate).open(table())
    screen.project.revise(outcome="status", positive=("case",))
    innocent = screen.go("data").download("project")
    screen.go("selectors").set("Folds", 2).press(COMPARE).set("Seed", 1).press(COMPARE).go("features")
    drop(screen, "earlier.mcf", innocent).project.revise(drop=("noise 0",))
    assert not screen.project.runs and screen.project.settings_tried("select") == 2
    assert "changed after you saw a ranking" in screen.go("panel").text


def test_results_from_a_file_are_not_given_to_other_visitors(gate):
    first = Screen(gate)
    first.workspace.load(example_dataset("breast-cancer"))
    gate.shut = True
    first.go("selectors").set("Folds", 2).press(COMPARE).let_one_task_end().press("Stop")
    opener, other = drop(Screen(gate), "example.mcf", first.download("project")), Screen(gate)
    other.workspace.load(example_dataset("breast-cancer"))
    (resumed,) = opener.go("selectors").press("Resume").workspace.running
    (fresh,) = other.go("selectors").set("Folds", 2).press(COMPARE).workspace.running
    assert fresh.key == resumed.key and resumed.parts and not fresh.parts


def test_a_version_1_record_runs_on_its_own_folds(gate, tmp_path):
    record, cells = RECORDS / "run-format-1.json", RECORDS / "run-format-1.csv"
    main(["replay", str(record), "--table", str(cells), "--out", str(tmp_path), "--jobs", "1"])
    screen = drop(drop(Screen(gate), "run.json", record.read_bytes()), "table.csv", cells.read_bytes())
    (job,) = screen.project.jobs()
    assert job.provenance.file_order
    assert job.result.summary["auc"].tolist() == pytest.approx(mcf.read_table(tmp_path / "summary.csv")["auc"].tolist())


@pytest.mark.parametrize(
    ("page", "command"),
    [
        ("panel", ["fit", "--sizes", "2,4", "--folds", "3", "--bar", "guard", "--settings-tried", "4"]),
        ("imbalance", ["imbalance", "--repeats", "3", "--methods", "xgboost"]),
    ],
)
def test_a_record_runs_with_settings_that_no_control_has(gate, tmp_path, page, command):
    table().to_csv(cells := tmp_path / "cohort.csv", index=False)
    out = ["--out", str(tmp_path / "model.json"), "--report"] if page == "panel" else ["--out"]
    main([*command, str(cells), "--outcome", "status", "--positive", "case", "--jobs", "1", *out, str(tmp_path)])
    record = (tmp_path / "run.json").read_bytes()
    screen = drop(drop(Screen(gate), "run.json", record), "cohort.csv", cells.read_bytes()).go(page)
    files = ZipFile(io.BytesIO(screen.download(f"{command[0]}-results.zip")))
    assert files.read("summary.csv") == (tmp_path / "summary.csv").read_bytes()
    assert json.loads(files.read("run.json"))["settings"].get("settings_tried", 4) == 4
    assert not screen.set("Seed", 1).project.controls.get(f"pinned {command[0]}")
    if page == "panel":
        assert "changed after you saw a ranking" in screen.text
