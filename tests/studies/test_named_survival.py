"""Named predictors, added value and sample size for a time to an event."""

import numpy as np
import pandas as pd
import pytest

import mcf
from mcf.errors import InputError
from mcf.stats.regression import likelihood_ratio
from mcf.stats.sample_size import r2_from_c_index, survival_minimum
from mcf.stats.target import TimeToEvent
from mcf.views.panel.added_value import added_value_section
from mcf.views.panel.named import ratio_blocks
from mcf.views.text import as_text


def followed(n=500, seed=0):
    rng = np.random.default_rng(seed)
    age, marker, noise = rng.normal(size=(3, n))
    event, end = rng.exponential(10 * np.exp(-0.4 * age - 0.8 * marker)), rng.uniform(0, 20, n)
    columns = {"age": age, "marker": marker, "noise": noise, "score": age + rng.normal(size=n)}
    return pd.DataFrame(columns | {"months": np.minimum(event, end), "dead": event <= end})


def fit(table, **options):
    return mcf.fit_panel(table, "dead", True, time="months", horizon=8, folds=3, jobs=1, **options)


def said(study):
    return " ".join(as_text(ratio_blocks(study.model, study.model.inference)).split())


def test_hazard_ratios_match_coxph(public_data):
    options = {"time": "days", "horizon": 1825, "predictors": ["age", "size", "nodes", "pgr"], "folds": 3, "jobs": 1}
    study = mcf.fit_panel(public_data / "survival/rotterdam.csv", "rfs", 1, **options)
    table = study.coefficients
    assert list(table["level"][1:3]) == ["20-50", ">50"]
    assert list(table["coefficient"]) == pytest.approx(
        [0.00537868, 0.37213465, 0.67832991, 0.07383430, -0.00018866], abs=1e-8
    )
    nodes = table.iloc[3]
    error = np.log(nodes["ratio_high"] / nodes["ratio_low"]) / nodes["step"] / (2 * 1.959964)
    assert error == pytest.approx(0.00434860, rel=1e-5)
    first = pd.read_csv(public_data / "survival/gbsg.csv").head(1)
    assert study.model.predict(first)["risk"].iloc[0] == pytest.approx(0.340606, abs=1e-6)
    text = said(study)
    assert "Hazard ratios, with 95% intervals" in text
    assert "A straight line fits" in text
    assert "odds ratio" not in text.lower()


def test_imputation_keeps_a_hazard_ratio_from_fading():
    table = followed(1200)
    whole = fit(table, predictors=["age", "marker"]).coefficients["coefficient"][1]
    table.loc[::2, "marker"] = np.nan
    found = fit(table, predictors=["age", "marker"]).model.inference
    assert found.imputations == 40
    assert found.predictors[1].adjusted[0].coefficient == pytest.approx(whole, abs=0.12)


def test_a_level_without_events_is_named():
    table = followed()
    table["grade"] = np.where(~table["dead"] & (table.index % 5 == 0), "low", "high")
    study = fit(table, predictors=["age", "grade"])
    assert study.model.inference.firth
    assert "Where 'grade' is 'low', no patient had the event" in said(study)


@pytest.mark.parametrize("option", ["predictors", "baseline", "against"])
def test_the_time_is_no_predictor(option):
    with pytest.raises(InputError, match="'months' is the outcome"):
        fit(followed(), **{option: ["months"]})


def test_added_value_is_paired_and_allows_for_censoring():
    table = followed(1500)
    study = fit(table, predictors=["marker"], baseline=["age"], against=["score"])
    row = study.added_value.iloc[0]
    assert row["difference"] == pytest.approx(row["c_index"] - row["against_c_index"])
    assert min(row["difference_low"], row["auc_difference_low"], -row["brier_difference_high"]) > 0
    # The true risks' Brier score, had nobody been censored.
    risks = -np.expm1(-0.8 * np.exp(0.4 * table["age"] + 0.8 * table["marker"]))
    assert row["brier"] == pytest.approx(np.mean(risks * (1 - risks)), abs=0.015)
    assert "beats the baseline alone ('age'): C-index" in study.verdict()
    shown, _, decisions, *_ = added_value_section(study).blocks
    assert list(shown.shown["Measure"][:3]) == ["C-index", "AUC", "Brier score"]
    risk = study.cohort.target.observed
    assert decisions.table["treat_all"][19] == pytest.approx(risk - (1 - risk) / 4)
    found = study.sample_size
    rate, follow_up = table["dead"].sum() / table["months"].sum(), table["months"].mean()
    assert (found.events, found.auc) == (table["dead"].sum(), study.c_index.value)
    assert found.minimum == survival_minimum(2, found.r2, rate, 8, follow_up)


def test_r2_from_a_c_index_is_near_that_from_the_likelihood():
    table = followed(5000)
    target = TimeToEvent(table["dead"].to_numpy(), table["months"].to_numpy(), 8)
    X = table[["marker"]].to_numpy()
    expected = -np.expm1(-likelihood_ratio(X, target, [0])[0] / len(X))
    assert r2_from_c_index(target.concordances(X.T)[0], target.events.mean()) == pytest.approx(expected, rel=0.15)


def test_selectors_are_compared_with_the_baseline_by_the_c_index():
    options = {"time": "months", "horizon": 8, "baseline": ["age"], "selectors": ["mcf-rfe"], "folds": 3, "repeats": 1}
    study = mcf.compare_selectors(followed(1000), "dead", True, jobs=1, **options)
    row = study.added_value.iloc[0]
    assert row["difference"] == pytest.approx(row["c_index"] - row["against_c_index"])
    assert row["difference_low"] > 0 > row["brier_difference"]
    assert "beats the baseline alone ('age'): C-index" in study.verdict()
