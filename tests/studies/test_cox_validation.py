"""A saved Cox model: its file, its risks, and its validation against R's survival and riskRegression."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import mcf
from mcf.cli import main
from mcf.cohort.question import Question
from mcf.errors import InputError
from mcf.models.panel.file import parse_model
from mcf.stats import censored_validation as censored
from mcf.stats.target import TimeToEvent
from mcf.stats.validation import brier_estimate, observed_over_expected
from mcf.studies.panel.external import validate_set_aside
from mcf.views.panel.model import model_section, patient_section
from mcf.views.panel.nomogram import nomogram_section
from mcf.views.panel.validation import validation_section
from mcf.views.text import as_text
from tests.models.printed import printed_risks
from tests.samples import followed


@pytest.fixture(scope="module")
def study():
    aside = {"validate_by": "site", "validate_on": "south"}
    return mcf.fit_panel(followed(0), "died", time="days", horizon=365, n_features=2, folds=2, jobs=1, **aside)


@pytest.fixture(scope="module")
def model(study):
    return parse_model(study.model.to_json())


def test_rotterdam_s_model_on_gbsg_gives_r_s_values(public_data):
    rotterdam, gbsg = (public_data / "survival" / f"{name}.csv" for name in ("rotterdam", "gbsg"))
    named = {"predictors": ["age", "size", "nodes", "pgr"], "folds": 2, "jobs": 1}
    model = parse_model(mcf.fit_panel(rotterdam, "rfs", time="days", horizon=1825, **named).model.to_json())
    found = mcf.validate_panel(model, gbsg).summary.iloc[0]
    wanted = {"c_index": 0.6476118, "auc": 0.690059, "brier": 0.224181, "calibration_slope": 0.719655}
    wanted |= {"mean_risk": 0.505175, "observed": 0.508355, "observed_expected": 0.508355 / 0.505175}
    assert found[list(wanted)].to_dict() == pytest.approx(wanted, abs=2e-6)
    assert (found["auc_high"] - found["auc"]) / 1.959964 == pytest.approx(0.02792, abs=1e-5)
    assert model.predict(pd.read_csv(gbsg))["risk"][0] == pytest.approx(0.340606, abs=1e-6)


def test_the_formula_gives_the_risk_and_nothing_speaks_of_odds(model):
    table = followed(1)
    assert model.predict(table)["risk"].to_numpy() == pytest.approx(printed_risks(model.formula, table), abs=0.001)
    sections = model_section(model, model.features), patient_section(model, model.read(table[:1]))
    for section in (*sections, nomogram_section(model), validation_section(mcf.validate_panel(model, table))):
        text = as_text(section.blocks).lower()
        assert "by 365 days" in text and "odds" not in text and "prevalence" not in text
    assert "hazard_ratio" in model.features
    with pytest.raises(InputError, match="cannot be set to a prevalence"):
        model.at_prevalence(0.1)


def test_the_file_states_the_c_index_apart_from_the_auc(study, model):
    assert model.performance.c_index == study.c_index.value != model.performance.auc == study.auc.value


@pytest.mark.parametrize(
    ("part", "change"), [("training", {"horizon": -1}), ("training", {"time": None}), ("performance", {"c_index": 2})]
)
def test_a_damaged_file_is_refused(model, part, change):
    record = json.loads(model.to_json())
    record[part] |= change
    with pytest.raises(InputError, match="not a valid model file"):
        parse_model(json.dumps(record).encode())


def test_the_time_is_found_or_named_and_a_wrong_one_is_refused(model):
    table = followed(1)
    renamed, asked = table.rename(columns={"days": "t"}), Question("died", time="t")
    assert mcf.validate_panel(model, renamed, asked).summary.equals(mcf.validate_panel(model, table).summary)
    for message, wrong, question in (
        ("no column 'days'", renamed, None),
        ("is in months", table.rename(columns={"days": "months"}), replace(asked, time="months")),
        ("another unit", table.assign(days=table["days"] * 24), None),
        ("another unit", table.assign(days=table["days"] / 30), None),
        ("past these patients' follow-up", table[table["days"] < 300], None),
        ("only risks by 365 days", renamed, replace(asked, horizon=100)),
    ):
        with pytest.raises(InputError, match=message):
            mcf.validate_panel(model, wrong, question)


def test_rows_set_aside_are_tested_as_a_second_cohort_is(study, model):
    table = followed(0)
    aside, second = validate_set_aside(model, study.cohort, table), table[table["site"] == "south"]
    pd.testing.assert_frame_equal(aside.summary, mcf.validate_panel(model, second).summary)


def test_the_command_recalibrates_to_another_population(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sicker, more = (followed(seed, 3000, 0.5).eval("days = days * 0.6") for seed in (2, 3))
    model.save("model.json")
    sicker.rename(columns={"days": "t"}).to_csv("new.csv", index=False)
    main(["predict", "model.json", "new.csv", "--out=r.csv", "--time=t", "--recalibrate=new.json", "--report=report"])
    before, after = (mcf.validate_panel(each, more) for each in (model, mcf.load_model("new.json")))
    for name in ("calibration_slope", "observed_expected"):
        assert abs(before.measures[name].value - 1) > 0.15 and after.measures[name].value == pytest.approx(1, abs=0.1)
    off = [(each.calibration["observed"] - each.calibration["predicted"]).abs().mean() for each in (before, after)]
    assert off[1] < 0.04 < off[0] / 2
    assert (before.held_out.flagged == after.held_out.flagged).all()
    assert (before.held_out.groups == after.held_out.groups).all()
    assert "--time t" in (tmp_path / "report/report.html").read_text().replace("=", " ")


def test_intervals_agree_with_the_jackknife():
    table = followed(4, 250)
    target, scores = TimeToEvent(table["died"].to_numpy(bool), table["days"].to_numpy(), 365), table["age"].to_numpy()
    risks, rows = (scores / 100).clip(0, 1), np.arange(len(table))
    for measure in (censored.c_index_estimate, brier_estimate, observed_over_expected):
        values = [measure(target[rows != row], risks[rows != row], rows[:-1]).value for row in rows]
        found = measure(target, risks, rows)
        assert (found.high - found.low) / 3.92 == pytest.approx(np.std(values) * np.sqrt(len(rows) - 1), rel=0.03)
