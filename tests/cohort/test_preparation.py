import numpy as np
import pytest
from scipy import sparse
from sklearn.impute import SimpleImputer

from mcf.arrays import dense
from mcf.cohort.preparation import MAX_LEVELS, Preparation, fit_preparation

KINDS = pytest.mark.parametrize("kind", [np.asarray, sparse.csr_array])


def prepared(train, test, **settings):
    return dense(fit_preparation(train, np.arange(train.shape[1]), Preparation(**settings)).apply(test))


@KINDS
def test_gaps_get_the_training_median(kind):
    rng = np.random.default_rng(0)
    train, test = np.where(rng.random((2, 41, 6)) < 0.2, np.nan, rng.integers(0, 50, (2, 41, 6)))
    assert prepared(kind(train), kind(test)) == pytest.approx(
        SimpleImputer(strategy="median").fit(train).transform(test)
    )


@KINDS
def test_logs_and_half_minimum_leave_flags_and_signed_numbers_unlogged(kind):
    train = np.array([[2.0, 1, -1], [8, 1, 5], [0, 0, 3]])
    test = np.array([[np.nan, np.nan, np.nan], [16, 0, 4], [0, 1, -9]])
    expected = [[0, 1, -1], [4, 0, 4], [0, 1, -9]]
    assert prepared(kind(train), kind(test), log=True, impute="half-minimum").tolist() == expected


def test_the_limit_on_gaps_is_judged_on_training_rows():
    train, test = np.array([[1, np.nan], [2, np.nan], [3, 5.0]]), np.array([[np.nan, 7.0]])
    assert prepared(train, test, max_missing=0.5).tolist() == [[2]]


def test_a_category_keeps_its_commonest_training_levels():
    levels = np.repeat(np.arange(100), np.arange(100))
    kept = fit_preparation(np.eye(100)[levels], np.zeros(100, int), Preparation()).columns
    assert list(kept) == list(range(100 - MAX_LEVELS, 100))
