"""Cox's model without a ridge, against R's survival package."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize

from mcf.stats.cox import Cox, RiskSets
from mcf.stats.proportional import proportional_hazards
from mcf.stats.regression import inestimable, likelihood_ratio, regress
from mcf.stats.target import TimeToEvent


@pytest.fixture(scope="module")
def rotterdam(public_data):
    table = pd.read_csv(public_data / "survival" / "rotterdam.csv")
    X = np.column_stack([table.age, table["size"] == "20-50", table["size"] == ">50", table.nodes, table.pgr])
    return X, TimeToEvent(table.rfs.to_numpy() == 1, table.days.to_numpy(), 1825)


def test_the_fit_is_coxph(rotterdam):
    fit = regress(*rotterdam)
    assert fit.coefficients == pytest.approx([0.00537868, 0.37213465, 0.67832991, 0.07383430, -0.00018866], abs=1e-8)
    assert (fit.standard_errors()[3], fit.intercept) == pytest.approx((0.00434860, -1.287250676))
    assert likelihood_ratio(*rotterdam, [4])[0] == pytest.approx(4.437295026)
    assert not fit.firth


def test_clustered_errors_are_coxphs_with_the_small_sample_factor(rotterdam):
    found = regress(*rotterdam, np.arange(2982) // 3).standard_errors() * np.sqrt(993 / 994)
    assert found == pytest.approx([2.043243104e-3, 5.456026331e-2, 9.005779457e-2, 6.431895e-3, 9.249784232e-5])


def test_proportional_hazards_is_cox_zph(rotterdam):
    each, whole = proportional_hazards(*rotterdam, regress(*rotterdam).coefficients, [[0], [1, 2], [3], [4]])
    assert [test.statistic for test in each] == pytest.approx([17.102062116, 20.523129342, 9.076218245, 28.148802912])
    assert whole == pytest.approx((67.560829713, 5, 3.294970629e-13), rel=1e-5, abs=0)


@pytest.mark.parametrize("groups", [None, np.arange(80) // 2])
def test_a_level_without_events_gets_firths_finite_estimate(groups):
    random = np.random.default_rng(0)
    X = np.column_stack([np.arange(80) < 15, random.normal(size=80)])
    target = TimeToEvent((X[:, 0] == 0) & (random.random(80) < 0.7), random.integers(0, 20, 80).astype(float), 10)
    plain = Cox(X, RiskSets(target.time, target.events))
    best = minimize(lambda b: -plain(b).value - np.linalg.slogdet(plain(b).curvature)[1] / 2, np.zeros(2))
    fit = regress(X, target, groups)
    assert fit.firth
    assert fit.coefficients == pytest.approx(best.x, abs=1e-4)
    assert -20 < fit.low()[0] < fit.coefficients[0] - 2.5


def test_a_column_that_varies_only_before_the_first_event_has_no_estimate():
    target = TimeToEvent(np.arange(6) > 1, np.arange(6.0), 4)
    assert inestimable(np.column_stack([np.arange(6) == 0, np.arange(6) % 2]), target) == [0]


def test_without_columns_the_risk_is_nelson_and_aalens():
    target = TimeToEvent(np.arange(6) > 1, np.arange(6.0), 3)
    assert regress(np.empty((6, 0)), target).intercept == pytest.approx(np.log(1 / 4 + 1 / 3))


@pytest.mark.parametrize("rows", [12, 26, 40, 56])
def test_columns_that_foretell_the_order_of_events_get_firths_method(rows):
    random = np.random.default_rng(rows)
    time = np.sort(random.exponential(size=rows))
    target = TimeToEvent((random.random(rows) < 0.6) | (time == time[0]), time, 1)
    for column in (time == time[0], time < np.median(time), -time):
        fit = regress(np.column_stack([column, random.normal(size=rows)]), target)
        assert fit.firth
        assert 0 < fit.coefficients[0] < np.inf
        if column.dtype == bool or not np.isnan(fit.p_values()[0]):
            assert 0 < fit.low()[0] < fit.coefficients[0] < fit.high()[0] < np.inf
