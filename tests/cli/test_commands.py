import io
import json
import re
import shlex
import subprocess
import sys
from html import unescape
from pathlib import Path

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import mcf
from mcf.cli import main
from mcf.project.record import parse, read_record
from mcf.project.reproduce import python_lines
from mcf.report.files import csv_bytes
from mcf.settings.selection import SelectorStudySettings
from tests.samples import patients

QUESTION = ["--outcome", "status", "--positive", "case"]
SELECT = ["select", "t.csv", *QUESTION, "--sizes", "2,4", "--folds", "3", "--out", "out"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    patients().to_csv("t.csv", index=False)


def summary(folder="out"):
    return pd.read_csv(f"{folder}/summary.csv")


def test_select_writes_the_numbers_that_python_gives(capsys):
    assert main([*SELECT, "--seed", "3"]) == 0
    study = mcf.compare_selectors(mcf.read_table("t.csv"), "status", "case", sizes=[2, 4], folds=3, seed=3)
    names = {"summary.csv", "predictions.csv", "features.csv", "run.json", "report.html"}
    assert {path.name for path in Path("out").iterdir()} == names
    assert_frame_equal(summary(), study.summary, check_exact=True, check_dtype=False)
    assert "4/4" in capsys.readouterr().err


def test_results_never_replace_the_table_that_they_came_from(capsys):
    content = Path("t.csv").replace("features.csv").read_bytes()
    assert main(["select", "features.csv", *SELECT[2:-1], "."]) == 2
    assert "features.csv is an input" in capsys.readouterr().err
    assert {path.name: path.read_bytes() for path in Path().iterdir()} == {"features.csv": content}


def test_a_record_its_command_and_its_python_lines_each_give_the_same_numbers():
    table = patients().assign(id=[f"p{n}" for n in range(120)]).rename(columns={"noise 0": "-a, b"})
    table.drop(columns="status").to_csv("t.csv", index=False, sep=";")
    table[["id", "status"]][::-1].to_csv("outcomes.csv", index=False)
    options = [
        "--join",
        "outcomes.csv",
        "--drop=-a, b",
        "--log",
        "--step",
        "20%",
        "--chi2-keep",
        "0.5",
        "--separator",
        ";",
    ]
    assert main([*SELECT, *options]) == 0
    assert main(["replay", "out/run.json", "--out", "again"]) == 0
    command = unescape(re.search(r"<pre>(mcf .*)</pre>", Path("out/report.html").read_text("utf-8"))[1])
    assert main(shlex.split(command)[1:]) == 0
    record, lines = read_record(Path("out/run.json").read_bytes()), {}
    exec(
        python_lines("compare_selectors", parse(SelectorStudySettings, json.dumps(record.settings)), record.input),
        lines,
    )
    for other in (summary("again"), summary("results"), lines["study"].summary):
        assert_frame_equal(other, summary(), check_exact=True, check_dtype=False)


def test_a_record_of_format_1_replays():
    record = Path(__file__).with_name("run-format-1.json")
    assert main(["replay", str(record), "--table", str(record.with_suffix(".csv")), "--out", "old"]) == 0
    assert summary("old")["auc"][0] == pytest.approx(0.867, abs=0.001)
    assert summary("old")[["method", "n_features"]].to_numpy().tolist() == [["mcf-rfe", 3], ["all-features", 15]]


def test_replay_refuses_a_changed_table(capsys):
    assert main(SELECT) == 0
    patients().assign(marker=lambda table: table["marker"].shift()).to_csv("t.csv", index=False)
    assert main(["replay", "out/run.json", "--out", "again"]) == 2
    assert "differs from the table" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["select", "t.csv", "--outcome", "status", "--out", "out"], "'case', 'control'"),
        (["select", "absent.csv", *SELECT[2:]], "absent.csv"),
        ([*SELECT, "--folds", "50"], "at most 40 folds"),
        ([*SELECT, "--sizes", "many"], "--sizes"),
        ([*SELECT, "--step", "-1"], "step"),
        ([*SELECT, "--jobs", "0"], "jobs"),
        ([*SELECT, "--out", "t.csv"], "is a file"),
        (["select", "t.csv"], "required"),
        (["replay", "t.csv", "--out", "out"], "not a valid run record"),
        (["--idle-minutes", "0"], "above 0"),
    ],
)
def test_bad_input_gets_one_line_and_no_output(arguments, cause, capsys):
    assert main(arguments) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert cause in line
    assert not Path("out").exists()


def test_inspect_reports_counts_columns_and_findings(capsys):
    patients().assign(Idx=range(120)).to_csv("t.csv", index=False)
    assert main(["inspect", "t.csv", *QUESTION, "--drop", "age", "--json"]) == 0
    facts = json.loads(capsys.readouterr().out)
    assert (facts["patients"], facts["positives"], facts["negatives"]) == (120, 40, 80)
    assert set(facts["features"]) == set(patients().columns) - {"status", "age"}
    assert [(found["code"], found["column"]) for found in facts["findings"]] == [("row-number", "Idx")]
    assert main(["inspect", "t.csv"]) == 0
    assert "It may be 'status'" in capsys.readouterr().out


def test_a_file_s_text_stays_text_and_no_patient_reaches_the_report():
    tag = "<img src=x onerror=alert(1)>"
    table = patients().rename(columns={"marker": tag, "guard": "=1+1"}).assign(id=[f"SECRET{n}" for n in range(120)])
    table.astype({"age": object}).replace({"age": {table["age"][0]: "ask SECRET's GP"}}).to_csv("t.csv", index=False)
    table[["id"]][3:].assign(extra=1.5).to_csv("more.csv", index=False)
    assert main([*SELECT, "--join", "more.csv"]) == 0
    report = Path("out/report.html").read_text("utf-8")
    assert "&lt;img src=x" in report
    assert tag not in report
    assert "is numbers but for 2 cells, read as gaps" in report
    assert "SECRET" not in report + Path("out/run.json").read_text("utf-8")
    assert "'=1+1" in set(pd.read_csv("out/features.csv")["feature"])


def test_csv_keeps_numbers_and_disarms_formulas():
    table = pd.DataFrame({"@head": ["=A1", "β", None], "n": [-1.5, 2, None], "level": pd.Categorical(["+x", "y", "y"])})
    back = pd.read_csv(io.BytesIO(csv_bytes(table))).astype(object).fillna("gap")
    assert back.to_dict("list") == {"'@head": ["'=A1", "β", "gap"], "n": [-1.5, 2, "gap"], "level": ["'+x", "y", "y"]}


def test_the_linear_studies_load_no_slow_library_that_they_can_do_without(tmp_path):
    table = "example:metabolomics"
    question = f"{table} --outcome diagnosis --positive IBD --chi2-keep 20 --folds 2 --no-print"
    lines = [f"select {question} --out out", f"fit {question} --out m.json", f"predict m.json {table} --out r.csv"]
    code = f"""import sys, mcf.cli
assert not any(mcf.cli.main(line.split()) for line in {lines})
assert not (loaded := {{'scipy.stats', 'sklearn', 'xgboost', 'matplotlib', 'streamlit'}} & set(sys.modules)), loaded"""
    ended = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, cwd=tmp_path)
    assert ended.returncode == 0, ended.stderr


def test_help_imports_nothing_heavy():
    code = "import sys, mcf.cli; print({'numpy', 'pandas', 'streamlit'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
