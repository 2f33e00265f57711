from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from scipy.stats import binomtest, mannwhitneyu
from sklearn import metrics
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

import mcf
from mcf.cohort.building import build_cohort
from mcf.cohort.question import Question
from mcf.execution.local import Local
from mcf.execution.runner import finish
from mcf.settings.selection import SelectorStudySettings
from mcf.stats.evidence import Evidence
from mcf.studies.comparison import behind_leader, verdict
from mcf.studies.selectors import plan_selectors
from mcf.views.selectors import performance, selector_report
from tests.samples import noise, patients


def compare(table, **options):
    return mcf.compare_selectors(table, "status", "case", **{"sizes": [2, 5], "folds": 5, **options})


@pytest.fixture(scope="module")
def study():
    return compare(patients(), repeats=2)


def test_the_summary_follows_from_the_predictions(study):
    assert len(study.summary) == 2 * (5 * 2 + 1)
    summary = study.summary.set_index(["method", "classifier", "n_features"])
    for key, part in study.predictions.groupby(["method", "classifier", "n_features"]):
        folds = [metrics.roc_auc_score(fold["outcome"], fold["score"]) for _, fold in part.groupby(["repeat", "fold"])]
        assert summary.loc[key, "auc"] == pytest.approx(np.mean(folds))
        assert summary.loc[key, "f1"] == pytest.approx(metrics.f1_score(part["outcome"], part["score"] > 0))
        assert sorted(part["row"]) == sorted([*range(1, 121)] * 2)


@pytest.mark.filterwarnings("ignore:May give the outcome away")
def test_a_few_patients_split_without_a_fault_do_not_prove_perfection():
    table = pd.DataFrame({"status": ["case", "control"] * 10, "marker": np.tile([50, 0], 10) + np.sqrt(np.arange(20))})
    study = compare(table)
    found = study.summary.iloc[0]
    assert (found["auc"], found["recall"]) == (1, 1)
    assert found["recall_low"] == pytest.approx(binomtest(10, 10).proportion_ci(method="wilson").low)
    assert found["auc_low"] < 0.9
    assert f"{found['auc_low']:.3f} to 1.000" in study.verdict()
    rare = mcf.compare_imbalance(table, "status", "case", methods=["logistic"], repeats=3)
    assert rare.summary["auc_low"].item() == pytest.approx(found["auc_low"])


def test_a_path_that_leads_nowhere_is_named():
    with pytest.raises(mcf.InputError, match=r"cohort\.csv"):
        compare("cohort.csv")


def test_scores_equal_a_scikit_learn_pipeline_refitted_in_each_fold():
    table = patients().drop(columns=["age", "smoker", "ward"])
    X, y = table.drop(columns="status"), (table["status"] == "case").to_numpy()
    study = compare(table, selectors=["mcf-rfe"], classifiers=["svm"], sizes=[3], preset="published")
    for _, fold in study.predictions.query("method == 'mcf-rfe'").groupby("fold"):
        test = np.isin(np.arange(120), fold["row"] - 1)
        plain = make_pipeline(mcf.MCFRFE(3, C=1, alpha=0), StandardScaler(), LinearSVC(tol=1e-10, max_iter=10**5))
        assert list(fold["score"]) == pytest.approx(plain.fit(X[~test], y[~test]).decision_function(X[test]), abs=1e-4)


def test_true_features_come_first_with_their_directions(study):
    for _, ranked in study.features.query("method != 'aw-dt'").groupby("method"):
        assert ranked.head(2)[["feature", "direction", "chosen"]].to_numpy().tolist() == [
            ["marker", "higher", 1],
            ["guard", "lower", 1],
        ]


def test_nothing_is_learnt_from_a_held_out_row():
    cohort = build_cohort(patients(), Question("status", "case"))
    settings = SelectorStudySettings(sizes=(3,), preparation=mcf.Preparation(log=True, max_missing=0.5))
    task = plan_selectors(cohort, settings).tasks[0]
    before = task(cohort)
    X, y, others = cohort.X.copy(), cohort.y.copy(), before.split.test[1:]
    X[others], y[others] = X[others] * -50 + 7, ~y[others]
    assert np.array_equal(task(replace(cohort, X=X, y=y)).scores[:, 0], before.scores[:, 0])


def test_neither_column_order_nor_workers_change_anything():
    table = patients().assign(twin=lambda part: part["marker"], flat=1)
    first, second = compare(table, jobs=1), compare(table.sample(frac=1, axis="columns", random_state=1), jobs=3)
    for name in ("summary", "predictions", "features"):
        assert_frame_equal(getattr(first, name), getattr(second, name), check_exact=True)


def test_python_warns_of_a_column_that_is_far_too_good():
    with pytest.warns(UserWarning, match="May give the outcome away: 'tau'"):
        compare(patients().assign(tau=lambda part: part["noise 1"] + 9 * (part["status"] == "case")))


def test_pure_noise_scores_as_chance():
    options = {"classifiers": ["logistic"], "sizes": [10], "folds": 3, "chi2_keep": 40}
    draws = [mcf.compare_selectors(noise(100, 400, seed), "outcome", **options).summary for seed in range(20)]
    assert pd.concat(draws).groupby("method")["auc"].mean().between(0.44, 0.56).all()


def test_folds_that_have_ended_already_give_curves():
    plan = plan_selectors(build_cohort(patients(), Question("status", "case")), SelectorStudySettings(sizes=(2,)))
    early, whole = plan.collect({3: plan.tasks[3](plan.shared)}), finish(plan, Local())
    assert early.roc("svm", 2)["method"].nunique() == 6
    assert list(early.summary["auc"]) == list(whole.fits[3].auc)
    assert "too few" in early.verdict()


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (patients(12), {}, "'case' has only 4 .* at most 4 folds"),
        (patients()[["status"]].assign(same=1), {}, "No usable feature"),
        (patients()[["status"]], {}, "No usable feature"),
        (patients(), {"selectors": ["rfe"]}, "selectors cannot be 'rfe'.* Choose from 'mcf-rfe'"),
        (patients(), {"sizes": [0]}, "sizes cannot be 0. Give a whole number"),
        (patients(), {"folds": 1}, "at least 2 folds"),
    ],
)
def test_an_impossible_study_says_what_to_do(table, options, message):
    with pytest.raises(mcf.InputError, match=message):
        compare(table, **options)


@pytest.mark.parametrize(
    ("level", "lead", "words"), [(0.8, 0.1, "A leads"), (0.8, 0.002, "within chance of B"), (0.4, 0.1, "than chance")]
)
def test_the_verdict_calls_a_tie_a_tie(level, lead, words):
    wobble = np.array([-0.02, 0.02, 0.01, -0.01, 0])
    aucs = pd.DataFrame({"b": level + wobble, "a": level + lead + wobble[::-1]})
    assert words in verdict(behind_leader(aucs, Evidence(200, 200, 0.25)), {"a": "A", "b": "B"})


def test_a_features_test_uses_its_recorded_values(study):
    age = study.features.query("feature == 'age'").iloc[0]
    known = patients().dropna().groupby("status")["age"]
    assert age["recorded"] == known.size().sum() < 120
    assert age["p_value"] == pytest.approx(mannwhitneyu(*(values for _, values in known)).pvalue)


def test_sizes_stop_at_a_cutoff_that_is_a_count():
    study = compare(patients(), chi2_keep=1, sizes=[1, 5, 20], selectors=["mcf-rfe", "chi2"])
    assert study.sizes == [1]
    assert study.summary.query("method != 'all-features' and classifier == 'svm'")["auc"].nunique() == 1
    assert study.features.groupby("method")["chosen"].sum().tolist() == pytest.approx([1, 1])


def test_under_a_p_value_cutoff_each_fold_uses_just_what_it_kept():
    options = {"sizes": [1, 12, 20], "selectors": ["aw-lr"], "classifiers": ["svm"]}
    study = compare(patients(), chi2_keep=0.3, **options)
    kept = [len(fit.rankings["aw-lr"]) for fit in study.fits]
    assert min(kept) < max(kept) < 12 and study.sizes == [1, max(kept)]
    for fit, count in zip(study.fits, kept, strict=True):
        alike = compare(patients(), chi2_keep=count, **options).fits[fit.split.fold]
        assert fit.scores[1] == pytest.approx(alike.scores[1], abs=1e-6)
    shown = f"{min(kept)} to {max(kept)}"
    assert f"with {shown} features" in performance(study, "svm", max(kept)).blocks[-1].caption
    larger = replace(study, settings=replace(study.settings, show_size=20))
    assert selector_report(larger).verdict.startswith(f"At {shown} features")


@pytest.mark.filterwarnings("ignore:May give the outcome away")
def test_more_rows_of_the_same_patients_do_not_narrow_an_interval():
    table = pd.DataFrame({"status": ["case", "control"] * 50, "marker": np.tile([50, 0], 50) + np.sqrt(np.arange(100))})
    found = compare(table.assign(person=[f"p{row % 20}" for row in range(100)]), group="person").summary.iloc[0]
    assert found["recall_low"] == pytest.approx(binomtest(10, 10).proportion_ci(method="wilson").low)
    assert found["auc_low"] == pytest.approx(compare(table.head(20)).summary["auc_low"][0])
