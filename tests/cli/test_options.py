"""The command and Python take the same options, which come from the settings' fields."""

import argparse
import inspect
import shlex
from pathlib import Path

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import mcf
from mcf.cli import main
from mcf.cli.parser import add_arguments, parse
from mcf.execution.local import Local
from mcf.fields import options_of, with_nested
from mcf.models.treatments import TREATMENTS
from mcf.project.options import changed_options, from_options
from mcf.project.reproduce import command_line
from mcf.selectors import SELECTORS
from mcf.settings.commands import COMMANDS
from mcf.settings.imbalance import TREATMENT_KEYS
from mcf.settings.selection import SELECTOR_KEYS
from mcf.studies.registry import STUDIES
from tests.samples import patients

QUICK = {
    "select": {"selectors": ["chi2"], "sizes": [2], "folds": 2},
    "imbalance": {"methods": ["logistic"], "repeats": 2},
    "simulate": {"methods": ["logistic"], "repeats": 2, "theta": 0.8, "noise": 0, "minority": 20, "majority": 40},
    "fit": {"selectors": ["chi2"], "n_features": 2, "folds": 2},
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    patients().to_csv("t.csv", index=False)


@pytest.mark.parametrize("command", STUDIES)
def test_python_takes_every_option_that_the_parser_has(command):
    parser, function = argparse.ArgumentParser(add_help=False), getattr(mcf, STUDIES[command].function)
    add_arguments(parser, COMMANDS[command])
    shown = inspect.signature(function).parameters
    options = {action.dest: shown[action.dest].default for action in parser._actions} | QUICK[command]
    if "table" in options:
        options |= {"table": "t.csv", "outcome": "status", "positive": "case"}
    assert function(**options | {"jobs": 1, "out": "out"}).summary.size > 0
    assert Path("out").exists()


def other_value(option):
    if option.kind is bool:
        return not option.default
    if option.kind is str:
        value = [*option.choices][-1] if option.choices else f"-{option.name}, 5%"
    else:
        value = 7 if option.kind is int else 0.625
    return (value,) if option.many else value


NAMED = {"predictors": ("-a, 5%", "b"), "reference": ("b=1, 2",), "curve": ("-a, 5%",), "log_of": ("b",)}


@pytest.mark.parametrize(("command", "named"), [*((command, False) for command in STUDIES), ("fit", True)])
def test_every_setting_survives_the_reproduce_line(command, named):
    kind = STUDIES[command]
    options = {option.name: other_value(option) for part in with_nested([kind.settings]) for option in options_of(part)}
    options |= {"show_method": "shrinkage+smote"} if "show_method" in options else {}
    unsuited = ("force", "bar", "n_features") if named else NAMED
    options = {name: value for name, value in options.items() if name not in unsuited} | (NAMED if named else {})
    settings = from_options(kind.settings, options)
    assert changed_options(settings) == options
    table = ["t.csv", "--outcome", "status"] if kind.has_table else []
    assert (
        from_options(kind.settings, parse([*shlex.split(command_line(command, settings, None))[1:], *table]))
        == settings
    )


def test_python_reads_joins_and_writes_as_the_command_does():
    table = patients().assign(id=[f"p{n}" for n in range(120)])
    table.drop(columns="status").to_csv("t.csv", index=False, sep=";")
    table[["id", "status"]][::-1].to_csv("y.csv", index=False)
    flags = "--join y.csv --separator ; --log --selectors chi2 --sizes 2 --folds 2 --out command"
    assert main(["select", "t.csv", "--outcome", "status", "--positive", "case", *flags.split()]) == 0
    with pytest.warns(UserWarning, match="120"):
        mcf.compare_selectors(
            Path("t.csv"), "status", "case", join="y.csv", separator=";", log=True, out="python", **QUICK["select"]
        )
    for name in ("summary.csv", "predictions.csv", "run.json"):
        assert Path("python", name).read_bytes() == Path("command", name).read_bytes()


def test_a_study_of_a_data_frame_replays_from_a_file(capsys):
    table, preparation = mcf.read_table("t.csv"), mcf.Preparation(pareto=True)
    study = mcf.compare_selectors(
        table, "status", "case", preparation=preparation, log=True, out="out", **QUICK["select"]
    )
    assert study.settings.preparation == mcf.Preparation(log=True, pareto=True)
    assert main(["replay", "out/run.json", "--out", "again"]) == 2
    assert "DataFrame" in capsys.readouterr().err
    assert main(["replay", "out/run.json", "--table", "t.csv", "--out", "again"]) == 0
    assert_frame_equal(pd.read_csv("again/summary.csv"), study.summary, check_dtype=False)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"fold": 3}, "Did you mean 'folds'"),
        ({"selectors": "mcfrfe"}, "Did you mean 'mcf-rfe'"),
        ({"sizes": "5,10"}, "whole number"),
        ({"log": "no"}, "True or False"),
        ({"sheet": "Data"}, "for reading files"),
        ({"preparation": "log"}, "Give a Preparation"),
    ],
)
def test_python_refuses_a_bad_option_by_name(options, message):
    with pytest.raises(mcf.InputError, match=message):
        mcf.compare_selectors(patients(), "status", "case", **options)


def test_a_misspelling_gets_a_suggestion():
    with pytest.raises(mcf.InputError, match="Did you mean 'separator'"):
        mcf.read_table("t.csv", seperator=";")
    with pytest.raises(mcf.InputError, match="Did you mean '--outcome'"):
        parse(["select", "t.csv", "--outcom=status", "--out", "out"])
    with pytest.raises(mcf.InputError, match="Did you mean 'select'"):
        parse(["selct"])


def test_python_sends_the_work_to_the_scheduler_that_it_is_given(monkeypatch):
    asked = []
    monkeypatch.setattr("mcf.execution.cluster.Cluster", lambda address: asked.append(address) or Local(1))
    mcf.simulate(scheduler="a mock", **QUICK["simulate"])
    assert asked == ["a mock"]


def test_the_choices_are_those_that_exist():
    assert (tuple(SELECTORS), tuple(TREATMENTS)) == (SELECTOR_KEYS, TREATMENT_KEYS)


@pytest.mark.parametrize("flag", ["categories", "numbers", "drop", "keep", "force", "text-columns"])
def test_a_flag_for_columns_takes_several_and_may_be_repeated(flag):
    given = parse(["fit", "t.csv", f"--{flag}", "a", "b, c", "--outcome", "y", "--out", "m.json", f"--{flag}", "d"])
    assert given[flag.replace("-", "_")] == ["a", "b, c", "d"]
