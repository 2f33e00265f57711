"""Components, sites and batches, and the volcano plot."""

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA

import mcf
from mcf.cohort.building import build_cohort
from mcf.cohort.components import components
from mcf.cohort.question import Question
from mcf.errors import InputError
from mcf.figures.first_look import volcano_plot
from mcf.report.printing import printed
from mcf.settings.question import Preparation
from mcf.studies.splits import k_folds
from mcf.views.features import volcano
from mcf.views.first_look import first_look, look_at, look_sections


def sites_table(column="where", shift=1.5, rates=(0, 0.4, 0.5, 0.8)):
    rng = np.random.default_rng(0)
    site = np.repeat(np.arange(4), 30)
    y = np.tile(np.arange(30), 4) < 30 * np.array(rates)[site]
    X = rng.normal(size=(120, 40)) + shift * rng.normal(size=(4, 40))[site]
    return pd.DataFrame(X).add_prefix("m").assign(**{column: np.array(list("ABCD"))[site]}, ill=y.astype(int))


def accused(table, **asked):
    return [own.column for own in build_cohort(table, Question("ill", **asked)).findings if own.code == "site-effect"]


@pytest.mark.parametrize("shape", [(20, 50), (50, 20)])
def test_components_match_scikit_learn(shape):
    X = np.random.default_rng(1).normal(size=shape)
    found, reference = components(X), PCA(3)
    np.testing.assert_allclose(abs(found.scores), abs(reference.fit_transform((X - X.mean(0)) / X.std(0))), atol=1e-8)
    np.testing.assert_allclose(found.shares, reference.explained_variance_ratio_)


def test_a_site_is_found_by_its_values():
    assert accused(sites_table()) == accused(sites_table(), drop=("where",)) == ["where"]
    assert accused(sites_table("site", shift=0)) == []
    assert accused(sites_table("site", rates=[0.5] * 4)) == []
    assert accused(sites_table("stage")) == []
    assert accused(sites_table(), split_by="where") == []


@pytest.mark.parametrize("group", [None, ""])
def test_patients_are_no_batches(group):
    table = sites_table().drop(columns="where").assign(patient_id=[f"P{row // 6}" for row in range(120)])
    assert len(look_at(build_cohort(table, Question("ill", group=group)), Preparation()).colourings) == 1


def test_a_site_is_found_by_its_gaps():
    table = sites_table(shift=0)
    table.iloc[:30, :10] = np.nan
    assert accused(table) == ["where"]


def test_a_predictor_that_only_follows_the_outcome_is_no_site():
    table = sites_table(shift=0, rates=(0, 0.05, 0.95, 0.9))
    table.iloc[:, :40] += 2 * table[["ill"]].to_numpy()
    assert accused(table) == []


def test_whole_sites_are_held_out_once_with_both_classes():
    table = sites_table()
    cohort = build_cohort(table, Question("ill", split_by="where"))
    splits, site = k_folds(cohort, 10, 5, 0), table["where"].to_numpy()[cohort.rows]
    assert "where" not in cohort.columns and len(splits) == 3
    assert "1 site has only one class" in cohort.findings[0].message
    assert (sum(split.held_out.astype(int) for split in splits) == 1).all()
    for split in splits:
        assert not set(site[split.train]) & set(site[split.test]) and len(set(cohort.y[split.test])) == 2


def test_a_class_from_one_site_is_refused():
    cohort = build_cohort(sites_table(rates=(0, 0, 0, 0.8)), Question("ill", split_by="where"))
    with pytest.raises(InputError, match="cannot tell the site from the outcome"):
        k_folds(cohort, 5, 1, 0)


def test_every_study_splits_by_site():
    table = sites_table()
    selectors = mcf.compare_selectors(table, "ill", split_by="where", selectors=["aw-lr"], repeats=3, jobs=1)
    imbalance = mcf.compare_imbalance(table, "ill", split_by="where", methods=["logistic"], jobs=1)
    panel = mcf.fit_panel(table, "ill", split_by="where", sizes=[2], repeats=2, jobs=1)
    for study in (selectors, imbalance, panel):
        rows = study.predictions
        assert (study.settings.folds, study.settings.repeats) == (3, 1)
        assert (rows.groupby(table["where"].to_numpy()[rows["row"] - 1])["fold"].nunique() == 1).all()
    assert volcano(selectors)[0].ranks


def test_an_outlier_is_named_on_screen_and_counted_in_a_report():
    table = sites_table(shift=0)
    table.iloc[7, :40] += 5
    cohort = build_cohort(table, Question("ill"))
    look = look_at(cohort, Preparation())
    assert "'S7'." in first_look(look, names=[f"S{row}" for row in cohort.rows[look.rows]]).blocks[0].text
    text, chart, _ = look_sections(cohort, Preparation())[0].blocks
    assert text.text.startswith("1 sample lies") and len(chart.table) == 3
    assert printed(chart.figure, ["svg"], 85, 300)["svg"]
    assert look_at(build_cohort(table.iloc[:, 30:], Question("ill")), Preparation()) is None


def test_a_second_cluster_is_not_outlying():
    X = np.random.default_rng(3).normal(size=(80, 50))
    X[:20] += 4
    assert not components(X).outlying.any()


def test_a_wide_volcano_is_thinned_but_keeps_the_strongest():
    rng = np.random.default_rng(2)
    effect = rng.normal(size=50_000)
    p = np.exp(-(effect**2))
    figure = volcano_plot(pd.DataFrame({"effect_size": effect, "p_value": p, "fdr": p, "label": "x"}))
    drawn = {at for trace in figure.data[1:] for at in trace.customdata}
    assert set(np.argsort(p)[:1000]) <= drawn and len(drawn) < 3_000
    assert printed(figure, ["svg"], 85, 300)["svg"]
