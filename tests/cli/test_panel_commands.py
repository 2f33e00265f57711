import json
import re
import shlex
from dataclasses import replace
from html import unescape
from pathlib import Path

import pandas as pd
import pytest

import mcf
from mcf.cli import main
from tests.samples import patients

FIT = ["fit", "t.csv", "--outcome", "status", "--positive", "case", "--folds", "3", "--out", "model.json"]
FIT += ["--selectors", "mcf-rfe,chi2"]
PREDICT = ["predict", "model.json", "new.csv", "--out", "risks.csv"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    patients().to_csv("t.csv", index=False)
    patients(40, seed=1).assign(patient_id=[f"p{n}" for n in range(40)]).to_csv("new.csv", index=False)


def report(folder="out"):
    return unescape(Path(folder, "report.html").read_text(encoding="utf-8").split("<body>")[1])


def test_fit_and_predict_give_the_risks_that_python_gives(capsys):
    assert main([*FIT, "--n-features", "3"]) == main(PREDICT) == 0
    study = mcf.fit_panel(patients(), "status", "case", n_features=3, folds=3, selectors=["mcf-rfe", "chi2"])
    risks, new = pd.read_csv("risks.csv"), patients(40, seed=1)
    assert list(risks) == ["row", "patient_id", "risk", "flagged", "notes"]
    assert risks["risk"].to_numpy() == pytest.approx(study.model.predict(new)["risk"].to_numpy(), abs=1e-9)
    assert mcf.validate_panel(study.model, new).verdict() in capsys.readouterr().out


def test_rows_without_an_outcome_and_the_training_table_still_get_risks(capsys):
    main(FIT)
    patients().assign(status=None).to_csv("new.csv", index=False)
    for table, why in (("new.csv", "no values"), ("t.csv", "was made from")):
        assert main(["predict", "model.json", table, "--out", "risks.csv"]) == 0
        assert pd.read_csv("risks.csv")["risk"].count() == 120
        assert re.search(f"Not validated.*{why}", capsys.readouterr().out)


def test_one_patient_whose_level_looks_like_a_gap_keeps_that_level():
    table = patients().assign(receptor=lambda table: table["marker"].gt(0).map({True: "+", False: "-"}))
    table[["receptor", "guard", "status"]].to_csv("t.csv", index=False)
    Path("new.csv").write_text("guard,receptor\n0.5,-\n")
    assert main([*FIT, "--n-features", "2"]) == main(PREDICT) == 0
    both = mcf.load_model("model.json").predict(pd.DataFrame({"guard": 0.5, "receptor": ["-", "+"]}))["risk"]
    assert pd.read_csv("risks.csv")["risk"][0] == pytest.approx(both[0]) and both[0] < both[1]


def test_the_record_and_the_printed_command_give_the_same_model_and_checks():
    extras = ["--site", "ward", "--subgroup", "smoker", "--shuffles", "2", "--prevalence", "5%", "--log"]
    assert main([*FIT, *extras, "--force", "age", "--prespecified", "--report", "out"]) == 0
    first = Path("model.json").read_text()
    assert main(["replay", "out/run.json", "--out", "again"]) == 0
    for name in (
        "model.json",
        "coefficients.csv",
        "summary.csv",
        "sites.csv",
        "subgroups.csv",
        "shuffles.csv",
        "predictions.csv",
    ):
        assert Path("out", name).read_bytes() == Path("again", name).read_bytes()
    Path("model.json").unlink()
    assert main(shlex.split(unescape(re.search("<pre>mcf (.*?)</pre>", report())[1]))) == 0
    assert Path("model.json").read_text() == first and json.loads(first)["prevalence"] == 0.05
    for words in ("Forced in, in every fold: 'age'", "3 stratified outer folds", "score = ", "left out of training"):
        assert words in report()


def test_a_forced_list_is_optimistic_everywhere_until_declared(capsys):
    assert main([*FIT, "--force", "marker", "--site", "ward", "--report", "out"]) == main(PREDICT) == 0
    assert capsys.readouterr().out.count("has no honest AUC") == 2
    assert "has no honest AUC" in report() and not re.search(r"\d \(0\.\d{3} to", report().split("<h2>Methods")[1])
    assert json.loads(Path("model.json").read_text())["performance"]["auc"] is None


def test_table_1_has_the_panels_features_when_others_are_barred():
    assert main([*FIT, "--bar", "age", "--n-features", "2", "--report", "out"]) == 0
    table = report().split("Table 1.")[1].split("</table>")[0]
    assert set(re.findall("<tr><td>(.*?)</td>", table)) == {"marker", "guard"}


def test_table_1_takes_other_variables_and_refuses_an_unknown_one(capsys):
    assert main([*FIT, "--drop", "age", "--describe", "age", "smoker", "--p-values", "--report", "out"]) == 0
    table = report().split("Table 1.")[1].split("</table>")[0]
    rows = re.findall("<tr><td>(.*?)</td>", table)
    assert rows == ["age", "\u2003Missing, n", "smoker", "\u2003no", "\u2003yes"] and ">p</th>" in table
    assert main([*FIT, "--describe", "agee"]) != 0 and "agee" in capsys.readouterr().err


def test_a_users_text_stays_text_in_the_report_and_the_risks():
    name = "<img src=x>"
    patients().rename(columns={"marker": name}).to_csv("t.csv", index=False)
    patients(5).rename(columns={"marker": name}).assign(id="=1+1").to_csv("new.csv", index=False)
    assert main([*FIT, "--report", "out"]) == main(PREDICT) == 0
    assert name in report() and name not in Path("out/report.html").read_text(encoding="utf-8")
    assert set(pd.read_csv("risks.csv")["id"]) == {"'=1+1"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["predict", "model.json", "short.csv", "--out", "risks.csv"], "'marker'"),
        (["predict", "t.csv", "new.csv", "--out", "risks.csv"], "not a valid model file"),
        (["predict", "absent.json", "new.csv", "--out", "risks.csv"], "absent.json"),
        ([*PREDICT, "--outcome", "died"], "no column 'died'"),
        ([*PREDICT, "--prevalence", "5"], "share between 0 and 1"),
        ([*PREDICT[:-1], "new.csv"], "would be overwritten"),
        ([*FIT, "--site", "hospital"], "no column 'hospital'"),
        ([*FIT, "--site", "marker"], "over the limit"),
    ],
)
def test_bad_input_is_one_line_and_changes_no_file(arguments, message, capsys):
    main([*FIT, "--n-features", "2"])
    patients().drop(columns="marker").to_csv("short.csv", index=False)
    before = {path: path.read_bytes() for path in Path().iterdir()}
    capsys.readouterr()
    assert main(arguments) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert message in line and {path: path.read_bytes() for path in Path().iterdir()} == before


def test_every_identifying_column_reaches_the_output_whatever_its_name():
    labels = {
        "住院号": range(501, 541),
        "Nachname": [f"Name {chr(65 + n % 20) * 3}" for n in range(40)],
        "prélevé le": pd.date_range("2024-01-13", periods=40),
        "risk": [f"r{n}" for n in range(40)],
    }
    patients(40, seed=1).assign(**labels).to_csv("new.csv", index=False)
    assert main([*FIT, "--n-features", "2"]) == main(PREDICT) == 0
    assert list(pd.read_csv("risks.csv"))[1:-3] == ["住院号", "Nachname", "prélevé le", "risk (in the file)"]


def test_predict_says_the_widest_doubts_of_its_own_columns_by_their_labels(capsys):
    names = ["marker", "guard", "noise 0", "noise 1"]
    model = mcf.fit_panel(patients(), "status", "case", predictors=names, folds=3, jobs=1).model
    labelled = tuple(replace(column, label=f"Serum {column.name}") for column in model.columns)
    replace(model, columns=labelled).save("model.json")
    new = patients(40, seed=1).drop(columns="status").astype({"noise 5": object})
    for blanks, name in enumerate(names, 1):
        new.loc[: blanks - 1, name] = None
    new.loc[0, "noise 5"] = "ask the ward"
    new.to_csv("new.csv", index=False)
    assert main(["inspect", "new.csv"]) == 0 and "ask the ward" in capsys.readouterr().out
    assert main(PREDICT) == 0
    assert [line.split(".")[0] for line in capsys.readouterr().out.splitlines() if line.startswith("[")] == [
        "[blank-values] 'Serum noise 1' is blank in 4 of 40 rows",
        "[blank-values] 'Serum noise 0' is blank in 3 of 40 rows",
        "[blank-values] And 2 more, which the notes in risks",
    ]
    assert set(pd.read_csv("risks.csv")["notes"][0].split("; ")) == {f"Serum {name} is blank" for name in names}
