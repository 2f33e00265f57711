"""Reference values are R's: pROC's ci.auc, rms's val.prob and rcspline.eval, glm, prop.test and sandwich's vcovCL."""

import numpy as np
import pytest
from scipy.special import expit

from mcf.stats import validation as v
from tests.stats.second_cohort import second_cohort

FROM_R = {
    1: {
        "slope": (0.59831836, 0.43593231, 0.7607044),
        "intercept": (-0.26987912, -0.51131664, -0.028441597),
        "observed over expected": (0.89616522, 0.79996108, 1.003939),
        "brier": (0.20971493, 0.18640536, 0.23302449),
        "curve's end": (0.73183329, 0.54298586, 0.86241787),
        "auc": (0.73418453, 0.68450009, 0.78386898),
        "ppv": (0.56435644, 0.49540805, 0.63090275),
    },
    3: {
        "slope": (0.84832616, 0.69141118, 1.0052411),
        "intercept": (-0.4658816, -0.67124018, -0.26052302),
        "observed over expected": (0.81981764, 0.74644289, 0.90040507),
        "brier": (0.18468028, 0.16823748, 0.20112308),
        "curve's end": (0.88622556, 0.78438248, 0.94343391),
    },
}


@pytest.mark.parametrize("visits", FROM_R)
def test_values_and_intervals_are_r_s(visits):
    y, log_odds, patients = second_cohort(visits=visits)
    risks = expit(log_odds)
    found = {
        "slope": v.calibration_line(y, log_odds, patients)[1],
        "intercept": v.intercept_estimate(y, log_odds, patients),
        "observed over expected": v.observed_over_expected(y, risks, patients),
        "brier": v.brier_estimate(y, risks, patients),
        "curve's end": v.smooth_calibration(y, log_odds, patients)[1],
        "auc": v.auc_estimate(y, log_odds, patients),
        "ppv": v.share_estimate(y[risks > 0.4], patients[risks > 0.4]),
    }
    for name, expected in FROM_R[visits].items():
        ends = [np.ravel(end)[-1] for end in (found[name].value, found[name].low, found[name].high)]
        assert ends == pytest.approx(expected, abs=1e-6), name


def test_the_line_s_intercept_is_val_prob_s():
    assert v.calibration_line(*second_cohort())[0] == pytest.approx(-0.31000504, abs=1e-6)


@pytest.mark.parametrize("log_odds", [np.arange(10.0), np.zeros(10), 40 + np.arange(10.0)])
def test_separated_or_equal_risks_have_an_intercept_but_no_slope_or_curve(log_odds):
    y, patients = np.arange(10) >= 5, np.arange(10)
    assert np.isnan(v.calibration_line(y, log_odds, patients)[1].value)
    assert not len(v.smooth_calibration(y, log_odds, patients)[0])
    assert expit(log_odds + v.intercept_estimate(y, log_odds, patients).value).sum() == pytest.approx(5)
