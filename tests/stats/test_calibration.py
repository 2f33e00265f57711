import numpy as np
import pytest
from scipy.special import expit
from sklearn import calibration, metrics

from mcf.stats.calibration import brier, calibration_curve, calibration_intercept, calibration_slope
from mcf.stats.precision_recall import average_precision, precision_on_grid

rng = np.random.default_rng(0)
ODDS = rng.normal(-2, 1.5, 20_000)
Y = rng.random(len(ODDS)) < expit(ODDS)


def test_curve_and_brier_match_scikit_learn():
    observed, predicted = calibration.calibration_curve(Y, expit(ODDS), n_bins=10, strategy="quantile")
    curve = calibration_curve(Y, expit(ODDS))
    assert curve.observed == pytest.approx(observed)
    assert curve.predicted == pytest.approx(predicted)
    assert brier(Y, expit(ODDS)) == pytest.approx(metrics.brier_score_loss(Y, expit(ODDS)))


def test_slope_and_intercept_recover_a_known_distortion():
    assert calibration_slope(Y, expit(2 * ODDS)) == pytest.approx(0.5, abs=0.02)
    assert calibration_intercept(Y, expit(ODDS + 9)) == pytest.approx(-9, abs=0.06)


def test_weights_act_as_repeated_rows():
    y, risks, times = Y[:300], expit(ODDS[:300]), np.arange(300) % 3 + 1
    for measure in (brier, calibration_slope, calibration_intercept):
        assert measure(y, risks, times * 1.0) == pytest.approx(measure(y.repeat(times), risks.repeat(times)))


def test_separated_or_equal_risks_have_no_slope():
    y = np.array([False, False, True, True])
    assert np.isnan(calibration_slope(y, np.array([0, 0.2, 0.7, 1])))
    assert np.isnan(calibration_slope(y, np.full(4, 0.5)))
    assert calibration_curve(y, np.full(4, 0.5)).patients.tolist() == [4]


def test_precision_matches_scikit_learn_with_ties():
    y, scores = Y[:500], ODDS[:500].round(1)
    assert average_precision(y, scores) == pytest.approx(metrics.average_precision_score(y, scores))
    precision, recall, _ = metrics.precision_recall_curve(y, scores)
    assert precision_on_grid(y, scores)[[100, 200]] == pytest.approx([precision[recall >= r][-1] for r in (0.5, 1)])
