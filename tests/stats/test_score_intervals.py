import numpy as np
import pytest
from scipy.stats import binomtest

from mcf.stats.intervals import corrected_mean
from mcf.stats.roc import aucs
from mcf.stats.score_intervals import auc_score_interval, cross_validated_auc, share_score_interval


@pytest.mark.parametrize(("hits", "patients"), [(0, 12), (7, 20), (50, 50)])
def test_a_share_gets_wilsons_interval(hits, patients):
    found, expected = (
        share_score_interval(hits / patients, patients),
        binomtest(hits, patients).proportion_ci(0.95, "wilson"),
    )
    assert (found.low, found.high) == pytest.approx(tuple(expected), abs=2e-4)


def test_the_auc_interval_covers_a_high_auc_with_few_patients():
    y = np.arange(40) < 15
    seen = aucs(y, np.random.default_rng(0).normal(size=(400, 40)) + 2.326 * y)
    intervals = [auc_score_interval(own, 15, 25) for own in seen]
    assert np.mean([own.low <= 0.95 <= own.high for own in intervals]) > 0.93


def test_folds_that_all_agree_still_give_a_width_that_shrinks_with_patients():
    few, many = (cross_validated_auc(np.ones(10), 1 / 9, count, count) for count in (15, 500))
    assert few.low < 0.92 and 0.98 < many.low < 1


def test_folds_that_disagree_keep_the_corrected_interval():
    folds = np.linspace(0.5, 0.9, 10)
    found, corrected = cross_validated_auc(folds, 1 / 9, 500, 500), corrected_mean(folds, 1 / 9)
    assert (found.low, found.high) == (corrected.low, corrected.high)
