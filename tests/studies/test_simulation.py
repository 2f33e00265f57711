import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import mcf
from mcf.settings.imbalance import SimulationSettings
from mcf.studies.simulation import Condition, conditions_of
from mcf.views.simulation import grid_table, simulation_charts


@pytest.mark.parametrize(("theta", "correlation"), [(0.85, 0), (0.95, 0), (0.85, 0.6)])
def test_the_true_rule_reaches_theta_and_no_linear_rule_does_better(theta, correlation):
    X, y = Condition(theta, 10, 20, 380, correlation).draw(15_000, 15_000, np.random.default_rng(0))
    assert roc_auc_score(y, X[:, :20].sum(axis=1)) == pytest.approx(theta, abs=0.005)
    assert roc_auc_score(y, X @ np.linalg.lstsq(X - X.mean(axis=0), y * 1.0)[0]) == pytest.approx(theta, abs=0.005)
    assert np.cov(X[~y][:, :2].T) == pytest.approx(np.array([[1, correlation], [correlation, 1]]), abs=0.04)


def test_the_default_grid_is_the_papers():
    conditions = conditions_of(SimulationSettings())
    assert len(conditions) == 16
    assert {each.minority / each.majority for each in conditions} == {1 / 19, 1 / 9, 1 / 4, 2 / 3}
    cohort, split = conditions[-4].sample(0, 0)
    assert (cohort.X.shape, len(split.test), cohort.y[split.train].sum(), cohort.y[split.test].sum()) == (
        (800, 520),
        400,
        20,
        20,
    )


def test_a_condition_gives_the_same_numbers_alone_and_in_a_grid():
    shared = {"methods": ["svm", "shrinkage"], "repeats": 3, "theta": 0.85, "minority": 100}
    grid = mcf.simulate(**shared, noise=[0, 30], majority=[100, 300], jobs=2)
    alone = mcf.simulate(**shared, noise=30, majority=300, jobs=1)
    assert grid.summary["auc"].tolist()[-2:] == alone.summary["auc"].tolist()
    assert grid_table(grid)["Ratio"].tolist() == ["1:1", "1:3"] * 2
    assert [len(simulation_charts(each)) for each in (grid, alone)] == [2, 1]
    first = alone.predictions.query("method == 'svm'")
    assert roc_auc_score(first["outcome"], first["score"]) == pytest.approx(alone.aucs.loc[0, "auc"])


@pytest.mark.parametrize(
    "options", [{"theta": 1}, {"noise": -1}, {"minority": [20, 40]}, {"minority": 1}, {"repeats": 0}, {"seed": -1}]
)
def test_impossible_conditions_are_refused(options):
    with pytest.raises(mcf.InputError):
        mcf.simulate(**options)
