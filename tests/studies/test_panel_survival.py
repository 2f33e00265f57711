"""The panel for a time to an event, against scikit-survival and known truths."""

import numpy as np
import pandas as pd
import pytest

import mcf
from mcf.cohort.cohort import Cohort
from mcf.errors import InputError
from mcf.settings.panel import PanelSettings
from mcf.stats.target import TimeToEvent
from mcf.studies.panel.choice import concordances
from mcf.studies.panel.nested import fit_outer
from mcf.studies.panel.risks import Risks
from mcf.studies.splits import k_folds
from mcf.views.panel.report import panel_report

metrics, curves, util = (pytest.importorskip(f"sksurv.{name}") for name in ("metrics", "nonparametric", "util"))
HORIZON = 0.6
ASKED = {"time": "years", "horizon": HORIZON, "selectors": ["chi2"], "sizes": [1, 2], "folds": 3, "jobs": 1}


def patients(n=240, seed=0):
    """The log hazard is `a` less `b`, and about half are censored."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(n, 4)), columns=list("abcd"))
    event, leaving = rng.exponential(np.exp(table["b"] - table["a"])), rng.exponential(1, n)
    site = rng.choice(["north", "south"], n)
    return table.assign(years=np.minimum(event, leaving), died=(event <= leaving).astype(int), site=site)


def target_of(table):
    return TimeToEvent(table["died"].to_numpy(bool), table["years"].to_numpy(), HORIZON)


def harrell(table, scores):
    return metrics.concordance_index_censored(table["died"].astype(bool), table["years"], scores)[0]


@pytest.fixture(scope="module")
def study():
    return mcf.fit_panel(patients(), "died", 1, subgroup="site", site="site", shuffles=3, **ASKED)


def test_the_headline_is_the_mean_of_the_folds_own_c_indices(study):
    table = study.predictions.rename(columns={"event": "died", "time": "years"})
    folds = [harrell(part, part["score"]) for _, part in table.groupby("fold")]
    assert study.summary.loc[0, "c_index"] == pytest.approx(np.mean(folds))
    assert f"C-index of {np.mean(folds):.3f}" in study.verdict()
    assert set(study.features["feature"]) == {"a", "b"}


def test_the_checks_use_the_c_index_and_shuffle_time_with_event(study):
    for table in (study.subgroups, study.sites.summary):
        assert table["c_index"].between(0.68, 0.88).all()
        assert table["events"].sum() == patients()["died"].sum()
    assert study.shuffle_test.observed == study.headline.value
    assert study.shuffle_test.summary["c_index"].between(0.38, 0.62).all()


def test_the_report_has_risk_groups_with_kaplan_meier_risks(study):
    report = panel_report(study)
    blocks = {getattr(block, "name", ""): block for section in report.results for block in section.blocks}
    target, high = study.cohort.target, study.held_out.groups == 2
    times, survival = curves.kaplan_meier_estimator(target.events[high], target.time[high])
    observed = blocks["panel-group-risks"].full["observed"]
    assert observed.is_monotonic_increasing and observed[2] == pytest.approx(1 - survival[times <= HORIZON][-1])
    assert len(blocks["panel-proportional-hazards"].full) == 3 and "panel-risks" not in blocks
    assert "Cox model" in " ".join(report.methods) and "prevalence" not in " ".join(report.methods)


def test_held_out_rows_shape_neither_the_threshold_nor_the_groups():
    table, settings = patients(), PanelSettings(selectors=("chi2",), sizes=(1, 2))
    X, target = table[list("abcd")].to_numpy(), target_of(table)
    split = k_folds(cohort := Cohort.from_arrays(X, target), 3, 1, 0)[0]
    changed = TimeToEvent(target.events, np.where(split.held_out, target.time[::-1], target.time), HORIZON)
    other = Cohort.from_arrays(X + 5 * split.held_out[:, None], changed)
    first, second = (fit_outer(each, split, settings).panel for each in (cohort, other))
    assert (first.cuts, first.threshold, first.C) == (second.cuts, second.threshold, second.C)


def test_true_risks_are_calibrated_and_keep_their_benefit_under_censoring():
    table = patients(20_000)
    target, scores = target_of(table), (table["a"] - table["b"]).to_numpy() + np.log(HORIZON)
    seen, risks = Risks(target, scores, scores > 0, target.observed), -np.expm1(-np.exp(scores))
    outcome, found = util.Surv.from_arrays(target.events, target.time), seen.calibration_measures
    assert found["brier"].value == pytest.approx(
        metrics.brier_score(outcome, outcome, 1 - risks, HORIZON)[1][0], abs=1e-4
    )
    assert [found[f"calibration_{name}"].value for name in ("intercept", "slope")] == pytest.approx([0, 1], abs=0.06)
    assert seen.calibration["observed"].to_numpy() == pytest.approx(seen.calibration["predicted"], abs=0.035)
    benefit = seen.decision_curve.set_index("threshold")["panel"][0.5]
    assert benefit == pytest.approx(np.mean((risks >= 0.5) * (2 * risks - 1)), abs=0.01)


def test_the_error_of_a_gain_in_c_index_is_the_jackknifes():
    table = patients(120)
    target, scores = target_of(table), np.array([table["a"], table["a"] - table["b"]])
    right, pairs = np.stack([target.pair_counts(each) for each in scores], axis=1)
    found, errors = concordances(right, pairs[0], target, np.arange(120), 0)
    gains = [np.diff(target[kept].concordances(scores[:, kept]))[0] for kept in ~np.eye(120, dtype=bool)]
    assert found[1] == pytest.approx(harrell(table, scores[1]))
    assert errors[1] == pytest.approx(np.std(gains) * np.sqrt(119), rel=0.05)


def test_a_prevalence_is_refused():
    with pytest.raises(InputError, match="prevalence"):
        mcf.fit_panel(patients(), "died", 1, prevalence=0.1, **ASKED)
