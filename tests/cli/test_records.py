"""Reused folders, damaged records, and replays under another reader."""

import json
import os
from dataclasses import asdict, replace
from html import unescape
from pathlib import Path

import numpy as np
import pytest

import mcf
from mcf.cli import main
from mcf.cohort.cohort import Cohort
from mcf.project import loading
from mcf.project.fingerprint import differences, fingerprint
from mcf.report.studies import LAYOUTS
from mcf.settings.commands import COMMANDS
from mcf.studies.registry import STUDIES
from tests.samples import patients

TABLE = "t.csv --outcome status --positive case --jobs 1"
SELECT = f"select {TABLE} --selectors chi2 --sizes 2 --folds 2 --out out".split()
IMBALANCE = f"imbalance {TABLE} --methods logistic --repeats 2 --out out".split()
FIT = f"fit {TABLE} --selectors chi2 --n-features 2 --folds 2".split()
REPLAY = ["replay", "out/run.json", "--out", "again", "--jobs", "1"]
SELECT_FILES = {"summary.csv", "predictions.csv", "features.csv", "run.json", "report.html"}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    patients().to_csv("t.csv", index=False)


def names():
    return {path.relative_to("out").as_posix() for path in Path("out").rglob("*")}


def edit_record(**changes):
    Path("out/run.json").write_text(json.dumps(json.loads(Path("out/run.json").read_bytes()) | changes))


def test_a_reused_folder_loses_the_last_study_s_files_and_keeps_the_user_s(monkeypatch):
    layout = replace(LAYOUTS["imbalance"], other_files=lambda _: {"figures/roc.svg": b"<svg/>"})
    with monkeypatch.context() as patched:
        patched.setitem(LAYOUTS, "imbalance", layout)
        assert main(IMBALANCE) == 0
    assert {"timing.csv", "figures/roc.svg"} <= names()
    Path("out/notes.txt").write_text("mine")
    Path("out/calibration.csv").write_text("edited by hand")
    assert main(SELECT) == 0
    assert names() == SELECT_FILES | {"notes.txt", "calibration.csv"}


def test_a_folder_whose_record_lists_no_files_is_cleared_too():
    assert main(IMBALANCE) == 0
    edit_record(files=None)
    Path("out/at_threshold.csv").unlink()
    os.utime("out/calibration.csv", (2**32, 2**32))
    assert main(SELECT) == 0
    assert names() == SELECT_FILES | {"calibration.csv"}


def test_a_model_that_was_asked_for_by_name_stays():
    assert main([*FIT, "--out", "out/model.json", "--report", "out"]) == 0
    assert main(SELECT) == 0
    assert names() == SELECT_FILES | {"model.json"}


@pytest.mark.parametrize(
    "flags", ["--out a --report a", "--out a/run.json --report a", "--out t.csv", "--out m --report b"]
)
def test_a_bad_destination_is_refused_before_the_run(flags, capsys):
    Path("b/summary.csv").mkdir(parents=True)
    assert main([*FIT, *flags.split()]) == 2
    said = capsys.readouterr()
    assert (said.out, said.err.count("\n"), "Give another path" in said.err) == ("", 1, True)


def test_a_failed_save_leaves_the_good_model(monkeypatch):
    model = mcf.fit_panel("t.csv", "status", "case", selectors="chi2", n_features=2, folds=2, out="out/m.json").model
    good = Path("out/m.json").read_bytes()

    def full(_):
        raise OSError("No space left")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        model.at_prevalence(0.01).save("out/m.json")
    assert (names(), Path("out/m.json").read_bytes()) == ({"m.json"}, good)


def test_a_damaged_record_gets_one_line(capsys):
    assert main(SELECT) == 0
    good = json.loads(Path("out/run.json").read_bytes())
    damaged = [
        good | {name: bad} for name in ("format_version", "command", "settings", "input") for bad in (None, "x", [])
    ]
    damaged += [good | {"input": good["input"] | {name: None}} for name in ("source", "question", "sha256")]
    damaged += [good | {"settings": bad} for bad in ({"folds": None}, {"sizes": []}, {"seed": -1}, {"theta": [0.9]})]
    damaged += [good | {"format_version": 1, "input": None}, good | {"command": "simulate", "settings": {}}, None, []]
    for content in [*(json.dumps(record).encode() for record in damaged), b"", b"\xff\x00", b"[" * 5000]:
        capsys.readouterr()
        Path("out/run.json").write_bytes(content)
        assert main(REPLAY) == 2
        [line] = capsys.readouterr().err.splitlines()
        assert "not a valid run record" in line


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda table: table.assign(marker=table["marker"] * 2), "Other values in: 'marker'."),
        (lambda table: table.drop(columns="age"), "No longer used: 'age'."),
        (lambda table: table.rename(columns={"age": "years"}), "Newly used: 'years'."),
        (lambda table: table[:-3], "Rows: 117, not 120."),
    ],
)
def test_a_replay_says_what_another_reader_changed(change, said, monkeypatch, capsys):
    assert main(SELECT) == 0
    read = loading.read_source
    monkeypatch.setattr(loading, "read_source", lambda source: replace(read(source), table=change(read(source).table)))
    assert main(REPLAY) == 0
    assert said in capsys.readouterr().out
    edit_record(input=json.loads(Path("out/run.json").read_bytes())["input"] | {"analysed": None})
    assert main(REPLAY) == 0
    assert "too old to tell" in capsys.readouterr().out


def test_a_wide_table_s_fingerprint_is_small_and_still_points_to_a_change():
    X, y = np.random.default_rng(0).normal(size=(20, 20_000)), np.arange(20) % 2 == 0
    was = fingerprint(Cohort.from_arrays(X, y))
    assert len(json.dumps(asdict(was))) < 6_000
    X[3, 12_345] += 1
    assert differences(was, Cohort.from_arrays(X, y)).endswith("at: 'x12321'.")


def test_no_report_names_a_folder_and_the_record_still_finds_its_files(tmp_path):
    home, table = tmp_path / "jsmith", patients().assign(id=[f"p{n}" for n in range(120)])
    (home / "more").mkdir(parents=True)
    table.drop(columns="status").to_csv(home / "a.csv", index=False)
    table[["id", "status"]].to_csv(home / "more/a.csv", index=False)
    files, model = [str(home / "a.csv"), "--join", str(home / "more/a.csv")], str(home / "m.json")
    assert main(["fit", *files, *FIT[2:], "--out", model, "--report", "out"]) == 0
    assert main(["predict", model, *files, "--out", "risks.csv", "--report", "scored"]) == 0
    for folder, command in (("out", "mcf fit a.csv"), ("scored", "mcf predict m.json a.csv")):
        report = unescape(Path(folder, "report.html").read_text("utf-8"))
        assert f'{command} --join "a (2).csv"' in report and "SHA-256 of a (2).csv: " in report
        assert {path.name for path in Path(folder).iterdir() if b"jsmith" in path.read_bytes()} <= {"run.json"}
    assert main(REPLAY) == 0
    assert Path("again/summary.csv").read_bytes() == Path("out/summary.csv").read_bytes()


def test_a_model_is_not_lost_under_a_table_of_its_report(capsys):
    assert main([*FIT, "--out", "out/coefficients.csv", "--report", "out"]) == 2
    assert "is needed for the report" in capsys.readouterr().err and not Path("out").exists()


def test_three_registrations_give_a_new_study_its_command_files_and_replay(monkeypatch):
    monkeypatch.setitem(COMMANDS, "new", COMMANDS["select"])
    monkeypatch.setitem(STUDIES, "new", replace(STUDIES["select"], command="new"))
    monkeypatch.setitem(LAYOUTS, "new", LAYOUTS["select"])
    assert main(["new", *SELECT[1:]]) == main(REPLAY) == 0
    assert names() == SELECT_FILES and b"mcf new t.csv" in Path("again/report.html").read_bytes()
