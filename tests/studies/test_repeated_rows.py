"""A patient's repeated rows are no further evidence for a feature."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from mcf.cohort.building import build_cohort
from mcf.cohort.cohort import Cohort
from mcf.cohort.preparation import Preparation
from mcf.cohort.question import Question
from mcf.cohort.table_one import table_one
from mcf.selectors import SelectorSettings
from mcf.stats.target import TimeToEvent, TwoClasses
from mcf.studies.features import rank_features

PATIENTS, FEATURES = 120, 2000


def effects_of(X, target, patients):
    cohort = replace(Cohort.from_arrays(X, target), groups=patients, patients=patients)
    return rank_features(cohort, [], Preparation(), SelectorSettings()).effects


def outcome(rng, timed):
    events = rng.random(PATIENTS) < 0.4
    return TimeToEvent(events, rng.exponential(size=PATIENTS), 0.7) if timed else TwoClasses(events)


def noise_visits(rng):
    """One to six visits each, which correlate by 0.8. Half of the features are yes/no, and a tenth of cells blank."""
    patients = np.arange(PATIENTS).repeat(rng.integers(1, 7, PATIENTS))
    X = 2 * rng.normal(size=(PATIENTS, FEATURES))[patients] + rng.normal(size=(len(patients), FEATURES))
    X[:, ::2] = X[:, ::2] > 1
    X[rng.random(X.shape) < 0.1] = np.nan
    return X, patients


@pytest.mark.parametrize("timed", [False, True])
def test_one_in_twenty_features_of_noise_has_p_under_5_percent(timed):
    rng = np.random.default_rng(0)
    X, patients = noise_visits(rng)
    target = outcome(rng, timed)[patients]
    found, as_strangers = effects_of(X, target, patients), effects_of(X, target, np.arange(len(X)))
    assert (as_strangers["p_value"] < 0.05).mean() > 0.2
    assert 0.035 < (found["p_value"] < 0.05).mean() < 0.065
    assert (found["fdr"] < 0.05).sum() <= 2 and (as_strangers["fdr"] < 0.05).sum() > 100
    if timed:
        assert 0.93 < ((found["hazard_ratio_low"] < 1) & (found["hazard_ratio_high"] > 1)).mean() < 0.97


@pytest.mark.parametrize("timed", [False, True])
def test_three_copies_of_each_row_say_what_one_does(timed):
    rng, once, thrice = np.random.default_rng(1), np.arange(PATIENTS), np.arange(PATIENTS).repeat(3)
    target = outcome(rng, timed)
    X = rng.normal(size=(PATIENTS, 5)) + np.outer(target.residuals, np.linspace(0, 1, 5))
    # They differ a little by the correction for continuity, or by the rule for tied times.
    expected, found = (effects_of(X[rows], target[rows], rows) for rows in (once, thrice))
    assert expected["p_value"].min() < 0.01
    assert np.log(found["p_value"]).tolist() == pytest.approx(np.log(expected["p_value"]).tolist(), rel=0.05, abs=0.05)
    if timed:
        ends = ["hazard_ratio_low", "hazard_ratio_high"]
        assert found[ends].to_numpy() == pytest.approx(expected[ends].to_numpy(), rel=0.02)


def test_table_1_has_the_p_values_of_one_copy():
    rng = np.random.default_rng(2)
    table = pd.DataFrame(
        {"id": range(PATIENTS), "ill": rng.integers(2, size=PATIENTS), "age": rng.normal(size=PATIENTS)}
    )
    table = table.assign(sex=rng.choice(["f", "m"], PATIENTS), ward=rng.choice(list("abcd"), PATIENTS))
    cohorts = (build_cohort(pd.concat([table] * copies), Question("ill", "1", group="id")) for copies in (1, 3))
    once, thrice = (pd.to_numeric(table_one(each, ["age", "sex", "ward"], True)["p"]).dropna() for each in cohorts)
    assert len(once) == 3 and thrice.tolist() == pytest.approx(once.tolist(), abs=0.005)
