import json

import pandas as pd
import pytest

import mcf
from mcf.cli import main


@pytest.mark.parametrize("name", ["table.csv", "table.parquet"])
def test_nothing_after_the_cut_off_reaches_the_table(tmp_path, name):
    (tmp_path / "log.csv").write_text("patient,day,code\na,1,cough\na,9,biopsy\nb,2,rash\nb,3,rash\nb,40,cough\n")
    (tmp_path / "people.csv").write_text("patient,ill,diagnosed\na,1,8\nb,0,\n")
    files = [str(tmp_path / "log.csv"), "--patients", str(tmp_path / "people.csv"), "--out", str(tmp_path / name)]
    rules = ["--outcome", "ill", "--cutoff", "diagnosed", "--after-entry", "10", "--summary", "count"]
    assert main(["events", *files, *rules]) == 0
    expected = {"patient": ["a", "b"], "ill": [1, 0], "cough": [1, 0], "rash": [0, 2]}
    assert mcf.read_table(tmp_path / name).to_dict("list") == expected


def test_the_table_never_replaces_a_log(tmp_path):
    (log := tmp_path / "log.csv").write_text(content := "patient,day,code,ill\na,1,cough,1\nb,2,rash,0\n")
    assert main(["events", str(log), "--outcome", "ill", "--after-entry", "10", "--out", str(log)]) == 2
    assert log.read_text() == content


def test_the_eicu_logs_give_the_published_table_grouped_by_person(public_data, tmp_path, capsys):
    folder, out = public_data / "events" / "eicu", str(tmp_path / "eicu.csv")
    logs = [str(folder / f"{name}.csv.gz") for name in ("diagnosis", "treatment", "medication", "pastHistory")]
    question = ["--outcome", "hospitaldischargestatus"]
    patients = ["--patients", str(folder / "patient.csv.gz"), "--end", "unitdischargeoffset", "--carry", "uniquepid"]
    assert main(["events", *logs, *patients, *question, "--after-entry", "1440", "--out", out]) == 0
    assert pd.read_csv(out).shape == (1_606, 3 + 3_432)
    capsys.readouterr()
    assert main(["inspect", out, *question, "--positive", "Expired", "--json"]) == 0
    facts = json.loads(capsys.readouterr().out)
    assert (facts["positives"], facts["negatives"], facts["group"]) == (141, 1_465, "uniquepid")
