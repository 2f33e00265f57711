import numpy as np
import pytest
from scipy import optimize, sparse

from mcf.linear.design import build_design
from mcf.linear.scaling import Scaling
from mcf.selectors import SELECTORS, Ranker, SelectorSettings
from mcf.selectors.bins import bin_features
from mcf.selectors.cox_lasso import SHARES, CoxLasso
from mcf.selectors.tree import TreeVoter
from mcf.selectors.voters import ResidualSvmVoter
from mcf.stats.cox import Cox, RiskSets
from mcf.stats.likelihood import maximise
from mcf.stats.target import TimeToEvent


def table(n=400, p=12):
    """Columns 0 and 1 raise the hazard. Column 2 only shortens the follow-up, so it predicts the event flag."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, p))
    X[:, 5:] *= rng.random((n, p - 5)) < 0.2
    event, leaving = rng.exponential(np.exp(-0.7 * X[:, 0] - 0.7 * X[:, 1])), rng.exponential(np.exp(-1.5 * X[:, 2]))
    return X, TimeToEvent(event <= leaving, np.minimum(event, leaving), 0.5)


def plain_design(X):
    return build_design(X, Scaling(X.mean(axis=0), np.ones(X.shape[1])))


@pytest.mark.parametrize("stored", [np.asarray, sparse.csr_array])
def test_the_filter_is_the_score_test_summed_over_tied_risk_sets(stored):
    X, target = table()
    X[:, 3], X[:, 4] = 7.1, X[:, 4] + 1e6
    time = target.time.round(1)
    found = Ranker(stored(X), TimeToEvent(target.events, time, 0.5), SelectorSettings()).chi_square
    sets = [(X[row], X[time >= time[row]]) for row in np.flatnonzero(target.events)]
    pull, information = sum(x - rest.mean(axis=0) for x, rest in sets), sum(rest.var(axis=0) for _, rest in sets)
    assert np.delete(found.statistic, 3) == pytest.approx(np.delete(pull**2, 3) / np.delete(information, 3), rel=1e-5)
    assert found.order[-1] == 3


@pytest.mark.parametrize("stored", [np.asarray, sparse.csr_array])
def test_beside_a_baseline_the_filter_tests_what_a_feature_adds(stored):
    X, target = table()
    X[:, 3], X[:, 4] = X[:, 0] + 0.3 * X[:, 3], 2 * X[:, 0]
    ranker, sets = Ranker(stored(X), target, SelectorSettings(), np.array([0])), RiskSets(target.time, target.events)
    null = np.append(maximise(Cox(X[:, :1], sets), np.zeros(1)).parameters, 0)
    for column in (1, 3, 6):
        point = Cox(X[:, [0, column]], sets)(null)
        expected = point.gradient @ np.linalg.solve(point.curvature, point.gradient)
        assert ranker.chi_square.statistic[column] == pytest.approx(expected, rel=0.01, abs=0.001)
    assert ranker.chi_square.statistic[4] == 0
    assert {ranker.ranked(key)[0] for key in SELECTORS} == {1}


@pytest.mark.parametrize("preset", ["recommended", "published"])
@pytest.mark.parametrize("n", [400, 1200])
def test_no_selector_takes_short_follow_up_for_low_risk(preset, n):
    X, target = table(n)
    assert Ranker(X, target.events, SelectorSettings()).order("chi2")[0] == 2
    ranker = Ranker(X, target, SelectorSettings(preset=preset))
    assert {key: set(ranker.ranked(key)[:2]) for key in SELECTORS} == {key: {0, 1} for key in SELECTORS}


def test_the_svm_stays_at_its_optimum_as_features_leave():
    X, target = table()
    voter, margins = ResidualSvmVoter(plain_design(X), target.residuals, 0.1), target.residuals / target.residuals.std()
    for left in (12, 11, 3):
        Z = np.column_stack([(X - X.mean(axis=0))[:, :left], np.ones(len(X))])

        def cost(w, Z=Z):
            return 5 * w @ w + (np.maximum(np.abs(margins) - np.sign(margins) * (Z @ w), 0) ** 2).sum()

        best = optimize.minimize(cost, np.zeros(left + 1)).x
        assert voter.scores(np.arange(left)) == pytest.approx(np.abs(best[:-1]), abs=1e-4)


def test_the_tree_gains_nearly_the_poisson_deviance():
    X, target = table()
    high = X[:, 0] > 0
    gain = TreeVoter(bin_features(high[:, None] * 1.0), target.events, exposure=target.exposure).scores(np.arange(1))
    sides = [(target.events[side].sum(), target.exposure[side].sum()) for side in (high, ~high)]
    assert gain[0] * len(X) == pytest.approx(sum(seen * np.log2(seen / due) for seen, due in sides), rel=0.1)


def test_the_cox_lasso_meets_its_optimality_conditions():
    X, target = table()
    lasso = CoxLasso.fit(plain_design(X), target, np.zeros(len(X)))
    likelihood = Cox(X, RiskSets(target.time, target.events))
    largest = np.abs(likelihood(np.zeros(12)).gradient).max()
    for share, weights in zip(SHARES, lasso.weights, strict=False):
        pull = likelihood(weights).gradient / (share * largest)
        assert pull[weights != 0] == pytest.approx(np.sign(weights[weights != 0]), abs=0.01)
        assert np.abs(pull).max() < 1.01
    assert set(lasso.path.features[:2]) == {0, 1}


def test_with_ample_events_elimination_prefers_a_new_signal_to_copies_of_a_stronger_one():
    rng = np.random.default_rng(0)
    signals = rng.normal(size=(600, 2))
    X = np.column_stack([signals[:, 1], signals[:, :1] + 0.3 * rng.normal(size=(600, 6))])
    target = TimeToEvent(np.ones(600, bool), rng.exponential(np.exp(-signals @ [0.8, 0.5])), 1.0)
    ranker = Ranker(X, target, SelectorSettings())
    assert ranker.ranked("chi2")[-1] == 0
    assert 0 in ranker.ranked("mcf-rfe")[:2]
