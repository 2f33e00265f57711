import io
import json
import shlex
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import mcf
from mcf.cli import main
from mcf.cohort.building import build_cohort
from mcf.cohort.cohort import Cohort
from mcf.cohort.question import Question
from mcf.findings import Finding
from mcf.formatting import p_clause, p_text
from mcf.report.studies import Run
from mcf.settings.selection import SelectorStudySettings
from mcf.studies.features import distribution
from mcf.studies.registry import STUDIES
from mcf.studies.selectors import plan_selectors
from mcf.views.cohort import data_checks
from mcf.views.features import ranking
from tests.samples import patients


def showing(command, study, **view):
    return Run(STUDIES[command], study.settings, study, None).showing(replace(study.settings, **view))


def read(files, name):
    return pd.read_csv(io.BytesIO(files[name]))


@pytest.fixture(scope="module")
def compared():
    return mcf.compare_imbalance(patients(), "status", "case", methods=["logistic", "svm"], repeats=5, jobs=1)


@pytest.mark.parametrize("method", ["logistic", "svm"])
def test_every_threshold_follows_from_the_predictions_by_one_rule(compared, method):
    scored = read(showing("imbalance", compared).files(), "predictions.csv").query("method == @method")
    held = next(held for arm, held in compared.arms.items() if arm.method == method)
    assert held.usual_threshold in held.thresholds
    flagged = []
    for cut in held.thresholds:
        row = showing("imbalance", compared, show_method=method, threshold=cut).result.at_threshold.iloc[0]
        each = (scored["score"] > cut).groupby([scored["outcome"], scored["row"]]).mean()
        assert [row["sensitivity"], 1 - row["specificity"]] == pytest.approx([each[1].mean(), each[0].mean()])
        flagged.append(row["caught"] + row["false_alarms"])
    assert flagged == sorted(flagged, reverse=True) and flagged[0] > flagged[-1]


def test_the_files_follow_the_threshold_and_prevalence(compared):
    run = showing("imbalance", compared, show_method="logistic", threshold=0.4, prevalence=0.02)
    files = run.files()
    for name in ("summary.csv", "at_threshold.csv"):
        table = read(files, name)
        found, alarms = 0.02 * table["sensitivity"], 0.98 * (1 - table["specificity"])
        assert table["ppv"].tolist() == pytest.approx((found / (found + alarms)).tolist())
    assert b"risk is above 40%" in files["report.html"] and b"20 have the outcome" in files["report.html"]
    assert json.loads(files["run.json"])["settings"]["threshold"] == 0.4
    assert "--threshold 0.4 --prevalence 0.02 --show-method logistic" in run.command
    assert not run.ranks


def test_the_command_gives_the_size_and_classifier_that_were_shown(tmp_path, capsys):
    patients().to_csv(tmp_path / "table.csv", index=False)
    study = mcf.compare_selectors(patients(), "status", "case", sizes=[2, 5], folds=3, jobs=1)
    run = showing("select", study, show_size=2, show_classifier="svm")
    assert run.report.verdict == f"At 2 features (SVM): {study.verdict('svm', 2)}" and run.ranks
    question = [str(tmp_path / "table.csv"), "--outcome", "status", "--positive", "case"]
    main([*shlex.split(run.command)[1:-1], str(tmp_path / "out"), *question])
    assert run.report.verdict in "".join(capsys.readouterr())
    assert set(pd.read_csv(tmp_path / "out" / "features.csv")["chosen_in_top"]) == {2}


def test_a_stopped_run_says_so_in_every_file():
    settings = SelectorStudySettings(sizes=(2,), folds=3)
    plan = plan_selectors(build_cohort(patients(), Question("status", "case")), settings)
    study = plan.collect({at: plan.tasks[at](plan.shared) for at in (0, 1)})
    run = Run(STUDIES["select"], settings, study, None, done=2, total=4)
    files = run.files()
    assert all(name.startswith("partial-") for name in files) and not run.ranks
    assert b"stopped after 2 of 4 steps" in files["partial-report.html"]


def test_a_higher_score_from_all_features_and_a_shortened_list_are_said():
    y = np.arange(200) % 2
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 30)) + 0.4 * y[:, None]).add_prefix("x")
    study = mcf.compare_selectors(table.assign(y=y), "y", sizes=[1, 25], folds=3, selectors=["aw-lr"], jobs=1)
    unselected = study.at("logistic", 1)["auc"].iloc[-1]
    assert study.verdict(size=1).endswith(f"Using all features scores higher, with AUC {unselected:.3f}.")
    assert ranking(study, "aw-lr", 25).blocks[1].caption.endswith("(the first 20 of 25)")


def test_only_a_band_that_holds_outliers_is_marked():
    values = np.r_[np.zeros(20), np.linspace(0, 1, 179), 500]
    bands = distribution(Cohort.from_arrays(values[:, None], np.arange(200) % 2 == 0), 0)
    assert bands["folded"].tolist() == [False] * 19 + [True]
    assert bands["highest"].iloc[-1] == 500


@pytest.mark.parametrize(
    ("p", "cell", "clause"),
    [(3e-12, "<0.001", "p < 0.001"), (0.001, "0.001", "p = 0.001"), (0.5, "0.500", "p = 0.500")],
)
def test_a_p_value_has_three_decimals_at_most(p, cell, clause):
    assert (p_text(p), p_clause(p), p_text(np.nan)) == (cell, clause, "–")


def test_the_ranking_shows_p_values_in_that_format_and_downloads_every_digit():
    study = mcf.compare_selectors(patients(), "status", "case", sizes=[8], folds=2, selectors=["chi2"], jobs=1)
    table = ranking(study, "chi2", 8).blocks[2]
    cells = table.shown[["p", "FDR-adjusted p"]].stack()
    assert cells.str.fullmatch(r"<0\.001|[01]\.\d{3}").all() and cells.iloc[0] == "<0.001" != cells.iloc[-1]
    assert 0 < table.full["p_value"].min() < 1e-6


def test_many_findings_of_one_kind_crowd_no_other_out_of_a_report():
    unsteady = [Finding("unsteady", f"M{n}", f"M{n} is unsteady.") for n in range(96)]
    others = [Finding("unsteady", None, "So are 7 more columns."), Finding("leak", "tau", "tau gives it away.")]
    said = [block.text for block in data_checks("A table.", unsteady + others).blocks]
    assert said[10:] == [
        "M9 is unsteady.",
        "And 86 more, which 'mcf inspect' lists.",
        *(each.message for each in others),
    ]
