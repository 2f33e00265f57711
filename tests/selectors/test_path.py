import numpy as np
import pytest
from scipy.stats import rankdata
from sklearn.linear_model import lars_path

from mcf.selectors import Ranker, SelectorSettings
from mcf.selectors.path import VOTE, WEIGHT

X = np.random.default_rng(0).normal(size=(90, 120))
Y = X[:, 7] - X[:, 50] + np.random.default_rng(1).normal(size=90) > 0


@pytest.mark.parametrize("step", [1, 0.1, 50])
def test_the_path_has_each_voters_ranks_in_a_few_dozen_rounds(step):
    ranker = Ranker(X, Y, SelectorSettings(step=step))
    path, rounds = ranker.path("mcf-rfe"), {len(now.survivors): now for now in ranker.rounds()}
    assert list(path.features) == list(ranker.ranked("mcf-rfe")[:10])
    assert path.steps[0] == 120 and path.steps[-1] == min(rounds) and len(path.steps) < 36
    for at, now in enumerate(map(rounds.get, path.steps)):
        for voter, scores in now.scores.items():
            ranks = dict(zip(now.survivors, rankdata(-scores.round(9)), strict=True))
            np.testing.assert_equal(path.values[voter][at], [ranks.get(j, np.nan) for j in path.features])
    # A feature leaves in the place that it has in the final ranking.
    assert [ranks[~np.isnan(ranks)][-1] for ranks in path.values[VOTE].T] == list(range(1, 11))


@pytest.mark.parametrize("width", [8, 120])
def test_the_lassos_path_is_scikit_learns(width):
    narrow = X[:, :width]
    ranker = Ranker(narrow, Y, SelectorSettings())
    path, scaled = ranker.path("lasso"), ranker.scaling.apply(narrow)
    penalties, _, weights = lars_path(scaled - scaled.mean(axis=0), Y - Y.mean(), method="lasso")
    kinks = len(path.steps)
    assert list(path.features) == list(ranker.ranked("lasso")[:10]) and path.values[WEIGHT][-1].all()
    np.testing.assert_allclose(path.steps, penalties[:kinks] / penalties[0], atol=1e-8)
    np.testing.assert_allclose(path.values[WEIGHT], weights[path.features, :kinks].T, atol=1e-8)


def test_one_fit_or_two_features_make_no_path():
    assert Ranker(X, Y, SelectorSettings()).path("aw-lr") is None
    assert Ranker(X[:, :2], Y, SelectorSettings()).path("mcf-rfe") is None
