import numpy as np
import pytest
from scipy import sparse
from scipy.stats import chi2

from mcf.stats.cox import Cox, RiskSets
from mcf.stats.likelihood import maximise
from mcf.stats.own_hazards import own_hazards
from mcf.stats.target import TimeToEvent


def followed(rng, score):
    due, left = np.ceil(rng.exponential(20 * np.exp(-score))), np.ceil(rng.exponential(30, len(score)))
    return TimeToEvent(due <= left, np.minimum(due, left), 10.0)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_each_column_equals_its_own_cox_model_on_its_recorded_rows(form):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 5))
    X[:, 1], X[:, 2], X[:, 3] = X[:, 1] > 0.5, np.exp(2 * X[:, 2]), 1e6 + X[:, 3]
    target = followed(rng, X[:, 0] - X[:, 1])
    X[:, :3][rng.random((400, 3)) < 0.2] = np.nan
    for j, found in own_hazards(form(X), target).iterrows():
        known = ~np.isnan(X[:, j])
        x, recorded = X[known, j], target[known]
        unit = 1 if j == 1 else x.std(ddof=1)
        likelihood = Cox((x - x.mean())[:, None] / unit, RiskSets(recorded.time, recorded.events))
        best, null = maximise(likelihood, np.zeros(1)), likelihood(np.zeros(1))
        ratios = np.exp(best.parameters[0] + np.array([0, -1.959964, 1.959964]) / best.curvature[0, 0] ** 0.5)
        assert list(found.iloc[:3]) == pytest.approx(ratios, rel=1e-4)
        assert found["per"] == ("yes against no" if j == 1 else "SD")
        score, ratio = null.gradient[0] ** 2 / null.curvature[0, 0], 2 * (best.value - null.value)
        assert chi2.isf(found["p_value"], 1) == pytest.approx(min(score, ratio) if j == 2 else score, rel=1e-5)
        assert found["own_auc"] == pytest.approx(recorded.aucs(x[None])[0])


def test_columns_without_a_finite_ratio_get_none():
    target = followed(np.random.default_rng(1), np.zeros(200))
    only_censored = np.where(target.events, np.nan, target.time)
    X = np.column_stack([~target.events, np.ones(200), only_censored, np.full(200, np.nan)])
    found = own_hazards(X, target)
    assert found["hazard_ratio"].isna().all()
    assert found["p_value"][0] < 1e-10
    assert found["p_value"][1:].isna().all()


@pytest.mark.parametrize("shape", [lambda noise: 1.0 * (noise > 2.65), lambda noise: np.exp(2 * noise)])
def test_rare_or_skewed_noise_gets_no_more_tiny_p_values_than_chance(shape):
    rng = np.random.default_rng(2)
    p_values = own_hazards(shape(rng.normal(size=(500, 2000))), followed(rng, np.zeros(500)))["p_value"]
    assert (p_values < 0.001).sum() <= 6
