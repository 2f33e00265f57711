import shlex

import pandas as pd
import pytest

from mcf.cli import main
from mcf.cli.parser import parse
from mcf.project.options import from_options
from mcf.project.reproduce import command_line, python_lines
from mcf.settings.imbalance import ImbalanceSettings, SimulationSettings
from mcf.settings.models import ModelSettings, VipScreen

CANCER = "imbalance example:breast-cancer --outcome diagnosis --positive malignant"
COMMANDS = [
    f"{CANCER} --methods svm,rus --repeats 2 --rf-trees 10 --screen vip-fdr --treatment class-weights",
    "simulate --methods svm,logistic --repeats 2 --noise 0,10 --theta 0.9",
]


@pytest.mark.parametrize("command", COMMANDS)
def test_a_study_writes_its_files_and_replays_to_the_same_bytes(command, tmp_path):
    first, again = tmp_path / "first", tmp_path / "again"
    assert main([*command.split(), "--out", str(first), "--jobs", "2"]) == 0
    assert {"method", "auc", "auc_low", "auc_high"} <= set(pd.read_csv(first / "summary.csv"))
    assert "Spread of AUC" in (first / "report.html").read_text(encoding="utf-8")
    assert main(["replay", str(first / "run.json"), "--out", str(again), "--jobs", "1"]) == 0
    for name in ("summary.csv", "predictions.csv"):
        assert (first / name).read_bytes() == (again / name).read_bytes()


@pytest.mark.parametrize("flag", ["--methods lda", "--screen vip-fdr --fdr 2", "--xgboost-depth 0"])
def test_a_bad_flag_is_one_line_and_writes_nothing(flag, tmp_path, capsys):
    assert main([*f"{CANCER} {flag}".split(), "--out", str(tmp_path / "out")]) == 2
    assert len(capsys.readouterr().err.splitlines()) == 1
    assert not (tmp_path / "out").exists()


def test_the_lines_shown_to_reproduce_a_result_carry_its_settings():
    settings = ImbalanceSettings(folds=3, screen="vip-fdr", vip_screen=VipScreen(1.5), models=ModelSettings(rf_leaf=9))
    flags = shlex.split(command_line("imbalance", settings, None))[2:]
    assert from_options(ImbalanceSettings, parse([*CANCER.split(), *flags])) == settings
    small, found = SimulationSettings(("logistic",), 2, (0.7,), (3,), (10,), (30,), 0.5), {}
    exec(python_lines("simulate", small, None), found)
    assert found["study"].settings == small
