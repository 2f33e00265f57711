import numpy as np
import pandas as pd
import pytest

from mcf.stats.calibration import brier
from mcf.stats.cox import Cox, RiskSets
from mcf.stats.likelihood import maximise
from mcf.stats.roc import RATE_GRID
from mcf.stats.target import TimeToEvent, TwoClasses


@pytest.fixture
def sksurv():
    for module in ("linear_model", "metrics", "nonparametric", "util"):
        pytest.importorskip(f"sksurv.{module}")
    return pytest.importorskip("sksurv")


def tied(seed, apart=0.0):
    """Whole times from 0 up. `apart` moves the censorings later, off the events' times."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(300, 3)).round(1)
    due, left = rng.exponential(8 * np.exp(-X @ [0.8, -0.4, 0])).round(), rng.exponential(12, 300).round() + apart
    return X, TimeToEvent(due <= left, np.minimum(due, left), 5.0)


@pytest.mark.parametrize("seed", range(3))
def test_curves_concordance_and_cox_agree_with_scikit_survival_on_ties(sksurv, seed):
    X, target = tied(seed)
    table, outcome = target.life_table, (target.events, target.time)
    assert table.survival(table.times) == pytest.approx(sksurv.nonparametric.kaplan_meier_estimator(*outcome)[1])
    assert table.followed(table.times) == pytest.approx(
        sksurv.nonparametric.kaplan_meier_estimator(*outcome, reverse=True)[1]
    )
    assert table.hazard(table.times) == pytest.approx(sksurv.nonparametric.nelson_aalen_estimator(*outcome)[1])
    assert target.concordances(X.T) == pytest.approx(
        [sksurv.metrics.concordance_index_censored(*outcome, x)[0] for x in X.T]
    )
    theirs = (
        sksurv.linear_model.CoxPHSurvivalAnalysis(2.0, ties="efron")
        .fit(X, sksurv.util.Surv.from_arrays(*outcome))
        .coef_
    )
    ours = maximise(Cox(X, RiskSets(target.time, target.events), 2.0), np.zeros(3))
    assert ours.parameters == pytest.approx(theirs, abs=1e-5)


@pytest.mark.parametrize("seed", range(3))
def test_the_auc_at_the_horizon_agrees_with_scikit_survival(sksurv, seed):
    # Where an event and a censoring tie, scikit-survival weighs the event otherwise than R does.
    X, target = tied(seed, apart=0.5)
    outcome = sksurv.util.Surv.from_arrays(target.events, target.time)
    assert target.aucs(X.T) == pytest.approx(
        [sksurv.metrics.cumulative_dynamic_auc(outcome, outcome, x, 5.0)[0][0] for x in X.T]
    )
    assert np.trapezoid(target.roc(X[:, 0]), RATE_GRID) == pytest.approx(target.aucs(X.T)[0], abs=0.003)


def test_without_censoring_the_horizon_makes_two_classes():
    X, target = tied(0)
    whole = TimeToEvent(np.ones(300, bool), target.time, 5.0)
    classes = TwoClasses(target.time <= 5)
    assert whole.aucs(X.T) == pytest.approx(classes.aucs(X.T))
    right, pairs = classes.pair_counts(X[:, 0])
    assert right.sum() / pairs.sum() == pytest.approx(classes.aucs(X.T)[0])


def test_rotterdam_s_model_and_its_validation_on_gbsg_are_r_s(public_data):
    def read(name):
        table = pd.read_csv(public_data / "survival" / f"{name}.csv")
        X = np.column_stack([table.age, table["size"] == "20-50", table["size"] == ">50", table.nodes, table.pgr])
        return X.astype(float), TimeToEvent(table.rfs.to_numpy() == 1, table.days.to_numpy(float), 1825.0)

    (X, rotterdam), (X_new, gbsg) = read("rotterdam"), read("gbsg")
    sets = RiskSets(rotterdam.time, rotterdam.events)
    best = maximise(Cox(X, sets), np.zeros(5))
    assert best.parameters == pytest.approx([0.00537868, 0.37213465, 0.67832991, 0.07383430, -0.00018866], abs=1e-6)
    assert np.sqrt(np.linalg.inv(best.curvature)[3, 3]) == pytest.approx(0.00434860, abs=1e-7)
    scores = (X_new @ best.parameters + sets.log_hazard(X @ best.parameters, 1825)).round(9)
    risks = gbsg.risk_at(scores)
    assert gbsg.concordances(scores[np.newaxis])[0] == pytest.approx(0.6476118, abs=1e-6)
    assert gbsg.aucs(scores[np.newaxis])[0] == pytest.approx(0.690059, abs=1e-6)
    assert brier(gbsg.cases, risks, gbsg.weights) == pytest.approx(0.224181, abs=1e-6)
    assert [risks[0], risks.mean()] == pytest.approx([0.340606, 0.505175], abs=1e-6)
    assert 1 - gbsg.life_table.survival(1825) == pytest.approx(0.508355, abs=1e-6)
