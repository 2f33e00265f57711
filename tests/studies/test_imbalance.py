import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

import mcf
from mcf.cohort.cohort import Cohort
from mcf.models.treatments import TREATMENTS
from mcf.settings.imbalance import METHODS, Arm, ImbalanceSettings, View
from mcf.settings.models import ModelSettings, VipScreen
from mcf.studies.imbalance.shap import ShapSettings, explain
from mcf.studies.imbalance.study import plan_imbalance, score_arms
from mcf.studies.splits import halves
from mcf.views import imbalance_text as text
from mcf.views.imbalance import calibration, imbalance_report, performance

QUICK = {"xgboost_trees": 20, "sgbt_trees": 20, "rf_trees": 20}
MARKER = "IL-6 [pg/mL] <LOD"


def make_table(patients=200, events=30, shift=2.0):
    rng, y = np.random.default_rng(0), np.arange(patients) < events
    table = pd.DataFrame(rng.normal(size=(patients, 8))).add_prefix("x")
    table[MARKER] = np.where(rng.random(patients) < 0.1, np.nan, rng.normal(size=patients) + shift * y)
    return table.assign(ill=y.astype(int))


def compare(table, **options):
    return mcf.compare_imbalance(table, "ill", **{"repeats": 4, "jobs": 1} | QUICK | options)


@pytest.fixture(scope="module")
def study():
    return compare(make_table(), screen="vip-fdr", treatment="smote")


def test_the_summary_follows_from_the_predictions(study):
    keys = ["method", "features", "treatment"]
    assert len(study.summary) == 2 * 7 + 2 * 6
    for key, scored in study.predictions.groupby(keys):
        row = study.summary.set_index(keys).loc[key]
        for name, measure in (("auc", roc_auc_score), ("average_precision", average_precision_score)):
            values = [measure(part["outcome"], part["score"]) for _, part in scored.groupby("repeat")]
            assert row[name] == pytest.approx(np.mean(values))
        errors = ((scored["score"] - scored["outcome"]) ** 2).groupby(scored["row"]).mean()
        assert row["brier"] == pytest.approx(np.nan if key[0] == "svm" else errors.mean(), nan_ok=True)


def test_differences_are_from_the_best_of_the_five_in_each_view(study):
    for _, rows in study.summary.groupby(["features", "treatment"]):
        best = rows.loc[~rows["reference"], "auc"].max()
        assert rows["difference"].to_numpy() == pytest.approx(rows["auc"] - best)


def test_the_screen_finds_the_marker_and_under_sampling_inflates_risks(study):
    assert study.features.loc[0, ["feature", "chosen"]].tolist() == [MARKER, 1]
    assert "Under-sampling (" in text.risk_text(study, View())
    assert study.class_counts.iloc[:, 1:].to_numpy().tolist() == [[15, 85, 15, 15], [15, 85, 85, 85]]


def test_numbers_depend_on_neither_the_workers_nor_the_other_methods(study):
    alone = compare(make_table(), methods=["rus", "sgbt"], jobs=2).predictions
    among = study.predictions.query("method in ['rus', 'sgbt'] and features == 'all' and treatment == 'none'")
    assert np.array_equal(alone["score"], among["score"])


@pytest.mark.parametrize(("treatment", "screen"), list(zip(TREATMENTS, ["vip-fdr", "mcf-rfe"] * 2, strict=True)))
def test_nothing_is_learnt_from_held_out_patients(treatment, screen):
    settings = ImbalanceSettings(
        screen=screen, n_features=3, treatment=treatment, vip_screen=VipScreen(1, 1), models=ModelSettings(**QUICK)
    )
    cohort = Cohort.from_arrays(make_table().to_numpy()[:, :-1], np.arange(200) < 30)
    split = halves(cohort, 1, 0)[0]
    X, y = cohort.X.copy(), cohort.y ^ split.held_out
    X[split.test[5:]] += 100
    before, after = (score_arms(each, split, settings.arms, settings) for each in (cohort, replace(cohort, X=X, y=y)))
    for first, second in zip(before, after, strict=True):
        assert first.scores[:5] == pytest.approx(second.scores[:5])


def test_on_noise_the_threshold_does_not_flatter_and_an_empty_screen_is_stated():
    rng = np.random.default_rng(1)
    draws = [make_table(100, 10, 0).assign(ill=rng.permutation(100) < 10) for _ in range(20)]
    studies = [compare(table, methods=["logistic"], folds=2, repeats=1) for table in draws]
    assert np.mean([each.summary.loc[0, ["sensitivity", "specificity"]].sum() for each in studies]) < 1.08
    empty = compare(make_table(shift=0), screen="vip-fdr", fdr=0.001)
    assert (empty.summary.query("features == 'vip-fdr'")["auc"] == 0.5).all()
    assert "In 4 of 4 splits it kept nothing" in text.kept_text(empty)
    assert "no clear winner" in imbalance_report(empty).verdict


def test_a_patients_rows_stay_on_one_side():
    table = make_table().assign(person=[f"p{row // 2}" for row in range(200)])
    scored = compare(table, methods=["logistic"], group="person").predictions
    assert (scored.groupby(["repeat", (scored["row"] - 1) // 2]).size() == 2).all()


def test_a_positive_majority_mirrors_the_rare_case():
    mirrored = compare(make_table(), positive=0, methods=["rus", "logistic"])
    assert (mirrored.summary["auc"] > 0.75).all()
    assert mirrored.class_counts.iloc[0, 1:].tolist() == [85, 15, 15, 15]


def test_very_few_events_give_a_caution_or_a_refusal():
    few = compare(make_table(events=4), treatment="smote", screen="mrmr")
    assert few.summary[["auc", "sensitivity"]].notna().all(axis=None)
    assert "only 4 patients" in imbalance_report(few).verdict
    with pytest.raises(mcf.InputError, match="too few independent patients"):
        compare(make_table(events=3))


def test_the_published_xgboost_gives_no_risks():
    published = compare(make_table(), methods=["xgboost"], preset="published")
    assert not published.predictions["is_risk"].any()
    assert performance(published).blocks[0].shown["Brier"].tolist() == ["not a risk"]
    assert "scores, not risks" in calibration(published).blocks[0].text


def test_the_svm_comes_last_on_a_long_table_and_is_compared_on_shared_splits():
    table = make_table(2_100, 300)
    cohort = Cohort.from_arrays(table.to_numpy()[:, :-1], np.arange(2_100) < 300)
    plan = plan_imbalance(cohort, ImbalanceSettings(("svm", "xgboost"), repeats=5, models=ModelSettings(**QUICK)))
    parts = {at: pickle.loads(pickle.dumps(task))(cohort) for at, task in enumerate(plan.tasks[:7])}
    assert plan.collect({at: parts[at] for at in range(6)}).verdict().startswith("SVM must finish a second split")
    partial = plan.collect(parts)
    svm, xgboost = (partial.arms[Arm(key, View())].each("auc") for key in ("svm", "xgboost"))
    assert (len(svm), len(xgboost)) == (2, 5)
    assert partial.summary["difference"].min() == pytest.approx(-abs(np.mean(svm - xgboost[:2])))


def test_the_first_curve_on_a_wide_table_waits_for_no_trees():
    cohort = Cohort.from_arrays(np.random.default_rng(0).normal(size=(20, 5_001)), np.arange(20) < 8)
    plan = plan_imbalance(cohort, ImbalanceSettings(("rf", "xgboost", "logistic"), repeats=2))
    assert [arm.method for arm in plan.collect({0: plan.tasks[0](cohort)}).arms] == ["logistic"]


def test_shap_puts_the_marker_first_and_keeps_its_gaps(study):
    summary = explain(study.cohort, ShapSettings())
    marker = summary.points[summary.points["feature"] == MARKER]
    assert summary.importance.loc[0, "feature"] == MARKER
    assert marker["shap"].corr(marker["level"]) > 0.6
    assert marker["level"].isna().sum() == make_table()[MARKER].isna().sum()


@pytest.mark.parametrize(
    "options",
    [{"methods": ["lda"]}, {"methods": []}, {"repeats": 0}, {"screen": "pca"}, {"treatment": "x"}, {"folds": 31}],
)
def test_bad_settings_are_refused(options):
    with pytest.raises(mcf.InputError):
        compare(make_table(), **options)


def test_any_method_can_follow_under_sampling():
    rows = compare(make_table(), methods=list(METHODS), rus_classifier="logistic", treatment="under-sampling").summary
    aucs = rows.set_index(["method", "treatment"])["auc"]
    assert aucs["rus", "none"] == aucs["logistic", "under-sampling"] != aucs["logistic", "none"]


def test_a_selector_screen_keeps_no_more_than_its_filter_and_says_so():
    study = compare(make_table(), methods=["logistic"], screen="mcf-rfe", chi2_keep=2)
    assert [len(kept) for kept in study.kept] == [2] * 4
    assert study.view_label(View("mcf-rfe")) == "Top 2 of MCF-RFE"


def test_patients_on_the_svms_margin_tie():
    rng = np.random.default_rng(0)
    # So few events among four yes/no features that every pattern lies on the margin.
    table = pd.DataFrame(rng.integers(0, 2, (600, 4))).add_prefix("x").assign(ill=rng.permutation(600) < 40)
    study = compare(table, methods=["svm"], group="")
    assert study.predictions["score"].unique().tolist() == [-1]
    assert study.summary["auc"].item() == 0.5
