from html import unescape
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import mcf
from mcf.cli import main
from mcf.cohort.building import build_cohort
from mcf.cohort.question import Question
from tests.samples import patients

QUICK = {"n_features": 2, "selectors": ["chi2"], "folds": 3}
EAST = {"validate_by": "ward", "validate_on": "East"}


def test_nothing_in_the_rows_set_aside_reaches_the_cohort():
    table = patients(180)
    east = table["ward"] == "east"
    spoilt = table.assign(marker=table["marker"].mask(east, 1e6), smoker=table["smoker"].mask(east, "pipe"))
    spoilt.loc[east, "status"] = table.loc[east, "status"].to_numpy()[::-1]
    alone = build_cohort(table[~east].drop(columns="ward"), Question("status", "case"))
    cohort = build_cohort(spoilt, Question("status", "case", **EAST))
    np.testing.assert_array_equal(cohort.X, alone.X)
    assert (cohort.y == alone.y).all() and (cohort.rows == np.flatnonzero(~east)[alone.rows]).all()
    assert cohort.findings == alone.findings and sum(cohort.rows_left_out.values()) == east.sum()


def test_a_split_by_date_tests_only_patients_with_no_earlier_row():
    first = patients(150).assign(patient=[f"p{n}" for n in range(150)], seen=pd.date_range("2020-01-01", periods=150))
    again = first.head(20).assign(seen=pd.Timestamp("2021-01-01"), marker=lambda rows: rows["marker"] + 0.1)
    table = pd.concat([first, again], ignore_index=True)
    table.loc[30, "seen"] = None
    study = mcf.fit_panel(
        table, "status", "case", group="patient", validate_by="seen", validate_from="2020-04-10", **QUICK
    )
    late, found = first.iloc[100:], study.validation
    assert (len(study.cohort.y), found.n_patients) == (99, 50) and "20 patients also" in found.left_out[0].message
    assert found.auc.value == pytest.approx(roc_auc_score(late["status"] == "case", study.model.predict(late)["risk"]))


@pytest.mark.parametrize(
    ("split", "said"),
    [
        ({"validate_by": "ward"}, "either validate_on or validate_from"),
        ({"validate_on": "east"}, "give the column"),
        ({"validate_by": "status", "validate_on": "case"}, "'status' is the outcome"),
        ({"validate_by": "ward", "validate_on": "south"}, "'ward' has no value 'south'"),
        ({"validate_by": "ward", "validate_from": "2020"}, "'ward' holds neither dates nor numbers"),
        ({"validate_by": "age", "validate_from": "June"}, "Give a number"),
        ({"validate_by": "age", "validate_from": 200}, "has 0 of the rows set aside"),
        ({"validate_by": "age", "validate_from": 0}, "has 0 of the rows left"),
    ],
)
def test_a_bad_split_is_refused_with_its_cause(split, said):
    with pytest.raises(mcf.InputError, match=said):
        build_cohort(patients(), Question("status", "case", **split))


def test_a_split_replays_and_a_loaded_model_gets_a_report_without_patient_rows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    patients(180).to_csv("t.csv", index=False)
    mcf.fit_panel("t.csv", "status", "case", **EAST, **QUICK, out="model.json", report="first")
    assert main(["replay", "first/run.json", "--out", "again"]) == 0
    for name in ("external-summary.csv", "recalibrated.json"):
        assert Path("first", name).read_bytes() == Path("again", name).read_bytes()

    new = patients(90, seed=1).assign(patient=[f"secret-{n}" for n in range(90)])
    new.to_csv("lyon.csv", index=False)
    predict = ["predict", "model.json", "lyon.csv", "--out", "risks.csv", "--report"]
    assert main([*predict, "first"]) == main([*predict, "out", "--recalibrate", "model.json"]) != 0
    assert main([*predict, "out", "--recalibrate", "lyon.json"]) == 0
    page = unescape(Path("out/report.html").read_text("utf-8").split("<body>")[1])
    assert "External validation in lyon.csv" in page and "side by side" in page and "secret-" not in page
    assert "recalibrated on lyon.csv" in mcf.load_model("lyon.json").performance.verdict
    found = mcf.validate_panel(mcf.load_model("model.json"), "lyon.csv", report="python")
    assert Path("python/external-summary.csv").read_bytes() == Path("out/external-summary.csv").read_bytes()
    assert found.verdict() in page
    assert found.verdict() in unescape(Path("out/calculator.html").read_text("utf-8"))
    assert "Tested on" in Path("first/calculator.html").read_text("utf-8")

    new.drop(columns="status").to_csv("lyon.csv", index=False)
    assert main([*predict, "out"]) == 0
    assert {path.name for path in Path("out").iterdir()} == {"report.html", "calculator.html"}
    assert "lyon.csv" not in Path("out/calculator.html").read_text("utf-8")


def test_named_predictors_are_validated_too_and_lose_their_intervals_when_recalibrated(tmp_path):
    study = mcf.fit_panel(patients(180), "status", "case", predictors=["marker", "smoker"], folds=3, **EAST)
    study.validation.recalibrated().save(tmp_path / "new.json")
    assert study.coefficients["p_value"].notna().any()
    assert mcf.load_model(tmp_path / "new.json").coefficients["p_value"].isna().all()
