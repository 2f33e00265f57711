import json

import numpy as np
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
    patients = ["--patients", str(folder / "patient.csv.gz"), "--end", "unitdischargeoffset"]
    assert main(["events", *logs, *patients, *question, "--after-entry", "1440", "--out", out]) == 0
    assert pd.read_csv(out).shape == (1_606, 3 + 3_432)
    capsys.readouterr()
    assert main(["inspect", out, *question, "--positive", "Expired", "--json"]) == 0
    facts = json.loads(capsys.readouterr().out)
    assert (facts["positives"], facts["negatives"], facts["group"]) == (141, 1_465, "uniquepid")


def build(folder, log, *options, patients="id,y\n1,1\n2,0\n3,1\n", out="table.csv"):
    (folder / "log.csv").write_text(log)
    (folder / "people.csv").write_text(patients)
    files = [str(folder / "log.csv"), "--patients", str(folder / "people.csv"), "--out", str(folder / out)]
    assert main(["events", *files, "--outcome", "y", "--after-entry", "5", *options]) == 0
    return folder / out


def test_codes_are_taken_as_written(tmp_path):
    codes = ["008.5", "401", "401.0", "401.00", "8.5"]
    out = build(tmp_path, "id,day,dx\n" + "".join(f"1,1,{code}\n" for code in codes), "--code", "dx")
    assert list(pd.read_csv(out).columns[2:]) == codes


@pytest.mark.parametrize("options", [[], ["--no-day-first"]])
def test_cut_offs_are_read_in_the_logs_date_order(tmp_path, options):
    log = "id,date,code\n1,01/20/2021,early\n1,05/20/2021,late\n2,01/21/2021,early\n"
    out = build(tmp_path, log, "--cutoff", "cut", *options, patients="id,cut,y\n1,03/09/2021,1\n2,03/09/2021,0\n")
    assert list(pd.read_csv(out)) == ["id", "y", "early"]


@pytest.mark.filterwarnings("ignore::mcf.tables.ReadingWarning")
@pytest.mark.parametrize("name", ["table.csv", "table.parquet"])
def test_limits_stay_with_their_test_and_are_read_back(tmp_path, name):
    log = "id,day,test,value\n1,1,be,>ULOQ\n2,1,be,-2.5\n3,1,be,<LOD\n1,1,plt,250000\n2,1,plt,-7\n3,1,plt,90000\n"
    table = mcf.read_table(build(tmp_path, log, "--summary", "last", "--gaps=-7", out=name))
    np.testing.assert_array_equal(table[["be", "plt"]].T, [[np.inf, -2.5, -np.inf], [250_000, np.nan, 90_000]])


def test_the_values_follow_the_given_decimal_mark(tmp_path):
    log = "id;day;test;value\n1;1;plt;250.000\n2;1;plt;90.000\n3;1;plt;1.500\n"
    out = build(tmp_path, log, "--summary", "last", "--decimal", ",")
    assert pd.read_csv(out).plt.tolist() == [250_000, 90_000, 1_500]
