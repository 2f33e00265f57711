from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from sklearn.metrics import roc_auc_score

import mcf
from mcf.cohort.building import build_cohort
from mcf.cohort.cohort import Cohort
from mcf.cohort.question import Question
from mcf.settings.panel import PanelSettings
from mcf.studies.panel.procedure import fit_procedure
from mcf.studies.panel.shuffles import shuffled_outcome
from mcf.views.panel.tables import odds_table
from tests import samples

QUICK = {"selectors": ["aw-lr", "chi2"], "sizes": [1, 2], "folds": 4, "jobs": 1}


def patients(n=160, seed=0):
    """Markers `a` and `b` carry the outcome."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(n, 6)), columns=list("abcdef"))
    table["ill"] = (2 * table["a"] - 2 * table["b"] + rng.logistic(size=n) > 1).astype(int)
    return table.assign(site=rng.choice(["north", "south", "west"], n))


@pytest.fixture(scope="module")
def study():
    return mcf.fit_panel(patients(), "ill", subgroup="site", site="site", **QUICK)


def test_recommends_the_two_markers(study):
    assert set(study.features["feature"]) == {"a", "b"}
    assert list(study.features["chosen"]) == [1, 1]


def test_the_headline_is_the_mean_of_the_folds_own_aucs(study):
    folds = [roc_auc_score(part["outcome"], part["score"]) for _, part in study.predictions.groupby("fold")]
    row = study.summary.iloc[0]
    assert row["auc_low"] < row["auc"] == pytest.approx(np.mean(folds))
    assert sorted(study.predictions["row"]) == list(range(1, 161))
    assert f"{row['auc']:.3f}" in study.model.performance.statement


def test_the_model_is_the_penalised_fit_in_original_units(study):
    table, model = patients(), study.model
    X, sign = table[[term.column for term in model.terms]].to_numpy(), 2 * table["ill"].to_numpy() - 1

    def loss(weights):
        penalty = ((weights[1:] * X.std(axis=0)) ** 2).sum() / 2
        return penalty + model.training.C * np.logaddexp(0, -sign * (weights[0] + X @ weights[1:])).sum()

    expected = minimize(loss, np.zeros(3), tol=1e-10).x
    assert [model.intercept, *study.features["coefficient"]] == pytest.approx(expected, abs=1e-4)


def test_held_out_patients_change_no_choice():
    cohort = build_cohort(patients(), Question("ill", drop=("site",)))
    train, settings = np.arange(120), PanelSettings(selectors=("mcf-rfe", "aw-lr"), sizes=(1, 2, 5))
    X, y = cohort.X.copy(), cohort.y.copy()
    X[120:], y[120:] = 1e6, ~y[120:]
    first, second = (fit_procedure(each, train, settings) for each in (cohort, replace(cohort, X=X, y=y)))
    assert (first.selector, first.C, first.threshold) == (second.selector, second.C, second.threshold)
    assert np.array_equal(first.linear.coefficients, second.linear.coefficients)
    assert np.array_equal(first.inner_aucs, second.inner_aucs)


def test_a_patients_rows_stay_together_in_the_inner_folds():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(40, 50)).repeat(4, axis=0), (np.arange(40) % 2 == 0).repeat(4)
    apart, settings = Cohort.from_arrays(X, y), PanelSettings(selectors=("aw-lr",), sizes=(30,))
    together = replace(apart, groups=np.arange(40).repeat(4))
    leaky, honest = (fit_procedure(each, np.arange(160), settings).inner_aucs.max() for each in (apart, together))
    assert honest < 0.75 and leaky > 0.9


def test_wide_noise_scores_about_chance():
    tables = [pd.DataFrame(np.random.default_rng(seed).normal(size=(60, 200))) for seed in range(6)]
    found = [mcf.fit_panel(table.assign(ill=np.arange(60) % 2), "ill", **QUICK).summary["auc"] for table in tables]
    assert np.mean(found) == pytest.approx(0.5, abs=0.08)


def test_any_number_of_workers_and_any_column_order_give_the_same_model(study):
    again = mcf.fit_panel(patients().iloc[:, ::-1], "ill", **QUICK | {"jobs": 2})
    assert again.model == study.model


def test_forced_and_barred_columns_hold_in_every_fold():
    found = mcf.fit_panel(patients(), "ill", force=["site", "f"], bar=["a"], n_features=3, prespecified=True, **QUICK)
    for panel in [found.final, *(fit.panel for fit in found.fits)]:
        assert set(found.cohort.features["column"].iloc[panel.prepared.columns]) == {"site", "f", "b"}
    assert "panel of 3 measurements" in found.verdict()
    assert found.model.performance.auc is not None


@pytest.mark.parametrize("edit", [{"force": ["a"]}, {"bar": ["c"]}, {"drop": ["c"], "prespecified": False}])
def test_an_edited_list_never_gets_an_honest_figure(edit):
    found = mcf.fit_panel(patients(), "ill", subgroup="site", site="site", **QUICK, **edit)
    for table in (found.summary, found.choices, found.subgroups, found.sites.summary):
        assert "optimistic_auc" in table and not {"auc", "auc_low", "sensitivity", "brier"} & set(table)
    assert "no honest AUC" in found.verdict() and "optimistic" in found.sites.verdict()
    assert found.model.performance.auc is None
    with pytest.raises(mcf.InputError, match="Shuffling cannot test"):
        mcf.fit_panel(patients(), "ill", shuffles=5, **QUICK, **edit)


def test_a_panel_that_uses_a_queried_column_says_so():
    table = patients().assign(biopsy=lambda part: part["ill"] + part["c"] / 5)
    assert "uses 'biopsy', which the data checks" in mcf.fit_panel(table, "ill", **QUICK).model.performance.statement


def test_settings_tried_reach_the_saved_model(study):
    again = replace(study, settings=replace(study.settings, settings_tried=3))
    assert "3 settings were tried by hand" in again.model.performance.statement


def test_a_site_is_scored_by_a_panel_made_without_it(study):
    table = patients()
    west = table[table["site"] == "west"]
    model = mcf.fit_panel(table.drop(west.index), "ill", **QUICK).model
    row = study.sites.summary.set_index("site").loc["west"]
    assert (row["patients"], row["auc"]) == pytest.approx(
        (len(west), roc_auc_score(west["ill"], model.predict(west)["risk"]))
    )


def test_sites_that_cannot_be_tested_say_why():
    table = patients()
    table["site"] = np.where(table["ill"] == 1, "clinic", table["site"])
    found = mcf.fit_panel(table, "ill", drop=["site"], site="site", **QUICK).sites
    assert found.summary["auc"].isna().all() and (found.summary["note"] != "").all()
    assert found.verdict().startswith("No site")


def test_a_subgroups_auc_never_compares_two_fits(study):
    west = study.predictions[patients()["site"].to_numpy()[study.predictions["row"] - 1] == "west"]
    expected = np.mean([roc_auc_score(part["outcome"], part["score"]) for _, part in west.groupby("fold")])
    assert study.subgroups.set_index("subgroup").loc["west", "auc"] == pytest.approx(expected)


def test_a_measurement_is_cut_into_thirds_and_blanks_are_kept():
    table = patients().assign(age=[*range(20, 170), *[np.nan] * 10])
    found = mcf.fit_panel(table, "ill", drop=["age"], subgroup="age", **QUICK).subgroups
    assert list(found["subgroup"]) == ["up to 69", "over 69 to 119", "over 119", "(blank)"]
    assert list(found["patients"]) == [50, 50, 50, 10]


def test_shuffled_outcomes_score_about_chance():
    found = mcf.fit_panel(patients(), "ill", shuffles=5, **QUICK).shuffle_test
    assert found.p_value == 1 / 6 and found.shuffled.mean() == pytest.approx(0.5, abs=0.1)
    assert "cannot be ruled out" in found.verdict()


def test_a_shuffle_keeps_a_patients_rows_alike():
    rng = np.random.default_rng(0)
    groups = rng.permutation(np.arange(50).repeat(rng.integers(1, 5, 50)))
    shuffled = pd.Series(shuffled_outcome(groups < 15, groups, rng)).groupby(groups).mean()
    assert sorted(shuffled) == [0] * 35 + [1] * 15 and shuffled[:15].sum() < 12


def test_folds_are_lowered_to_what_the_events_can_fill():
    table = patients().assign(ill=np.arange(160) < 5)
    assert len(mcf.fit_panel(table, "ill", selectors=["chi2"]).fits) == 5


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"force": ["a"], "bar": ["a"]}, "both forced in and barred"),
        ({"force": ["sight"]}, "Did you mean 'site'"),
        ({"force": ["site", "a", "b"], "n_features": 2}, "3 columns are forced in"),
        ({"bar": [*"abcdef", "site"]}, "Every feature is barred"),
        ({"n_features": 0}, "a whole number"),
        ({"prevalence": 5}, "above 0 and below 1"),
        ({"site": "a"}, "over the limit"),
        ({"force": ["gappy"], "preparation": mcf.Preparation(max_missing=0.2)}, "'gappy' is forced in"),
    ],
)
def test_bad_settings_are_refused_by_name(options, message):
    table = patients().assign(gappy=lambda part: part["c"].where(part["d"] > 0))
    options = options | {"bar": [*options["bar"], "gappy"]} if "bar" in options else options
    with pytest.raises(mcf.InputError, match=message):
        mcf.fit_panel(table, "ill", **QUICK, **options)


def test_too_few_events_are_refused():
    with pytest.raises(mcf.InputError, match="at least 5"):
        mcf.fit_panel(patients().assign(ill=np.arange(160) < 4), "ill")


def test_a_rare_flag_s_odds_ratio_is_for_having_it():
    rng = np.random.default_rng(0)
    flag = np.arange(600) < 5
    table = pd.DataFrame({"flag": flag.astype(int), "ill": flag | (rng.random(600) < 0.2), "x": rng.normal(size=600)})
    study = mcf.fit_panel(table, "ill", n_features=2, selectors=["aw-lr"], folds=3)
    features = study.features.set_index("feature")
    shown = odds_table(study.model, study.features).set_index("Feature").loc["flag"]
    assert (shown["Per"], shown["Odds ratio"]) == ("1 against 0", f"{features.loc['flag', 'odds_ratio']:,.2f}")


@pytest.mark.parametrize("cutoff", [2, 0.001])
def test_a_panel_holds_only_what_the_filter_kept_and_what_was_forced(cutoff):
    options = {"n_features": 10, "selectors": ["aw-lr"], "folds": 3, "force": ["age"], "jobs": 1}
    study = mcf.fit_panel(samples.patients(400), "status", "case", chi2_keep=cutoff, **options)
    assert sorted(study.cohort.features["feature"][study.final.prepared.columns]) == ["age", "guard", "marker"]
    assert {*study.choices["n_features"], *study.candidates["n_features"], *study.summary["n_features"]} == {3}
