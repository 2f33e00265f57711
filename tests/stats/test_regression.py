import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linprog
from scipy.special import expit

from mcf.stats.regression import aliased, likelihood_ratio, regress, variance_inflation


@pytest.fixture
def asah(public_data):
    table = pd.read_csv(public_data / "reference" / "aSAH.csv")
    X = np.column_stack([table.age, *(table.wfns == grade for grade in (2, 3, 4, 5)), table.s100b])
    return X, (table.outcome == "Poor").to_numpy()


def test_estimates_and_likelihood_ratio_match_glm(asah):
    fit = regress(*asah)
    assert not fit.firth
    assert fit.coefficients[[0, 4, 5]] == pytest.approx([0.02152401, 3.79400825, 1.54099469], rel=1e-6)
    assert fit.standard_errors()[[0, 4, 5]] == pytest.approx([0.01798912, 1.03628352, 1.49738720], rel=1e-4)
    assert likelihood_ratio(*asah, [5]) == pytest.approx((1.185156, 1, 0.27631), rel=1e-5)


def test_firth_matches_logistf(asah):
    fit = regress(*asah, firth=True)
    assert fit.coefficients[[0, 4, 5]] == pytest.approx([0.02013394, 3.51748222, 1.23169218], rel=1e-5)


def generated():
    """Three rows for each of 40 patients. The values below are R's for this table."""
    random = np.random.RandomState(4)
    groups = np.repeat(np.arange(40), 3)
    X = random.normal(size=(120, 3)) + random.normal(size=(40, 3))[groups] + [0, 50, 0]
    y = random.rand(120) < expit(X[:, 0] - X[:, 2] / 2 + random.normal(size=40)[groups])
    return X, y, groups


def with_eventless_level():
    X, y, groups = generated()
    return np.column_stack([X, ~y & (np.arange(120) < 20)]), y, groups


def test_repeated_patients_match_sandwich():
    X, y, groups = generated()
    fit = regress(X, y, groups)
    assert fit.standard_errors() == pytest.approx([0.214156225, 0.130837676, 0.184715839], rel=1e-6)
    assert fit.degrees == 39
    assert likelihood_ratio(X, y, [2], groups) == pytest.approx(
        ((fit.coefficients[2] / 0.184715839) ** 2, 1, fit.p_values()[2])
    )


def test_groups_that_never_repeat_change_nothing():
    X, y, _ = generated()
    assert regress(X, y, np.arange(120)).low() == pytest.approx(regress(X, y).low())


def test_a_level_without_events_gets_logistf_s_intervals_and_tests():
    X, y, _ = with_eventless_level()
    fit = regress(X, y)
    assert fit.firth
    assert fit.log_likelihood == pytest.approx(-53.3356952)
    assert fit.intercept == pytest.approx(2.95986103, abs=1e-5)
    assert fit.standard_errors() == pytest.approx([0.18426393, 0.16309419, 0.17942294, 1.48870294], rel=1e-5)
    assert fit.low() == pytest.approx([0.44939826, -0.38189220, -0.72534835, -7.14121370], abs=1e-5)
    assert fit.high() == pytest.approx([1.19381534, 0.27820811, -0.00065238, 0.07406872], abs=1e-5)
    assert fit.p_values() == pytest.approx([6.98088254e-07, 0.760161967, 0.0495610116, 0.0593646176], rel=1e-5)
    assert likelihood_ratio(X, y, [1, 3]) == pytest.approx((3.612574789, 2, 0.164262849))


def test_copying_rows_makes_a_separated_level_no_surer():
    X, y, _ = with_eventless_level()
    copied = np.repeat(np.arange(120), 3)
    fit = regress(X[copied], y[copied], copied)
    assert fit.standard_errors()[3] >= regress(X, y).standard_errors()[3]


def test_separation_is_found_where_a_linear_program_finds_it():
    random = np.random.default_rng(0)
    verdicts = []
    for _ in range(60):
        X = np.column_stack([random.lognormal(0, 2, 20), random.integers(3, size=20), np.arange(20) < 3])
        y = random.random(20) < expit(np.log(X[:, 0]) + X[:, 1] - 1)
        signed = np.column_stack([np.ones(20), X]) * np.where(y, 1, -1)[:, None]
        separated = -linprog(-signed.sum(axis=0), -signed, np.zeros(20), bounds=(-1, 1)).fun > 1e-7
        fit = regress(X, y)
        # An overlap that rests on risks below 1e-10 leaves maximum likelihood just as useless.
        assert fit.firth == separated or (fit.firth and regress(X, y, firth=False).standard_errors().max() > 1e4)
        assert (fit.low() < fit.coefficients).all() and (fit.coefficients < fit.high()).all()
        verdicts.append(separated)
    assert 12 < sum(verdicts) < 48


def test_variance_inflation_matches_r():
    found = variance_inflation(with_eventless_level()[0], [[0, 1], [2], [3]])
    assert found == pytest.approx([1.06992522, 1.04126851, 1.06696746])


def test_aliased_columns_are_the_later_ones():
    X, y, _ = generated()
    X = np.column_stack([X[:, :2], 1e6 * (X[:, 0] - X[:, 1] + 7), np.full(120, 0.1), 1e-9 * X[:, 2]])
    assert aliased(X) == [2, 3]
    assert aliased(generated()[0][:3]) == [2]
    with pytest.raises(ValueError, match="Column 3 is constant, or a combination"):
        regress(X, y)
