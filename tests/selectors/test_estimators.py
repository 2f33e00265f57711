import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from mcf.errors import InputError
from mcf.selectors import Ranker, SelectorSettings
from mcf.selectors.estimators import AWDT, AWLR, AWSVM, MCFRFE, SVMRFE, ChiSquare

every_estimator = pytest.mark.parametrize("kind", [ChiSquare, AWSVM, AWLR, AWDT, SVMRFE, MCFRFE])


@pytest.fixture
def rare_codes():
    """Distinct columns, many of which tie on every score."""
    rng = np.random.default_rng(0)
    return np.c_[np.eye(40)[:, :20], rng.random((40, 10)) < 0.3], np.arange(40) % 2


@every_estimator
def test_passes_scikit_learns_checks(kind):
    check_estimator(kind(n_features_to_select=2), on_skip=None)


@every_estimator
@pytest.mark.parametrize("store", [np.asarray, sparse.coo_matrix])
def test_shuffling_an_array_changes_nothing(kind, store, rare_codes):
    X, y = rare_codes
    shuffle, ranking = np.random.default_rng(1).permutation(30), kind().fit(X, y).ranking_
    assert sorted(ranking) == list(range(1, 31))
    np.testing.assert_array_equal(kind().fit(store(X[:, shuffle]), y).ranking_, ranking[shuffle])


@every_estimator
def test_the_name_decides_between_identical_columns(kind, rare_codes):
    X, y = rare_codes
    table = pd.DataFrame({"b": y, "c": X[:, -1], "a": y})
    for names in ["abc", "cba"]:
        assert kind(1).fit(table[list(names)], y).get_feature_names_out().tolist() == ["a"]


def test_parameters_reach_the_selector():
    X, y = make_classification(80, 30, random_state=0)
    settings = {"chi2_keep": 22, "step": 0.3, "C": 2.0, "alpha": 0.1}
    table = pd.DataFrame(X, columns=[f"x{j:02}" for j in range(30)])
    expected = Ranker(X, y == 1, SelectorSettings(**settings)).order("mcf-rfe")
    np.testing.assert_array_equal(MCFRFE(**settings).fit(table, y).ranking_.argsort(), expected)


def test_finds_the_signal_inside_a_pipeline():
    X, y = make_classification(200, 60, n_clusters_per_class=1, class_sep=2, random_state=0)
    pipeline = make_pipeline(MCFRFE(3), LogisticRegression())
    assert cross_val_score(pipeline, X, np.where(y, "case", "control"), scoring="roc_auc").mean() > 0.95


@pytest.mark.parametrize(
    ("parameters", "classes", "cause"),
    [
        ({}, 1, "one class"),
        ({}, 3, "3 classes"),
        ({"n_features_to_select": 0}, 2, "n_features_to_select"),
        ({"step": 1.5}, 2, "step"),
        ({"chi2_keep": 0}, 2, "chi2_keep cannot be 0"),
        ({"C": 0}, 2, "penalty C"),
        ({"alpha": float("nan")}, 2, "alpha"),
    ],
)
def test_bad_input_names_its_cause(parameters, classes, cause, rare_codes):
    with pytest.raises(InputError, match=cause):
        MCFRFE(**parameters).fit(rare_codes[0], np.arange(40) % classes)


def test_no_feature_that_the_filter_cut_is_passed_on():
    X = np.random.default_rng(0).normal(size=(40, 600))
    assert MCFRFE(20, chi2_keep=3).fit_transform(X, np.arange(40) % 2).shape == (40, 3)
    assert ChiSquare(550).fit_transform(X, np.arange(40) % 2).shape == (40, 550)
