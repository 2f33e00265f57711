"""The references are from R's pmsampsize 1.1.3."""

from dataclasses import astuple

import numpy as np
import pytest

from mcf.stats.sample_size import r2_from_auc, survival_max_r2, survival_minimum, two_class_max_r2, two_class_minimum


@pytest.mark.parametrize(
    ("parameters", "r2", "prevalence", "needed", "most"),
    [
        (24, 0.288, 0.174, (623, 662, 221), 0.6032087),
        (149, 0.106, 0.3, (11891, 3920, 323), 0.7052797),
        (1, 0.05, 0.5, (175, 26, 385), 0.75),
        (12, 0.1, 0.03, (1019, 959, 45), 0.2362268),
    ],
)
def test_two_classes(parameters, r2, prevalence, needed, most):
    found = two_class_minimum(parameters, r2, prevalence)
    assert (astuple(found), found.patients) == (needed, max(needed))
    assert two_class_max_r2(prevalence) == pytest.approx(most)


@pytest.mark.parametrize(
    ("parameters", "r2", "rate", "horizon", "follow_up", "needed", "most"),
    [
        (30, 0.051, 0.065, 2, 2.07, (5143, 1039), 0.5547265),
        (10, 0.5, 0.2, 3, 2.5, (124, 171), 0.8160603),
        (8, 0.118, 0.1, 5, 4, (570, 188), 0.78412),
    ],
)
def test_survival(parameters, r2, rate, horizon, follow_up, needed, most):
    found = survival_minimum(parameters, r2, rate, horizon, follow_up)
    assert (found.shrinkage, found.optimism) == needed
    # pmsampsize rounds to whole events among 10,000 patients.
    assert survival_max_r2(rate, follow_up) == pytest.approx(most, abs=2e-4)

    def margin(patients):
        rates = rate + np.array([-1.96, 1.96]) * np.sqrt(rate / (follow_up * patients))
        return abs(np.exp(-rates * horizon) - np.exp(-rate * horizon)).max()

    assert margin(found.overall_risk) <= 0.05 < margin(found.overall_risk - 1)


def test_the_published_survival_example():
    assert survival_minimum(30, 0.051, 0.065, 2, 2.07).patients == 5143


def test_r2_from_an_auc():
    # pmsampsize simulates a million patients for this.
    assert r2_from_auc(0.89, 0.174) == pytest.approx(0.2902, abs=0.002)
    assert r2_from_auc(0.4, 0.3) == pytest.approx(0, abs=1e-12)
    assert r2_from_auc(1, 0.3) == pytest.approx(0.7052797, abs=1e-4)
    assert two_class_minimum(5, r2_from_auc(1, 0.3), 0.3).patients == 323


def test_an_impossible_r2_is_refused():
    with pytest.raises(ValueError, match=r"at most 0\.236"):
        two_class_minimum(5, 0.3, 0.03)
