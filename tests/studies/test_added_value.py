"""A baseline and existing scores, against independent fits."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import mcf
from mcf.errors import InputError
from mcf.selectors import SELECTORS, Ranker, SelectorSettings
from mcf.selectors.contingency import chi_square, residual_chi_square
from mcf.studies.panel.rivals import calibrated_scores
from mcf.studies.rankings import RecallingRanker
from mcf.views.panel.report import panel_report, panel_tables
from mcf.views.selectors import selector_report

QUICK = {"folds": 3, "n_features": 1, "jobs": 1}


def table(rows=500):
    """Only `age` and `marker` matter. `score` runs the wrong way round, and has gaps."""
    rng = np.random.default_rng(0)
    age, marker, *noise = rng.normal(size=(7, rows))
    return pd.DataFrame(
        {
            "age": age,
            "marker": marker,
            "proxy": age + 0.6 * noise[0],
            "retired": (age + 0.3 * noise[1] > 0.5).astype(int),
            "noise": noise[2],
            "score": np.where(noise[3] > 1, np.nan, -age - noise[4]),
            "ill": (rng.random(rows) < expit(1.8 * age + 0.9 * marker)).astype(int),
        }
    )


@pytest.fixture(scope="module")
def study():
    return mcf.fit_panel(table(), "ill", baseline=["age"], against=["score"], **QUICK)


@pytest.mark.parametrize("selector", SELECTORS)
def test_every_selector_passes_over_proxies_of_the_baseline(selector):
    data = table()
    X, y = data.iloc[:, :5].to_numpy(float), data["ill"].to_numpy(bool)
    order = Ranker(X, y, SelectorSettings(), np.array([0])).order(selector)
    assert order[0] == 1 and sorted(order) == [1, 2, 3, 4]


@pytest.mark.parametrize("stored", [np.asarray, sparse.csr_array])
def test_with_nothing_explained_the_filter_is_pearsons(stored):
    rng = np.random.default_rng(1)
    X, y = rng.normal(size=(90, 12)) * (rng.random((90, 12)) < np.linspace(0.1, 1, 12)), rng.random(90) < 0.3
    found = residual_chi_square(stored(X), y - y.mean(), np.full(90, y.var()), np.empty(0, int))
    assert found.statistic == pytest.approx(chi_square(X, y).statistic)


def test_a_ranking_is_not_recalled_for_another_baseline():
    X, y = np.eye(4), np.arange(4) < 2
    assert len({RecallingRanker(X, y, SelectorSettings(), np.array([at]))._digest() for at in (0, 1)}) == 2


def test_forcing_ranks_what_is_left_too():
    found = mcf.fit_panel(table(), "ill", force=["age"], **QUICK | {"n_features": 2})
    assert set(found.coefficients["column"]) == {"age", "marker"}


def test_the_baseline_is_free_and_the_score_is_no_feature(study):
    assert study.final.size == 1 and set(study.coefficients["column"]) == {"age", "marker"}
    assert "score" not in study.cohort.columns


def test_the_baseline_is_not_shrunk(monkeypatch):
    monkeypatch.setattr("mcf.studies.panel.procedure.PENALTIES", (0.003,))
    data = table()
    model = mcf.fit_panel(data, "ill", baseline=["age"], only=["age", "noise"], shapes=False, **QUICK).final.linear
    plain = LogisticRegression(C=1e6).fit(data[["age"]], data["ill"])
    assert model.coefficients[0] == pytest.approx(plain.coef_[0, 0], rel=0.04)


def test_differences_are_paired_on_the_patients_with_a_score(study):
    held = study.predictions.join(table().add_prefix("x "), on=study.predictions["row"] - 1)
    found = study.added_value.set_index("against")
    for name, rival in (("baseline", held["x age"]), ("score", -held["x score"])):
        folds = held.assign(rival=rival).dropna(subset="rival").groupby("fold")
        gains = [roc_auc_score(f["outcome"], f["score"]) - roc_auc_score(f["outcome"], f["rival"]) for _, f in folds]
        assert found.loc[name, "difference"] == pytest.approx(np.mean(gains), abs=1e-9)
        assert found.loc[name, "patients"] == rival.notna().sum()
    assert f"in the {found.loc['score', 'patients']} patients" in study.verdict()
    assert (found["brier_difference"] < 0).all()


def test_a_score_is_calibrated_on_training_rows_alone(study):
    split, y = study.fits[0].split, study.cohort.y
    values = table()[["age"]].to_numpy()[study.cohort.rows]
    plain = LogisticRegression(C=1e6).fit(values[split.train], y[split.train]).decision_function(values[split.test])
    assert calibrated_scores(values, y ^ split.held_out, split) == pytest.approx(plain, abs=0.05)


def test_a_column_that_was_left_out_can_be_a_rival(study):
    found = mcf.fit_panel(table(), "ill", baseline=["age"], against=["score"], drop=["score"], **QUICK).added_value
    assert found["against_auc"].tolist() == pytest.approx(study.added_value["against_auc"].tolist(), abs=0.03)


def test_named_predictors_are_compared_on_the_same_folds(study):
    named = mcf.fit_panel(table(), "ill", predictors=["marker"], baseline=["age"], against=["score"], folds=3, jobs=1)
    assert named.added_value["against_auc"].tolist() == pytest.approx(study.added_value["against_auc"].tolist())
    assert named.added_value["difference"][0] == pytest.approx(study.added_value["difference"][0], abs=0.01)
    assert panel_report(named).results[0].title == "Added value"
    for made, noun in ((named, "Model"), (study, "Panel")):
        compared, roc, *_ = panel_report(made).results[0].blocks
        assert list(compared.shown)[3:5] == ["Comparator", noun]
        assert any(str(trace.name).startswith(noun) for trace in roc.figure.data)


def test_hindsight_withholds_the_intervals(study):
    late = replace(study, settings=replace(study.settings, prespecified=False))
    assert "optimistic_difference" in late.added_value and "difference_low" not in late.added_value
    assert panel_report(late).results[0].title == "Added value" and "added_value" in panel_tables(study)


def test_selectors_have_the_baseline_to_beat():
    found = mcf.compare_selectors(table(), "ill", baseline=["age"], sizes=[1], folds=3, jobs=1)
    aucs = found.at("logistic", 1).set_index("method")["auc"]
    assert aucs["baseline"] == pytest.approx(roc_auc_score(table()["ill"], table()["age"]), abs=0.01)
    assert found.added_value["difference"][0] == pytest.approx(aucs["mcf-rfe"] - aucs["baseline"])
    assert found.top("mcf-rfe", 1)["column"].tolist() == ["marker"] and "baseline" in selector_report(found).verdict


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"baseline": ["agee"]}, "agee"),
        ({"baseline": ["ill"]}, "'ill' is the outcome"),
        ({"against": ["ill"]}, "'ill' is the outcome"),
        ({"baseline": ["age"], "against": ["age"]}, "'age' is both"),
        ({"baseline": ["age"], "drop": ["age"]}, "'age' is in the baseline, but"),
        ({"baseline": ["age"], "only": ["age"]}, "nothing is left"),
    ],
)
def test_bad_input_names_its_cause(options, message):
    with pytest.raises(InputError, match=message):
        mcf.fit_panel(table(60), "ill", **options)
