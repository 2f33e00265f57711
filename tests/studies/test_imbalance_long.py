import json
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse, stats
from scipy.special import expit
from sklearn.ensemble import RandomForestClassifier

from mcf.cohort.cohort import Cohort
from mcf.execution.local import Local
from mcf.execution.runner import finish
from mcf.models.classifiers import CLASSIFIERS
from mcf.project.record import read_record
from mcf.selectors import SelectorSettings
from mcf.settings.imbalance import ImbalanceSettings
from mcf.settings.models import ModelSettings
from mcf.stats.roc import auc
from mcf.studies.imbalance.rounds import rounds
from mcf.studies.imbalance.study import plan_imbalance, score_arms
from mcf.studies.splits import halves
from mcf.views.imbalance import imbalance_report
from tests.models.test_classifiers import patients, training

DEFAULT = ImbalanceSettings()


def cohort_of(size, events):
    y = np.arange(size) < events
    return Cohort.from_arrays(np.random.default_rng(0).normal(size=(size, 2)) + 0.67 * y[:, np.newaxis], y)


def test_halves_fall_with_the_events_unless_they_are_asked_for():
    long = cohort_of(8_000, 1_000)
    assert rounds(cohort_of(1_000, 500), DEFAULT) == rounds(cohort_of(8_000, 20), DEFAULT) == 100
    assert 100 > rounds(cohort_of(8_000, 200), DEFAULT) > rounds(long, DEFAULT) > 5
    assert rounds(cohort_of(60_000, 6_000), DEFAULT) == 5
    assert rounds(long, ImbalanceSettings(repeats=37)) == 37
    assert rounds(long, ImbalanceSettings(folds=5)) == 1
    assert rounds(long, ImbalanceSettings(selection=SelectorSettings("published"))) == 100


def test_the_halves_left_out_would_hardly_narrow_the_interval_and_the_report_says_so():
    cohort = cohort_of(3_000, 400)
    used, risk = rounds(cohort, DEFAULT), cohort.X.sum(axis=1)
    spread = np.std([auc(cohort.y[half.test], risk[half.test]) for half in halves(cohort, 300, 0)], ddof=1)
    margins = [spread * stats.t.ppf(0.975, count - 1) * np.sqrt(1 + 1 / count) for count in (used, 100)]
    assert 0.003 < margins[0] - margins[1] < 0.0055
    study = finish(plan_imbalance(cohort, ImbalanceSettings(("logistic",))), Local(1))
    assert f"{used} halves are enough" in imbalance_report(study).verdict
    assert list(study.summary["splits"]) == [used]


def test_a_record_of_version_1_keeps_its_hundred_halves_and_its_models():
    stored = json.loads((Path(__file__).parents[1] / "cli/run-format-1.json").read_text())
    stored |= {"command": "imbalance", "settings": {"repeats": None, "folds": None, "models": {"rf_trees": 7}}}
    settings = read_record(json.dumps(stored).encode()).study_settings()
    assert settings.repeats == 100
    assert asdict(settings.models) == asdict(ModelSettings(rf_trees=7, exact_models=True))


@pytest.mark.parametrize(
    ("size", "preset", "same"),
    [(1_000, "recommended", True), (2_100, "published", True), (2_100, "recommended", False)],
)
def test_shortcuts_are_only_for_long_tables_under_the_recommended_preset(size, preset, same):
    cohort, scores = cohort_of(size, 200), []
    for exact in (False, True):
        models = ModelSettings(rf_trees=3, exact_models=exact)
        settings = ImbalanceSettings(("rf",), models=models, selection=SelectorSettings(preset))
        scores.append(score_arms(cohort, halves(cohort, 1, 0)[0], settings.arms, settings)[0].scores)
    assert np.array_equal(*scores) == same


def test_the_long_tables_forest_agrees_with_scikit_learns_and_scores_each_row_on_its_own():
    (X, y), (new, _) = patients(0, 1_500), patients(1, 1_500)
    known = replace(training(X, y, ModelSettings(rf_trees=100, rf_leaf=10)), shortcuts=True)
    plain = RandomForestClassifier(100, min_samples_leaf=10, random_state=0).fit(X, y).predict_proba(new)[:, 1]
    score = CLASSIFIERS["forest"].score
    scores = score(known, new)
    assert np.abs(expit(scores) - plain).mean() < 0.025
    assert np.array_equal(score(known, new[:7]), scores[:7])
    assert score(replace(known, weights=0.5 / np.where(y, y.mean(), 1 - y.mean())), new).mean() > scores.mean() + 0.5


@pytest.mark.parametrize("usual", [0.0, 1.0])
def test_the_long_tables_forest_sees_a_rare_answer(usual):
    y = np.arange(2_000) < 20
    X = np.where(y, 1 - usual, usual)[:, np.newaxis]
    assert auc(y, CLASSIFIERS["forest"].score(replace(training(X, y), shortcuts=True), X)) == 1


@pytest.mark.parametrize("stored", [np.asarray, sparse.csr_array])
def test_single_precision_hardly_moves_the_svms_scores(stored):
    (X, y), (new, _) = patients(0), patients(1)
    new[0, 0] = 1e100
    known, score = training(stored(X), y), CLASSIFIERS["rbf-svm"].score
    assert score(replace(known, shortcuts=True), stored(new)) == pytest.approx(score(known, stored(new)), abs=2e-3)
