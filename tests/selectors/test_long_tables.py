"""The shortcuts beyond 1,000 patients, against scikit-learn's exact fits."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from mcf.models.linear import LinearFits
from mcf.selectors import PAPER_SELECTORS, Ranker, SelectorSettings, fit_scaling
from mcf.selectors.bins import bin_features
from mcf.selectors.tree import TreeVoter
from mcf.views.methods import shortcuts_text


def table(n=3000, p=16):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, p)) + 0.5 * rng.normal(size=(n, 1))
    X[:, 1::2] *= rng.random((n, p // 2)) < 0.6
    return X, X[:, :4] @ [1.0, -1.0, 0.8, 0.8] + rng.logistic(size=n) > 1


def test_bands_hold_equal_counts_of_neighbouring_values_of_one_sign():
    values = table()[0][:, [1]]
    bins = bin_features(values, 32)
    bands = sorted(np.split(values[bins.rows, 0], bins.bin_starts[1:-1]), key=min)
    assert len(bands) == 33
    assert max(map(len, bands)) <= np.count_nonzero(values) / 32 + 1
    assert all(band.min() * band.max() > 0 for band in bands)
    np.testing.assert_array_equal(np.concatenate(list(map(np.sort, bands))), np.sort(values[values != 0]))


def test_a_shallow_tree_gains_what_scikit_learns_does():
    X, y = table(p=4)
    X = X.round()
    plain = DecisionTreeClassifier(criterion="entropy", min_samples_split=int(0.05 * y.sum()), random_state=0).fit(X, y)
    scores = TreeVoter(bin_features(X), y, shallow=True).scores(np.arange(4))
    expected = plain.tree_.compute_feature_importances(normalize=False)
    assert scores.sum() == pytest.approx(expected.sum(), abs=1e-9)
    # scikit-learn gives a tied split to a feature at random.
    np.testing.assert_allclose(scores, expected, atol=1e-3)


def test_the_lazy_svm_stays_close_to_a_fresh_fit_in_every_round():
    X, y = table()
    ranker = Ranker(X, y, SelectorSettings())
    for past in ranker.rounds():
        plain = LinearSVC(C=0.5 / len(y), tol=1e-8).fit(ranker.scaling.apply(X)[:, past.survivors], y)
        np.testing.assert_allclose(past.scores["aw-svm"], np.abs(plain.coef_[0]), atol=2e-3)


def test_rankings_find_the_markers_whatever_the_order_of_rows_or_the_storage():
    X, y = table()
    rows = np.random.default_rng(1).permutation(len(y))
    ranker, other = Ranker(X, y, SelectorSettings()), Ranker(sparse.csr_array(X[rows]), y[rows], SelectorSettings())
    assert set(ranker.order("mcf-rfe")[:4]) == {0, 1, 2, 3}
    for key in PAPER_SELECTORS:
        assert ranker.order(key).tolist() == other.order(key).tolist(), key


@pytest.mark.parametrize(("loss", "plain"), [("logistic", LogisticRegression), ("svm", LinearSVC)])
def test_a_rough_fit_is_close_and_depends_on_its_features_alone(loss, plain):
    X, y = table()
    scaling, order = fit_scaling(X, SelectorSettings()), np.arange(16)
    scores = LinearFits(X, y, scaling, rough=True).scores(loss, order, [(2, 0.05), (8, 0.05), (16, 0.05)], X)[1]
    alone = LinearFits(X, y, scaling, rough=True).scores(loss, order[7::-1], [(8, 0.05)], X)[0]
    Z = scaling.apply(X)[:, :8]
    assert np.abs(scores - plain(C=0.05, tol=1e-8).fit(Z, y).decision_function(Z)).mean() < 0.01
    np.testing.assert_allclose(scores, alone, atol=1e-9)


@pytest.mark.parametrize(
    ("preset", "n", "said"), [("recommended", 1000, False), ("recommended", 1001, True), ("published", 3000, False)]
)
def test_the_methods_say_when_shortcuts_were_taken(preset, n, said):
    X, y = table(n)
    settings = SelectorSettings(preset)
    assert Ranker(X, y, settings).approximates == said
    assert ("approximations" in shortcuts_text(settings, ["mcf-rfe"], n)) == said
