import numpy as np
import pytest
from scipy.stats import binomtest

from mcf.stats.evidence import Evidence
from mcf.stats.intervals import corrected_mean


def wilson(hits, patients):
    return pytest.approx(tuple(binomtest(hits, patients).proportion_ci(method="wilson")))


@pytest.mark.parametrize("measure", [Evidence.auc, Evidence.auc_difference, Evidence.average_precision])
@pytest.mark.parametrize("value", [0, 0.1, 0.773, 1])
def test_splits_that_agree_still_give_a_width_that_shrinks_with_patients(measure, value):
    few, many = (measure(Evidence(count, count, 1), np.full(2, value)) for count in (15, 5000))
    assert few.high - few.low > 0.08 and 0 < many.high - many.low < 0.03
    assert few.low <= many.low <= value <= many.high <= few.high


def test_splits_that_disagree_keep_the_corrected_interval():
    folds = np.linspace(0.5, 0.9, 10)
    found, corrected = Evidence(500, 500, 1 / 9).auc(folds), corrected_mean(folds, 1 / 9)
    assert (found.low, found.high) == (corrected.low, corrected.high)


def test_two_perfect_methods_may_differ_by_as_much_as_either_may_fall_short():
    evidence = Evidence(12, 30, 1)
    shortfall, difference = 1 - evidence.auc(np.ones(3)).low, evidence.auc_difference(np.zeros(3))
    assert (difference.low, difference.high) == pytest.approx((-shortfall, shortfall))


def test_swapping_two_methods_mirrors_the_interval():
    ahead, behind = (Evidence(12, 30, 1).auc_difference(np.full(3, gap)) for gap in (0.2, -0.2))
    assert (ahead.low, ahead.high) == (-behind.high, -behind.low)


def test_calls_that_agree_get_wilsons_interval_with_each_patient_counted_once():
    found = Evidence(20, 40, 1).calls(np.tile([8.0, 4, 2, 16], (50, 1)))
    expected = {"recall": (16, 20), "specificity": (32, 40), "precision": (16, 24), "accuracy": (48, 60)}
    for name, counts in expected.items():
        assert (found[name].low, found[name].high) == wilson(*counts)
    assert tuple(limit / (2 - limit) for limit in (found["f1"].low, found["f1"].high)) == wilson(16, 28)
