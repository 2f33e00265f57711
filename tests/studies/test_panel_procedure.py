import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import brier_score_loss, roc_auc_score

import mcf
from mcf.cohort.building import build_cohort
from mcf.cohort.cohort import Cohort
from mcf.cohort.question import Question
from mcf.project.options import changed_options, from_options
from mcf.selectors import SelectorSettings
from mcf.settings.panel import PanelSettings
from mcf.stats.target import TwoClasses
from mcf.studies.panel.choice import choose, concordances, usual_size
from mcf.studies.panel.procedure import fit_procedure
from tests.studies.test_panel import QUICK, patients


def fitted(cohort, **settings):
    return fit_procedure(cohort, np.arange(len(cohort.y)), PanelSettings(**settings))


def simulated(n, features, weights, intercept=0):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, features))
    return Cohort.from_arrays(X, X[:, : len(weights)] @ weights + intercept + rng.logistic(size=n) > 0)


def columns_of(table, **settings):
    cohort = build_cohort(table, Question("ill"))
    return list(cohort.features["column"].iloc[fitted(cohort, **settings).prepared.columns])


@pytest.mark.parametrize("features", [12, 100])
def test_three_strong_markers_give_a_panel_of_three(features):
    assert sorted(fitted(simulated(1000, features, [1.2, 1, 1])).prepared.columns) == [0, 1, 2]


def test_many_markers_give_a_large_panel_from_one_split_of_a_long_table():
    panel = fitted(simulated(4400, 60, [0.4] * 30))
    assert (panel.size, panel.inner_splits) == (30, 1)


def test_few_events_give_a_small_panel_from_every_split():
    cohort = simulated(120, 60, [0.3] * 30, intercept=-3.5)
    panel = fitted(cohort)
    assert panel.size <= cohort.positives < 15 and panel.inner_splits == 5


@pytest.mark.parametrize(("sizes", "events", "size"), [((5, 15, 30), 900, 15), ((5, 15), 9, 5), ((20, 30), 900, 20)])
def test_the_usual_size(sizes, events, size):
    assert usual_size(sizes, events) == size


@pytest.mark.parametrize(("copies", "grouped", "chosen"), [(1, False, 0), (25, False, 1), (25, True, 0)])
def test_the_same_gain_is_taken_only_on_enough_independent_patients(copies, grouped, chosen):
    y = np.arange(60) % 2 == 0
    found = np.random.default_rng(3).normal(size=(2, 60)) + np.outer([1, 1.8], y)
    assert roc_auc_score(y, found[1]) > roc_auc_score(y, found[0]) + 0.02
    right, pairs = np.stack([TwoClasses(y).pair_counts(row) for row in found], axis=1).repeat(copies, axis=-1)
    groups = np.arange(60).repeat(copies) if grouped else np.arange(60 * copies)
    judged = concordances(right, pairs[0], TwoClasses(y.repeat(copies)), groups, 0)
    assert choose(*judged, np.array([5, 5]), 0) == chosen


def test_a_category_enters_whole_as_one_measurement():
    table = patients(400)
    table["site"] = table["site"].mask((table["ill"] == 1) & (table["f"] > -0.3), "west")
    assert sorted(columns_of(table, sizes=(3,))) == ["a", "b", "site", "site", "site"]


def test_a_panel_takes_one_of_several_near_copies_unless_they_are_forced():
    table = patients(400)
    table = table.assign(**{f"a{cap}": table["a"].clip(upper=1.5 + cap / 20) for cap in range(12)})
    table["site_filled"], table["site"] = table["site"], table["site"].mask(table["f"] > 2)
    taken = set(columns_of(table, sizes=(50,)))
    assert sorted(name[0] for name in taken) == [*"abcdefs"]
    assert len({name[0] for name in columns_of(table, sizes=(3,))}) == 3
    assert columns_of(table, sizes=(3,), force=("a", "a1")) == ["a", "a1", "b"]


def test_repeats_count_each_patient_once_and_pool_no_scores():
    table = patients()
    study = mcf.fit_panel(table, "ill", repeats=3, subgroup="site", **QUICK)
    scored, row = study.predictions, study.summary.iloc[0]
    assert len(scored) == 3 * len(table) and not scored.duplicated(["repeat", "row"]).any()
    assert study.subgroups["patients"].sum() == study.held_out.counts["patients"] == len(table)
    assert row["brier"] == pytest.approx(brier_score_loss(scored["outcome"], scored["risk"]))

    def mean_auc(rows):
        return np.mean([roc_auc_score(part["outcome"], part["score"]) for _, part in rows.groupby(["repeat", "fold"])])

    west = scored[table["site"].to_numpy()[scored["row"] - 1] == "west"]
    assert row["auc"] == pytest.approx(mean_auc(scored))
    assert study.subgroups.set_index("subgroup").loc["west", "auc"] == pytest.approx(mean_auc(west))
    pd.testing.assert_frame_equal(study.coefficients, mcf.fit_panel(table, "ill", **QUICK).coefficients)


@pytest.mark.parametrize(
    ("options", "step"), [({"chi2_keep": 9}, 0.1), ({"step": 1}, 1), ({"selection": SelectorSettings()}, 1)]
)
def test_the_step_is_a_tenth_unless_given_and_is_reproduced(options, step):
    settings = from_options(PanelSettings, options)
    assert settings.selection.step == step
    assert from_options(PanelSettings, changed_options(settings)) == settings
