import re
from dataclasses import replace
from itertools import product
from pathlib import Path
from urllib.parse import parse_qsl

import numpy as np
import pytest
from scipy.stats import rankdata
from sklearn.metrics import accuracy_score, recall_score

from mcf.execution.local import Local
from mcf.execution.runner import finish
from mcf.models.treatments import TREATMENTS
from mcf.selectors import Ranker, SelectorSettings
from mcf.settings.selection import SelectorStudySettings
from mcf.studies.lessons.peeking import FOLDS, PeekingSettings, noise_table, plan_peeking
from mcf.studies.lessons.rare_outcome import RareSettings, plan_rare_outcome
from mcf.studies.lessons.voting import REAL, VOTER_LABELS, VotingSettings, plan_voting, small_table
from mcf.studies.selectors import plan_selectors
from mcf.ui.lessons import LESSONS


def answer(planner, settings, jobs=1):
    return finish(planner(None, settings), Local(jobs))


def corners(key, *names):
    """The lesson's settings at both ends of these sliders."""
    lesson = LESSONS[key]
    ends = {dial.name: (dial.options[0], dial.options[-1]) for dial in lesson.dials if dial.name in names}
    return [lesson.settings(**dict(zip(ends, values, strict=True))) for values in product(*ends.values())]


def sentences(text):
    return len(re.findall(r"\.(?: |$)", text))


@pytest.mark.parametrize("settings", [VotingSettings(), *corners("voting", "patients", "signal", "noise")], ids=str)
def test_the_rounds_shown_are_those_of_the_selector(settings):
    voting = answer(plan_voting, settings)
    order = Ranker(voting.table.to_numpy(float), voting.ill.to_numpy(), SelectorSettings()).order("mcf-rfe")
    assert voting.ranking == list(voting.table.columns[order])
    assert sentences(voting.point) == 2 and f"put {voting.ranking[0]} first" in voting.point


@pytest.mark.parametrize("seed", range(5))
def test_each_round_adds_three_ballots_and_drops_the_lowest_sum(seed):
    voting, gone, overruled = answer(plan_voting, VotingSettings(seed=seed)), [], 0
    for number, past in enumerate(voting.rounds, 1):
        table = voting.ballots(number).set_index("feature")
        cast, names = table.dropna(subset="borda"), voting.table.columns[past.survivors]
        for voter in VOTER_LABELS:
            assert list(cast.loc[names, voter]) == list(rankdata(past.scores[voter].round(8)))
        points = cast[list(VOTER_LABELS)]
        assert list(cast["borda"]) == list(points.sum(axis=1)) == sorted(cast["borda"], reverse=True)
        gone.insert(0, cast.index[-1])
        assert list(table["dropped_in"].dropna().items()) == list(zip(gone, range(number, 0, -1), strict=True))
        assert voting.story(number).startswith(f"Round {number}: {gone[0]} is dropped")
        overruled += (points.iloc[-1] > points.min()).any()
    assert f"in {overruled} of 7 rounds" in voting.point


def test_only_the_starred_features_differ_between_ill_and_healthy():
    table, ill = small_table(VotingSettings(patients=20_000, noise=6))
    gaps = (table[ill].mean() - table[~ill].mean()) / table[~ill].std()
    assert gaps["Creatinine"] == pytest.approx(1, abs=0.05)
    assert gaps[list(REAL)].min() > 0.4 and gaps.drop(list(REAL)).abs().max() < 0.05


def test_the_wrong_way_flatters_noise_and_the_right_way_does_not():
    peeking = answer(plan_peeking, PeekingSettings())
    wrong, right = peeking.summary.loc["wrong"], peeking.summary.loc["right"]
    assert wrong["auc_low"] > 0.75 and right["auc_low"] < 0.5 < right["auc_high"]
    assert peeking.aucs["right"].nunique() > 15
    assert sentences(peeking.point) == 2 and f"wrong way reports {wrong['auc']:.2f}" in peeking.point


@pytest.mark.parametrize("settings", corners("peeking", "patients", "features", "kept"), ids=str)
def test_the_wrong_way_flatters_at_the_ends_of_every_slider(settings):
    wrong, right = answer(plan_peeking, replace(settings, draws=10)).summary["auc"]
    assert wrong > max(0.5, right) + 0.03


def test_the_right_way_is_what_the_selectors_screen_does():
    settings = PeekingSettings(features=200, draws=3, seed=4)
    same = SelectorStudySettings(("chi2",), ("logistic",), (settings.kept,), folds=FOLDS, seed=4)
    study = finish(plan_selectors(noise_table(settings, 2), same), Local(1))
    assert answer(plan_peeking, settings, jobs=2).aucs["right"][2] == pytest.approx(study.summary["auc"][0])


def test_the_calls_agree_with_scikit_learn():
    rare = answer(plan_rare_outcome, RareSettings())
    table, y = rare.approaches(0.08), rare.plain.y
    calls = {
        "nobody": np.zeros(len(y), bool),
        "plain": rare.plain.scores > 0.5,
        "treated": rare.treated.scores > 0.5,
        "moved": rare.plain.scores > 0.08,
    }
    for key, called in calls.items():
        expected = accuracy_score(y, called), recall_score(y, called), recall_score(~y, ~called)
        assert tuple(table.loc[key, ["accuracy", "sensitivity", "specificity"]]) == pytest.approx(expected)
    assert rare.point(0.08).startswith("Calling everyone healthy is 95% accurate and finds none of the 100 cases")


@pytest.mark.parametrize("treatment", TREATMENTS)
@pytest.mark.parametrize("settings", corners("rare-outcome", "prevalence", "theta"), ids=str)
def test_rebalancing_inflates_risks_and_a_moved_threshold_does_not(settings, treatment):
    rare = answer(plan_rare_outcome, replace(settings, treatment=treatment))
    _, plain, treated, moved = (row for _, row in rare.approaches(settings.prevalence).iterrows())
    assert treated["mean_risk"] > settings.prevalence + 0.05
    assert moved["mean_risk"] == pytest.approx(settings.prevalence, abs=0.005)
    assert min(treated["sensitivity"], moved["sensitivity"]) > plain["sensitivity"]
    assert moved["auc"] == plain["auc"] > treated["auc"] - 0.02
    assert sentences(rare.point(settings.prevalence)) == 2


@pytest.mark.parametrize("lesson", LESSONS.values(), ids=LESSONS)
def test_a_link_gives_back_every_position_of_every_dial(lesson):
    assert lesson.settings_from(lesson.read({})) == lesson.settings()
    for dial in (*lesson.dials, *lesson.view_dials):
        assert dial.default in dial.options
        for option in [*dial.options[:50], dial.options[-1]]:
            assert lesson.read({dial.name: str(option)})[dial.name] == option


@pytest.mark.parametrize(
    ("text", "patients"),
    [("", 60), ("many", 60), ("nan", 60), ("-5", 30), ("1e300", 200), ("9" * 5000, 200), ("-inf", 30), ("83.5", 80)],
    ids=lambda value: str(value)[:8],
)
def test_a_bad_value_in_a_link_falls_back(text, patients):
    assert LESSONS["peeking"].read({"patients": text, "other": text})["patients"] == patients
    assert LESSONS["rare-outcome"].read({"treatment": text})["treatment"] == "under-sampling"


def test_the_teaching_guide_quotes_what_its_links_show():
    guide = (Path(__file__).parents[2] / "docs" / "teaching.md").read_text(encoding="utf-8")
    rows = re.findall(r"/learn\?([^)]+)\)(.*)", guide)
    assert {dict(parse_qsl(query))["lesson"] for query, _ in rows} == set(LESSONS)
    for query, row in rows:
        link = dict(parse_qsl(query))
        lesson = LESSONS[link.pop("lesson")]
        values = lesson.read(link)
        assert {name: str(values[name]) for name in link} == link
        result = answer(lesson.planner, lesson.settings_from(values))
        point = result.point(values["threshold"]) if "threshold" in values else result.point
        quotes = re.findall(r"\*\*(.+?)\*\*", row)
        assert quotes and [quote for quote in quotes if quote not in point] == []
