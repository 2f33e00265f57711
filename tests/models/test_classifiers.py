"""One contract for every classifier, then what makes each the method that its name says."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from scipy.special import expit
from sklearn.ensemble import RandomForestClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeRegressor

from mcf.errors import InputError
from mcf.models import radial_svm
from mcf.models.classifiers import CLASSIFIERS
from mcf.models.shrinkage import posterior_mean_squares
from mcf.models.training import TrainingSet
from mcf.models.trees import xgboost_contributions
from mcf.selectors import SelectorSettings, fit_scaling
from mcf.settings.models import ModelSettings
from mcf.stats.roc import auc

QUICK = ModelSettings(xgboost_trees=60, sgbt_trees=60, rf_trees=40)


def training(X, y, settings=QUICK):
    filled = np.nan_to_num(X) if isinstance(X, np.ndarray) else X
    return TrainingSet(X, y, np.ones(len(y)), fit_scaling(filled, SelectorSettings()), settings, "recommended", seed=0)


def patients(seed, n=300, p=6):
    rng = np.random.default_rng(seed)
    y = rng.random(n) < 0.2
    return rng.normal(size=(n, p)) + 2.0 * np.outer(y, np.arange(p) == 0), y


(X, Y), (X_NEW, Y_NEW) = patients(0), patients(1)


@pytest.mark.parametrize("key", CLASSIFIERS)
@pytest.mark.parametrize("stored", [np.asarray, lambda X: sparse.csr_array(np.maximum(X - 0.5, 0))])
def test_learns_a_signal_and_scores_each_row_on_its_own(key, stored):
    score, known = CLASSIFIERS[key].score, training(stored(X), Y)
    scores = score(known, stored(X_NEW))
    assert auc(Y_NEW, scores) > 0.8
    assert score(known, stored(X_NEW[:7])) == pytest.approx(scores[:7])
    if CLASSIFIERS[key].gives_risks:
        assert expit(scores).mean() == pytest.approx(Y.mean(), abs=0.05)


@pytest.mark.parametrize("key", CLASSIFIERS)
def test_weights_raise_the_scores_and_constant_features_rank_nobody(key):
    score, known = CLASSIFIERS[key].score, training(X, Y, replace(QUICK, rf_leaf=30))
    weighted = replace(known, weights=0.5 / np.where(Y, Y.mean(), 1 - Y.mean()))
    assert score(weighted, X_NEW).mean() > score(known, X_NEW).mean()
    assert auc(Y_NEW, score(training(np.ones_like(X), Y), np.ones_like(X_NEW))) == 0.5


@pytest.mark.parametrize("key", ["xgboost", "sgbt", "forest", "rbf-svm"])
def test_the_curved_methods_learn_an_interaction(key):
    known = training(X, X[:, 1] * X[:, 2] > 0)
    assert auc(X_NEW[:, 1] * X_NEW[:, 2] > 0, CLASSIFIERS[key].score(known, X_NEW)) > 0.85


@pytest.mark.parametrize("key", ["xgboost", "sgbt", "forest"])
def test_trees_learn_from_a_very_wide_table(key):
    y = np.arange(60) < 20
    known, new = np.random.default_rng(0).normal(size=(2, 60, 5_100)) + 1.5 * np.outer(y, np.arange(5_100) < 300)
    scores = CLASSIFIERS[key].score(training(known, y), new)
    assert auc(y, scores) > 0.85
    assert expit(scores).mean() == pytest.approx(1 / 3, abs=0.15)


@pytest.mark.parametrize("stored", [np.asarray, sparse.csr_array])
def test_the_forest_on_a_long_table_is_as_good_as_scikit_learns(stored):
    # Many weak markers: with a single one, any forest's AUC swings by 0.02 with its seed.
    y = np.arange(1_200) % 5 == 0
    levels = np.random.default_rng(0).normal(size=(2, 1_200, 330)) + 0.6 * np.outer(y, np.arange(330) % 11 == 0)
    known, new = np.maximum(levels - 0.5, 0)
    plain = RandomForestClassifier(100, random_state=0).fit(known, y).predict_proba(new)[:, 1]
    scores = CLASSIFIERS["forest"].score(training(stored(known), y, ModelSettings(rf_trees=100)), stored(new))
    assert auc(y, scores) > auc(y, plain) - 0.02
    assert expit(scores).mean() == pytest.approx(y.mean(), abs=0.03)


def test_the_svm_is_libsvms_radial_one():
    scaler = StandardScaler().fit(X)
    expected = SVC().fit(scaler.transform(X), Y).decision_function(scaler.transform(X_NEW))
    assert CLASSIFIERS["rbf-svm"].score(training(X, Y), X_NEW) == pytest.approx(expected, abs=5e-3)


def test_past_its_limit_the_svm_learns_from_a_share_of_each_class(monkeypatch):
    whole = radial_svm.rbf_scores(training(X, Y), X_NEW)
    monkeypatch.setattr(radial_svm, "MOST_PATIENTS", 150)
    part = radial_svm.rbf_scores(training(X, Y), X_NEW)
    assert not np.allclose(part, whole)
    assert auc(Y_NEW, part) > 0.8


def test_an_sgbt_step_is_a_least_squares_tree_on_the_gradient():
    x, y = (np.arange(20_000) % 2.0)[:, np.newaxis], np.arange(20_000) % 10 == 1
    expected = DecisionTreeRegressor().fit(x, y - 0.1).predict(x[:2])
    scores = CLASSIFIERS["sgbt"].score(training(x, y, ModelSettings(sgbt_trees=1, sgbt_rate=1)), x[:2])
    # A second-order step would be 11 times as long.
    assert scores - np.log(1 / 9) == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("stored", [np.asarray, sparse.csr_array])
def test_xgboost_tells_a_gap_from_a_zero(stored):
    gapped = stored(np.where(Y, np.nan, np.arange(len(Y)) % 2)[:, np.newaxis])
    known = replace(training(X[:, :1], Y), X=gapped)
    assert auc(Y, CLASSIFIERS["xgboost"].score(known, gapped)) == 1


def test_xgboost_learns_from_three_events_and_bears_huge_values():
    y = np.arange(200) < 3
    x = 1e300 * (np.arange(200) < 20)[:, np.newaxis]
    assert auc(y, CLASSIFIERS["xgboost"].score(replace(training(X[:200, :1], y), X=x), x)) > 0.95


def test_shap_values_add_up_to_the_score():
    known = training(X, Y)
    total = xgboost_contributions(known, X_NEW).sum(axis=1)
    assert total == pytest.approx(CLASSIFIERS["xgboost"].score(known, X_NEW), abs=1e-4)


def test_empirical_bayes_finds_the_posterior_under_the_true_prior():
    z = np.random.default_rng(0).normal(np.where(np.arange(20_000) < 2_000, 3, 0))
    chance = expit(np.log(1 / 9) + 3 * z - 4.5)
    assert np.abs(posterior_mean_squares(z) - 9 * chance).mean() < 0.15


def test_shrinkage_beats_plain_ridge_among_much_noise():
    (wide, y), (wide_new, y_new) = patients(2, p=400), patients(3, p=400)
    plain, shrunk = (
        auc(y_new, CLASSIFIERS[key].score(training(wide, y), wide_new)) for key in ("logistic", "shrinkage")
    )
    assert shrunk > plain + 0.05


@pytest.mark.parametrize("setting", [{"rf_trees": 0}, {"xgboost_depth": 2.5}, {"svm_cost": np.nan}, {"rf_leaf": "2"}])
def test_a_bad_setting_is_named(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        ModelSettings(**setting)
