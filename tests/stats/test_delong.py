import numpy as np
import pandas as pd
import pytest

from mcf.stats.delong import delong_interval, delong_variance, placements
from mcf.stats.thresholds import youden_threshold


@pytest.fixture(scope="module")
def asah(public_data):
    table = pd.read_csv(public_data / "reference" / "aSAH.csv")
    return (table["outcome"] == "Poor").to_numpy(), {name: table[name].to_numpy() for name in table}


def test_variance_and_interval_match_proc(asah):
    y, markers = asah
    ndka = delong_interval(y, markers["ndka"])
    assert delong_interval(y, markers["wfns"]).value == pytest.approx(0.823678861788618, abs=1e-12)
    assert delong_variance(y, markers["wfns"]) == pytest.approx(0.00146991470882363, abs=1e-14)
    expected = [0.611957994579946, 0.501244999271703, 0.722670989888189]
    assert [ndka.value, ndka.low, ndka.high] == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize(("rival", "z"), [("s100b", 2.20898359144091), ("ndka", 2.79777591868904)])
def test_each_patients_placement_gives_procs_paired_test(asah, rival, z):
    y, markers = asah
    gaps = list(map(np.subtract, placements(y, markers["wfns"]), placements(y, markers[rival])))
    assert gaps[0].mean() / np.sqrt(sum(gap.var(ddof=1) / len(gap) for gap in gaps)) == pytest.approx(z, abs=1e-12)


def test_the_panels_threshold_rule_matches_proc(asah):
    y, markers = asah
    threshold = youden_threshold(y, markers["s100b"])
    flagged = markers["s100b"] > threshold
    assert (threshold, flagged[y].sum(), (~flagged[~y]).sum()) == pytest.approx((0.205, 26, 58))


def test_variance_equals_the_definition_over_all_pairs():
    rng = np.random.default_rng(0)
    y = rng.random(60) < 0.3
    scores = rng.integers(0, 6, 60) + y
    wins = (np.sign(scores[y][:, None] - scores[~y]) + 1) / 2
    expected = wins.mean(axis=1).var(ddof=1) / y.sum() + wins.mean(axis=0).var(ddof=1) / (~y).sum()
    assert delong_variance(y, scores) == pytest.approx(expected)


def test_perfect_separation_still_has_an_interval():
    found = delong_interval(np.arange(12) >= 6, np.arange(12.0))
    assert found.low < 0.85 < found.high == found.value == 1


def test_one_swapped_pair_does_not_narrow_the_interval():
    scores = np.arange(12.0)
    scores[[5, 6]] = 6, 5
    assert delong_interval(np.arange(12) >= 6, scores).low < delong_interval(np.arange(12) >= 6, np.arange(12.0)).low


def test_one_event_gives_no_interval():
    assert np.isnan(delong_interval(np.arange(9) == 4, np.arange(9.0)).low)
