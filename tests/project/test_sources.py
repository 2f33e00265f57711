import io
import json
import shlex
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import mcf
from mcf.cli import main
from mcf.cohort.question import Question
from mcf.errors import InputError
from mcf.project.dataset import Dataset
from mcf.project.record import new_record, parse
from mcf.project.reproduce import command_line, python_lines
from mcf.project.source import Events, Join, Log, Source
from mcf.studies.registry import STUDIES
from mcf.tables import EventSettings, ReadOptions

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
JOINS = (Join("height.csv", "id", "key"), Join("weight.csv"))


def files():
    random, ids = np.random.default_rng(0), [f"P{number:02}" for number in range(60)]

    def log(codes):
        rows = {"day": random.integers(0, 40, 500), "code": random.choice(codes, 500)}
        return pd.DataFrame({"id": random.choice(ids, 500), **rows, "value": random.normal(9, 2, 500).round(2)})

    tables = {
        "labs.csv": log(["038.9", "38.9", "crp", "hb"]),
        "drugs.csv": log(list("abcdefgh")).rename(columns={"id": "subject"}),
        "people.csv": pd.DataFrame({"id": ids, "died": [0, 1] * 30, "age": random.integers(20, 80, 60)}),
        "height.csv": pd.DataFrame({"key": ids[::-1], "height": random.normal(170, 9, 60).round(1)}),
        "weight.csv": pd.DataFrame({"id": ids[2:], "weight": random.normal(70, 9, 58).round(1)}),
    }
    return {name: table.to_csv(index=False).encode() for name, table in tables.items()}


def built(summary="presence", gap=2):
    logs = (Log("labs.csv", "id", "day", "code", "value"), Log("drugs.csv", "subject", "day", "code", None, ""))
    settings = EventSettings("id", "died", after_entry=30, gap=gap, summary=summary, carry=("age",))
    return Source(
        "patient-table.parquet", ReadOptions(gaps=("no sample",)), JOINS, Events(logs, settings, "people.csv")
    )


SOURCES = [Source("people.csv", joins=JOINS), built(), built("count"), built("last")]


@pytest.mark.parametrize("source", SOURCES)
def test_a_recipe_survives_options_and_json_with_its_key(source):
    assert Source.from_options(source.to_options()) == source
    stored = parse(Source, json.dumps(asdict(source)))
    assert Dataset.read(stored, files()).key == Dataset.read(source, files()).key


def test_another_build_or_log_is_another_table_and_a_join_is_not():
    first, changed = Dataset.read(built(), files()), files() | {"labs.csv": files()["labs.csv"] + b"P01,1,hb,3\n"}
    assert len({first.origin, Dataset.read(built(gap=3), files()).origin, Dataset.read(built(), changed).origin}) == 3
    plain, joined = Dataset.read(Source("people.csv"), files()), Dataset.read(SOURCES[0], files())
    assert (plain.origin == joined.origin, plain.key == joined.key, list(plain.files)) == (True, False, ["people.csv"])
    assert joined.reading.table.shape == (58, 5)


@pytest.mark.parametrize("source", SOURCES)
def test_the_record_the_commands_and_the_python_lines_give_one_result(source, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, content in files().items():
        Path(name).write_bytes(content)
    dataset = Dataset.read(source, files())
    used = dataset.ask(Question("died")).input
    options = {"selectors": ("aw-lr",), "classifiers": ("logistic",), "sizes": (2, 4), "folds": 3}
    expected = mcf.compare_selectors(dataset.reading.table, "died", **options).predictions
    settings = STUDIES["select"].settings(**options)
    Path("run.json").write_bytes(new_record("select", settings, used).to_json())
    for line in [*command_line("select", settings, used).splitlines(), "mcf replay run.json --out again"]:
        assert not main(shlex.split(line)[1:] + ([] if line.startswith("mcf events") else ["--jobs", "1"]))
    exec(python_lines("compare_selectors", settings, used), names := {})
    assert_frame_equal(names["study"].predictions, expected)
    for folder in ("again", "results"):
        assert_frame_equal(
            pd.read_csv(f"{folder}/predictions.csv"), pd.read_csv(io.StringIO(expected.to_csv(index=False)))
        )


def test_options_that_fit_no_file_are_refused():
    with pytest.raises(InputError, match="--on once for all joined files"):
        Source.from_options({"table": "a", "join": ["b", "c", "d"], "on": ["x", "y"]})
    with pytest.raises(InputError, match="Did you mean 'look_back'"):
        mcf.read_events("labs.csv", "died", lookback=3)
    with pytest.raises(InputError, match=r"also needs 'weight\.csv'"):
        Dataset.read(SOURCES[0], {name: files()[name] for name in ("people.csv", "height.csv")})


def test_a_recipe_without_folders_keeps_its_rules():
    given = {"outcome": "died", "after_entry": 3, "time": "day"}
    typed = {"logs": ["C:\\Users\\jsmith\\labs.csv", "example:log"], "patients": "/home/jsmith/people.csv"}
    bare = {"logs": ["labs.csv", "example:log"], "patients": "people.csv"}
    assert Source.from_options(typed | given).without_folders() == Source.from_options(bare | given)
