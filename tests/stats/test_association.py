import numpy as np
import pytest
from scipy import sparse, stats

from mcf.stats.association import own_p_values
from mcf.stats.multiplicity import fdr_adjusted


def scipy_p(values, y):
    y, values = y[~np.isnan(values)], values[~np.isnan(values)]
    if len(np.unique(values)) > 2:
        return stats.mannwhitneyu(values[y], values[~y], method="asymptotic").pvalue
    table = stats.contingency.crosstab(values, y).count
    test = stats.chi2_contingency(table, correction=False)
    return (stats.fisher_exact(table) if len(table) == 2 and test.expected_freq.min() < 5 else test).pvalue


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("share", [0.1, 0.5, 0.9])
def test_p_values_are_scipys_on_the_recorded_values(store, share):
    rng = np.random.default_rng(0)
    y = rng.random(150) < share
    flags = rng.random((150, 6)) < [0, 0.02, 0.1, 0.5, 0.95, 1]
    numbers = rng.normal(size=(150, 3)) + np.outer(y, [0, 0.5, 3])
    X = np.hstack([flags, flags + 1.0, numbers, numbers.round(), rng.poisson(0.2, (150, 2))])
    X[rng.random(X.shape) < 0.2] = np.nan
    np.testing.assert_allclose(own_p_values(store(X), y), [scipy_p(column, y) for column in X.T])


def test_a_feature_that_one_class_lacks_is_no_test():
    y = np.arange(40) < 20
    X = np.column_stack([np.where(y, np.nan, np.arange(40)), np.where(y, np.arange(40) % 2, np.nan), np.arange(40)])
    p_values = own_p_values(X, y)
    np.testing.assert_allclose(fdr_adjusted(p_values), [np.nan, np.nan, scipy_p(X[:, 2], y)])
