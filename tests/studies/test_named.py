"""A model of named predictors, against R's glm and lrm."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

import mcf
from mcf.cli import main
from mcf.errors import InputError
from mcf.studies.panel.nested import fit_outer
from mcf.views.panel.report import panel_report, panel_tables
from mcf.views.text import as_text


def clinic(n=400, seed=0):
    rng = np.random.default_rng(seed)
    age, marker = rng.normal(60, 10, n).round(1), rng.lognormal(0, 1, n).round(3)
    stage, sex = rng.choice(["I", "II", "III"], n, p=[0.2, 0.5, 0.3]), rng.choice(["F", "M"], n, p=[0.4, 0.6])
    risk = expit(0.05 * (age - 60) + 0.6 * np.log(marker) + (stage == "III") - 0.8)
    return pd.DataFrame({"age": age, "marker": marker, "stage": stage, "sex": sex, "dead": rng.random(n) < risk})


def fit(table, predictors, **options):
    return mcf.fit_panel(table, "dead", predictors=predictors, folds=3, jobs=1, **options)


def said(study):
    report = panel_report(study)
    return " ".join([report.verdict, *report.methods, *(as_text(section.blocks) for section in report.results)])


def test_coefficients_and_the_likelihood_ratio_match_glm(public_data):
    options = {"predictors": ["s100b"], "baseline": ["age", "wfns"], "categories": "wfns", "jobs": 1}
    study = mcf.fit_panel(public_data / "reference/aSAH.csv", "outcome", "Poor", **options)
    table = study.coefficients
    assert list(table["level"].dropna()) == ["2", "3", "4", "5"]
    rows = table.drop_duplicates("column", keep="last")
    errors = np.log(rows["ratio_high"] / rows["ratio_low"]) / rows["step"] / (2 * 1.959964)
    assert list(rows["coefficient"]) == pytest.approx([0.02152401, 3.79400825, 1.54099469], rel=1e-6)
    assert list(errors) == pytest.approx([0.01798912, 1.03628352, 1.49738720], rel=1e-4)
    test = study.model.inference.beyond_baseline
    assert (test.statistic, test.p_value) == pytest.approx((1.185156, 0.27631), rel=1e-5)


def test_a_curve_matches_lrm(public_data):
    table = pd.read_csv(public_data / "as-saved/support2.csv")[["meanbp", "hospdead"]].dropna()
    model = mcf.fit_panel(table, "hospdead", predictors="meanbp", curve="meanbp", folds=3, jobs=1).model
    risks = model.predict(pd.DataFrame({"meanbp": [50, 85, 130]}))["risk"]
    assert list(risks) == pytest.approx([0.367119, 0.202416, 0.264912], abs=1e-6)
    assert model.inference.predictors[0].nonlinearity.statistic == pytest.approx(242.7363 - 70.7037, abs=1e-3)
    low, usual = logit(model.predict(pd.DataFrame({"meanbp": [47, 77]}))["risk"])
    assert tuple(model.coefficients.loc[0, ["level", "coefficient"]]) == ("47 against 77", pytest.approx(low - usual))


def test_the_saved_model_is_the_plain_regression_whatever_the_reference(tmp_path):
    table = clinic()
    study = fit(table, ["marker", "stage", "sex"], log_of="marker", reference={"stage": "III", "sex": "F"})
    X = np.column_stack([np.log2(table["marker"]), table["stage"] == "I", table["stage"] == "II", table["sex"] == "M"])
    plain = LogisticRegression(C=np.inf, tol=1e-10, solver="newton-cholesky").fit(X, table["dead"])
    assert list(study.coefficients["coefficient"]) == pytest.approx(plain.coef_[0], abs=1e-6)
    study.model.save(tmp_path / "model.json")
    model = mcf.load_model(tmp_path / "model.json")
    assert model == study.model
    assert list(model.predict(table)["risk"]) == pytest.approx(plain.predict_proba(X)[:, 1], abs=1e-6)
    alone = panel_tables(study)["odds_ratios"].query("analysis == 'unadjusted' and column == 'sex'")["ratio"].item()
    odds = table.groupby("sex")["dead"].agg(lambda dead: dead.sum() / (~dead).sum())
    assert study.sample_size.parameters == 4
    assert alone == pytest.approx(odds["M"] / odds["F"])
    assert not any(words in said(study) for words in ("selector", "Chosen by folds", "MCF-RFE", "ridge"))


def test_held_out_rows_do_not_reach_a_fold():
    table = clinic().mask(np.random.default_rng(1).random((400, 5)) < [0.1, 0, 0.1, 0, 0])
    study = fit(table, ["age", "marker", "stage"], curve="age", log_of="marker")
    first, X, y = study.fits[0], study.cohort.X.copy(), study.cohort.y.copy()
    X[first.split.test], y[first.split.test] = 1, ~y[first.split.test]
    again = fit_outer(replace(study.cohort, X=X, y=y), first.split, study.settings).panel
    assert (again.log_odds(study.cohort.X) == first.panel.log_odds(study.cohort.X)).all()
    assert again.threshold == first.panel.threshold


def test_the_gain_is_over_the_baseline_fitted_alone():
    table = clinic()
    both, alone = fit(table, "marker", baseline="age", curve="age"), fit(table, "age", curve="age")
    assert both.added_value["difference"].item() == pytest.approx(both.auc.value - alone.auc.value)


def test_gaps_are_pooled_with_the_complete_cases_beside_them():
    whole = clinic(600)
    table = whole.mask(np.random.default_rng(1).random((600, 5)) < [0.1, 0, 0.1, 0, 0])
    study, names = fit(table, ["age", "stage"]), ["coefficient", "ratio_low", "p_value"]
    beside = panel_tables(study)["odds_ratios"].query("analysis == 'complete cases'")
    assert beside[names].to_numpy() == pytest.approx(fit(table.dropna(), ["age", "stage"]).coefficients[names])
    pooled, known = study.coefficients, fit(whole, ["age", "stage"]).coefficients
    assert known["ratio"].between(pooled["ratio_low"], pooled["ratio_high"]).all()
    assert "Rubin's rules" in said(study)
    blank, commonest = study.model.predict(pd.DataFrame({"age": [60, 60], "stage": [None, "II"]}))["risk"]
    assert blank == commonest


def test_repeated_patients_do_not_narrow_the_interval():
    table = clinic().assign(patient=[f"P{number}" for number in range(400)])
    once, thrice = fit(table, "age"), fit(pd.concat([table] * 3), "age", group="patient")
    widths = [np.log(each.coefficients.eval("ratio_high / ratio_low").item()) for each in (once, thrice)]
    assert widths[1] == pytest.approx(widths[0], rel=0.1)


def test_predictors_picked_in_hindsight_have_no_interval_in_any_file(tmp_path, capsys):
    clinic().to_csv(tmp_path / "t.csv", index=False)
    out = ["--out", str(tmp_path / "model.json"), "--report", str(tmp_path / "report"), "--jobs", "1"]
    main(["fit", str(tmp_path / "t.csv"), "--outcome", "dead", "--predictors", "age", "sex", "--no-prespecified", *out])
    assert "withheld" in capsys.readouterr().out
    for name in ("coefficients", "odds_ratios"):
        table = pd.read_csv(tmp_path / f"report/{name}.csv")
        assert table["ratio"].notna().all()
        assert table.filter(regex="ratio_|p_value|_p$").isna().all(axis=None)
    age = json.loads((tmp_path / "model.json").read_text())["inference"]["predictors"][0]
    assert (age["adjusted"][0]["low"], age["unadjusted"][0]["p_value"], age["nonlinearity"]) == (None, None, None)


def test_separation_and_collinearity_are_named():
    table = clinic()
    table.loc[table.index[~table["dead"]][:8], "stage"] = "IV"
    table["years"] = table["age"] + np.random.default_rng(1).normal(0, 2, 400)
    study = fit(table, ["age", "years", "stage"])
    assert all(words in said(study) for words in ("'stage' is 'IV'", "Firth", "much the same as 'age', 'years'"))
    assert np.isfinite(study.coefficients[["ratio_low", "ratio_high"]]).all(axis=None)


@pytest.mark.parametrize(
    ("predictors", "options", "words"),
    [
        (["agee"], {}, "Did you mean 'age'"),
        (["same"], {}, "'same' has the same value"),
        (["dead"], {}, "'dead' is the outcome"),
        (["record_id"], {}, "'record_id'.*--(keep|group)"),
        (["age"], {"drop": "age"}, "'age'.*you left it out"),
        (["age", "months"], {}, "'months'.*follows exactly"),
        (["age", "ward"], {}, "parameters.*'ward' takes 24"),
        (["stage"], {"reference": "stage=V"}, "'stage' has no level 'V'"),
        (["age"], {"reference": "age=60"}, "'age' has no levels"),
        (["stage"], {"curve": "stage"}, "'stage' is a category"),
        (["age"], {"curve": "marker"}, "'marker'.*not a named predictor"),
        (["age"], {"against": "age"}, "'age' is both"),
        (["change"], {"log_of": "change"}, "'change' has negative values"),
    ],
)
def test_bad_predictors_are_refused_by_name(predictors, options, words):
    table = clinic(50).assign(same=1, record_id=range(50), ward=[f"W{number % 25}" for number in range(50)])
    table = table.assign(months=12 * table["age"], change=table["marker"] - 1)
    with pytest.raises(InputError, match=words):
        fit(table, predictors, **options)
