import numpy as np
import pytest

from benchmarks.imputation_coverage import MEMBERS, simulate
from mcf.stats.imputation import impute, pool
from mcf.stats.regression import regress
from tests.stats.test_regression import generated


def test_pooling_matches_mice():
    X, y, _ = generated()
    copies = [X.copy() for _ in range(5)]
    for index, copy in enumerate(copies):
        copy[:30, 0] = X[30 + 10 * index : 60 + 10 * index, 0]
    pooled = pool([regress(copy, y) for copy in copies], complete_degrees=116)
    assert pooled.intercept == pytest.approx(1.7929120174)
    assert pooled.degrees == pytest.approx([68.9696340, 113.1279204, 95.6282248])
    assert pooled.low() == pytest.approx([0.262728881, -0.343552054, -0.678566509])
    assert pooled.p_values() == pytest.approx([0.0013348667, 0.8521634471, 0.0674412664])


def test_pooling_equal_fits_changes_nothing():
    fit = regress(*generated()[:2])
    assert pool([fit, fit]).high() == pytest.approx(fit.high())


def test_gaps_get_real_values_and_levels_and_the_rest_stays():
    _, holed, y = simulate(200, np.random.default_rng(0))
    known = ~np.isnan(holed)
    first, second = impute(holed, MEMBERS, y, 2, seed=3)
    assert np.array_equal(first[known], holed[known])
    assert np.isin(first[:, 1], holed[:, 1]).all()
    assert set(map(tuple, first[:, 2:])) == {(0, 0), (1, 0), (0, 1)}
    assert (first != second).any(axis=0).tolist() == [False, True, True, True]
    assert np.array_equal(first, next(impute(holed, MEMBERS, y, 2, seed=3)))


def test_imputation_recovers_what_complete_cases_lose():
    X, holed, y = simulate(8000, np.random.default_rng(1))
    full, whole = regress(X, y), ~np.isnan(holed).any(axis=1)
    pooled = pool([regress(copy, y) for copy in impute(holed, MEMBERS, y, 5)])
    assert (np.abs(pooled.coefficients - full.coefficients) < 2 * pooled.standard_errors()).all()
    assert (pooled.standard_errors() > full.standard_errors()).all()
    assert full.coefficients[0] - regress(X[whole], y[whole]).coefficients[0] > 0.4


def test_rows_that_look_alike_all_give_values():
    y = np.arange(400) % 2 == 0
    X = np.where(np.arange(400) < 200, np.arange(400.0), np.nan)[:, None]
    assert len(np.unique(next(impute(X, [[0]], y))[200:])) > 100


def test_what_cannot_be_imputed_is_named():
    X, y, _ = generated()
    X[0] = np.nan
    with pytest.raises(ValueError, match="starts at column 2"):
        next(impute(X, [[0], [1, 2]], y))
    X[:, 2] = np.nan
    with pytest.raises(ValueError, match="Column 3 has no values"):
        next(impute(X, [], y))
