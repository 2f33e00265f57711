import numpy as np
import pandas as pd
import pytest

from mcf.stats.thresholds import (
    Thousand,
    call_rates,
    cross_fitted_thresholds,
    of_thousand,
    once_each,
    predictive_values,
    youden_threshold,
)


def test_youden_matches_proc(public_data):
    table = pd.read_csv(public_data / "reference" / "aSAH.csv")
    y, scores = (table["outcome"] == "Poor").to_numpy(), table["s100b"].to_numpy()
    threshold = youden_threshold(y, scores)
    assert threshold == pytest.approx(0.205)
    assert call_rates(y, scores > threshold, np.ones(len(y))) == pytest.approx((26 / 41, 58 / 72))


@pytest.mark.parametrize("seed", range(5))
def test_no_cut_beats_youdens(seed):
    rng = np.random.default_rng(seed)
    y = rng.random(60) < 0.3
    scores = (rng.normal(size=60) + y).round(1)
    sums = [sum(call_rates(y, scores > cut, np.ones(60))) for cut in [youden_threshold(y, scores), *scores]]
    assert sums[0] == pytest.approx(max(sums))


def test_equal_scores_flag_nobody_and_one_class_has_no_threshold():
    assert youden_threshold(np.array([True, False]), np.array([0.3, 0.3])) == 0.3
    assert np.isnan(youden_threshold(np.array([False, False]), np.array([0.1, 0.3])))


def test_a_parts_own_scores_never_move_its_threshold():
    rng = np.random.default_rng(0)
    y, scores, parts = rng.random(200) < 0.2, rng.normal(size=200), np.arange(200) % 5
    before = cross_fitted_thresholds(y, scores, parts)
    after = cross_fitted_thresholds(y, np.where(parts == 0, 5.0 * y, scores), parts)
    assert np.array_equal(before[parts == 0], after[parts == 0])
    assert not np.array_equal(before, after)


def test_a_patient_scored_three_times_counts_once():
    patients = np.array([0, 0, 0, 1, 2])
    y, flagged = patients < 2, np.array([True, True, True, False, False])
    assert call_rates(y, flagged, once_each(patients)) == pytest.approx((0.5, 1))


def test_a_rare_outcome_makes_most_alarms_false():
    assert of_thousand(0.9, 0.8, 0.05) == Thousand(caught=45, missed=5, false_alarms=190, cleared=760)
    assert predictive_values(0.9, 0.8, 0.05) == pytest.approx((45 / 235, 760 / 765))
    assert np.isnan(predictive_values(0, 1, 0.05)[0])
