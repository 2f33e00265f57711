import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from sklearn import metrics

from mcf.stats.confusion import confusion_counts
from mcf.stats.effects import correlations, standardised_differences
from mcf.stats.evidence import Evidence
from mcf.stats.intervals import corrected_mean
from mcf.stats.multiplicity import fdr_adjusted
from mcf.stats.roc import RATE_GRID, auc, column_aucs, roc_on_grid
from mcf.stats.stability import nogueira_index


def gappy(seed):
    rng = np.random.default_rng(seed)
    X = np.hstack([rng.integers(0, 2, (80, 3)), rng.integers(-2, 4, (80, 3)), rng.normal(size=(80, 3))])
    X[rng.random(X.shape) < 0.1] = np.nan
    return X, rng.random(80) < 0.4


@pytest.mark.parametrize("seed", range(5))
def test_auc_and_curve_agree_with_scikit_learn_under_ties(seed):
    rng = np.random.default_rng(seed)
    y = rng.permutation(70) < 20
    scores = rng.integers(0, 9, 70) + 2.0 * y
    assert auc(y, scores) == pytest.approx(metrics.roc_auc_score(y, scores))
    assert roc_on_grid(y, scores) == pytest.approx(np.interp(RATE_GRID, *metrics.roc_curve(y, scores)[:2]))


def test_an_auc_below_chance_stays_there():
    assert auc(np.array([True, False]), np.array([0.0, 1.0])) == 0


@pytest.mark.parametrize("kind", [np.asarray, sparse.csr_array])
def test_column_measures_leave_gaps_out(kind):
    X, y = gappy(1)
    frame = pd.DataFrame(X)
    theirs = [metrics.roc_auc_score(y[~np.isnan(x)], x[~np.isnan(x)]) for x in X.T]
    spread = np.sqrt((frame[y].var() + frame[~y].var()) / 2)
    assert column_aucs(kind(X), y) == pytest.approx(theirs)
    assert standardised_differences(kind(X), y) == pytest.approx(list((frame[y].mean() - frame[~y].mean()) / spread))
    assert correlations(kind(X), X[:, 7]) == pytest.approx(list(frame.corr()[7]))


def test_corrected_interval_is_nadeau_and_bengios():
    values = np.array([0.7, 0.8, 0.75, 0.72, 0.78])
    low, high = stats.t.interval(0.95, 4, values.mean(), np.sqrt(values.var(ddof=1) * (1 / 5 + 1 / 4)))
    estimate = corrected_mean(values, 1 / 4)
    assert (estimate.low, estimate.high) == pytest.approx((low, high))
    assert corrected_mean(np.array([1.0, 0.6]), 1).high == 1
    assert np.isnan(corrected_mean(values[:1], 1).low)


def test_confusion_measures_count_every_patient_once():
    rng = np.random.default_rng(0)
    y, flagged = rng.random((2, 5, 20)) < 0.3
    flagged[0] = False
    measures = Evidence(y.sum(), (~y).sum(), 1 / 4).calls(confusion_counts(y, flagged))
    for name in ("precision", "recall", "f1", "accuracy"):
        assert measures[name].value == pytest.approx(getattr(metrics, f"{name}_score")(y.ravel(), flagged.ravel()))
        assert measures[name].low < measures[name].value < measures[name].high


def test_precision_is_undefined_when_nobody_is_flagged():
    y = np.tile([True, False], (3, 1))
    assert np.isnan(Evidence(3, 3, 0.5).calls(confusion_counts(y, np.zeros_like(y)))["precision"].value)


def test_fdr_agrees_with_scipy():
    p_values = np.random.default_rng(0).random(200).round(2) ** 3
    assert fdr_adjusted(p_values) == pytest.approx(stats.false_discovery_control(p_values))


def test_stability_of_equal_sized_lists_is_kunchevas_index():
    rng = np.random.default_rng(0)
    lists = [set(rng.choice(15, 6, replace=False)) for _ in range(8)]
    pairs = [(len(a & b) * 40 - 36) / (6 * 34) for i, a in enumerate(lists) for b in lists[:i]]
    times = np.bincount([feature for chosen in lists for feature in chosen])
    assert nogueira_index(times, 8, 40) == pytest.approx(np.mean(pairs))
