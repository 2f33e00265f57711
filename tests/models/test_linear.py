import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from mcf.models.linear import LinearFits, fit_linear
from mcf.selectors import SelectorSettings, fit_scaling

either_loss = pytest.mark.parametrize("loss", ["logistic", "svm"])
either_storage = pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])


def draw(n, p, share=0.4):
    rng = np.random.default_rng(p)
    X = np.c_[rng.normal(1000, 5, (n, p // 2)), rng.random((n, p // 2)) < 0.1, np.full(n, 3.0)]
    risk = X[:, 0] / 5 + 2 * X[:, -2] + rng.normal(size=n)
    return X, risk > np.quantile(risk, 1 - share), rng.uniform(0.2, 3, n)


def reference(Z, y, loss, C, weights):
    if loss == "svm":
        model = LinearSVC(C=C, tol=1e-12, dual=False, max_iter=10_000).fit(Z, y, weights)
    else:
        # C goes into the row weights, which every version of scikit-learn takes alike.
        model = LogisticRegression(solver="newton-cg", tol=1e-10).fit(Z, y, C * weights)
    return model.decision_function(Z)


@either_loss
@either_storage
@pytest.mark.parametrize(("preset", "C"), [("recommended", 0.01), ("published", 1.0)])
@pytest.mark.parametrize("shape", [(200, 12), (300, 12, 0.01), (40, 80), (20, 2200), (1500, 12)])
def test_agrees_with_scikit_learn(loss, store, preset, C, shape):
    X, y, weights = draw(*shape)
    scaling = fit_scaling(X, SelectorSettings(preset))
    model = fit_linear(store(X), y, scaling, loss, C, weights)
    np.testing.assert_allclose(model.decision(store(X)), reference(scaling.apply(X), y, loss, C, weights), atol=1e-4)


@either_loss
def test_a_start_changes_no_result(loss):
    X, y, _ = draw(100, 10)
    scaling = fit_scaling(X, SelectorSettings())
    _, warm = LinearFits(X, y, scaling).path(loss, np.arange(11), [(4, 100.0), (11, 1.0)])
    cold = fit_linear(X, y, scaling, loss, 1.0)
    np.testing.assert_allclose(warm.decision(X), cold.decision(X), atol=1e-5)


@either_loss
def test_separable_patients_are_separated_under_a_slight_penalty(loss):
    X, y, _ = draw(30, 60)
    model = fit_linear(X, y, fit_scaling(X, SelectorSettings()), loss, 1e6)
    assert (model.decision(X) * np.where(y, 1, -1)).min() > 0.99


@either_loss
@either_storage
def test_each_size_scores_as_its_own_fit_would(loss, store):
    X, y, _ = draw(150, 20)
    train, y, test = X[:100], y[:100], X[100:]
    scaling, order, sizes = fit_scaling(train, SelectorSettings()), np.arange(21)[::-1], [1, 2, 7, 21, 50]
    scores = LinearFits(store(train), y, scaling).scores(loss, order, [(size, 0.5) for size in sizes], store(test))
    for row, size in zip(scores, sizes, strict=True):
        top = order[:size]
        model = fit_linear(train[:, top], y, scaling.subset(top), loss, 0.5)
        np.testing.assert_allclose(row, model.decision(test[:, top]), atol=1e-5)
