import numpy as np
import pytest
from scipy.stats import binomtest

from mcf.stats.roc import aucs
from mcf.stats.score_intervals import auc_score_interval, share_score_interval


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
    intervals = [auc_score_interval(each, 15, 25) for each in seen]
    assert np.mean([each.low <= 0.95 <= each.high for each in intervals]) > 0.93
