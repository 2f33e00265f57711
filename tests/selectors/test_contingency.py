import numpy as np
import pytest
from scipy import sparse, stats

from mcf.selectors import chi_square

either_storage = pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])


def draw(n, share):
    rng = np.random.default_rng(n)
    y = np.arange(n) < share * n
    numbers = rng.normal(size=(n, 4)) + y[:, None]
    flags = rng.random((n, 6)) < [0.03, 0.06, 0.2, 0.5, 0.7, 0.95]
    return np.c_[numbers, numbers.round(), flags, flags[:, 2:] * numbers, -np.abs(numbers[:, 0]) * flags[:, 2]], y


def table_of(column, y):
    bins = np.searchsorted(np.unique(np.quantile(column, [0.25, 0.5, 0.75])), column)
    return stats.contingency.crosstab(bins if bins.any() else column == column.max(), y).count


@either_storage
@pytest.mark.parametrize("n", [101, 150, 400])
def test_agrees_with_scipy(store, n):
    X, y = draw(n, 0.4)
    expected = [stats.chi2_contingency(table_of(column, y), correction=False) for column in X.T]
    scores = chi_square(store(X), y)
    np.testing.assert_allclose(scores.statistic, [test.statistic for test in expected], atol=1e-10)
    np.testing.assert_allclose(np.exp(scores.log_p), [test.pvalue for test in expected])
    assert (np.diff(scores.log_p[scores.order]) >= 0).all()


def test_strong_features_do_not_tie():
    y = np.arange(8000) % 2 == 0
    X = np.array([y ^ (np.arange(8000) < errors) for errors in (300, 100, 200)], dtype=float).T
    scores = chi_square(X, y)
    assert scores.order.tolist() == [1, 2, 0]
    np.testing.assert_allclose(scores.log_p, np.log(2) + stats.norm.logsf(np.sqrt(scores.statistic)))


def test_ties_keep_their_position_and_constants_come_last():
    y, unrelated = np.arange(12) < 6, np.arange(12) % 2
    scores = chi_square(np.c_[np.ones(12), unrelated, 1 - y, y].astype(float), y)
    assert scores.order.tolist() == [2, 3, 1, 0]
    assert [scores.kept(cutoff) for cutoff in (3, 500, 0.05, 1e-30)] == [3, 4, 2, 1]
