from dataclasses import replace

import numpy as np
import pytest
from pandas.testing import assert_frame_equal
from scipy import sparse

from mcf.cohort.cohort import Cohort
from mcf.cohort.preparation import Preparation
from mcf.execution.local import Local
from mcf.execution.runner import finish, run
from mcf.selectors import SelectorSettings, ranker
from mcf.settings.panel import PanelSettings
from mcf.settings.selection import SelectorStudySettings
from mcf.studies.panel.study import plan_panel
from mcf.studies.rankings import ENTRY_BYTES, RankingKey, Rankings
from mcf.studies.selectors import plan_selectors

X = np.random.default_rng(0).poisson(2, (60, 8)).astype(float)
COHORT = Cohort.from_arrays(X, X[:, 0] + X[:, 1] + np.random.default_rng(1).normal(size=60) > 4)
FIRST = SelectorStudySettings(selectors=("mcf-rfe",), classifiers=("logistic",), sizes=(2,), folds=3)
# Three folds, and all patients.
PARTS = 4


@pytest.fixture
def study(monkeypatch):
    """Runs plans on one store, and gives each result with the number of eliminations that it took."""
    rankings, calls, eliminate = Rankings(), [], ranker.eliminate
    monkeypatch.setattr(ranker, "eliminate", lambda *given, **more: calls.append(1) or eliminate(*given, **more))

    def counted(plan):
        calls.clear()
        parts = {}
        for position, (part, used) in run(rankings.lend(plan), Local(1)):
            parts[position] = part
            rankings.keep(used)
        return plan.collect(dict(sorted(parts.items()))), len(calls)

    return counted


@pytest.mark.parametrize("store", [np.array, sparse.csr_array])
def test_other_sizes_and_classifiers_rank_nothing_and_a_new_selector_only_its_own(study, store):
    cohort = replace(COHORT, X=store(X))
    assert study(plan_selectors(cohort, FIRST))[1] == PARTS
    other = replace(FIRST, sizes=(1, 3, 8), classifiers=("svm",))
    assert study(plan_selectors(cohort, other))[1] == 0
    plan = plan_selectors(cohort, replace(other, selectors=("mcf-rfe", "svm-rfe")))
    recalled, eliminations = study(plan)
    assert eliminations == PARTS
    fresh = finish(plan, Local(1))
    np.testing.assert_equal(*(vars(each.ranking.paths["mcf-rfe"]) for each in (recalled, fresh)))
    for table in ("predictions", "summary", "features"):
        assert_frame_equal(getattr(recalled, table), getattr(fresh, table), check_exact=True)


@pytest.mark.parametrize(
    ("cohort", "change", "again"),
    [
        (COHORT, {"selection": SelectorSettings(step=2)}, PARTS),
        (COHORT, {"selection": SelectorSettings(chi2_keep=5)}, PARTS),
        (COHORT, {"preparation": Preparation(pareto=True)}, PARTS),
        (COHORT, {"seed": 1}, PARTS - 1),
        (replace(COHORT, y=~COHORT.y), {}, PARTS),
        # One fold holds the changed patient out.
        (replace(COHORT, X=X + (np.arange(60) == 7)[:, None]), {}, PARTS - 1),
    ],
)
def test_whatever_a_ranking_depends_on_ranks_again(study, cohort, change, again):
    study(plan_selectors(COHORT, FIRST))
    assert study(plan_selectors(cohort, replace(FIRST, **change)))[1] == again


def test_a_panel_of_another_size_ranks_nothing_and_is_the_same_panel(study):
    first = PanelSettings(selectors=("mcf-rfe",), sizes=(2, 3), folds=3)
    assert study(plan_panel(COHORT, first))[1] >= PARTS
    recalled, eliminations = study(plan := plan_panel(COHORT, replace(first, sizes=(4, 5))))
    assert eliminations == 0
    assert_frame_equal(recalled.summary, finish(plan, Local(1)).summary, check_exact=True)


def test_the_rankings_longest_unused_give_way():
    rankings, order = Rankings(), np.arange(100)
    room = 2 * (order.nbytes + ENTRY_BYTES)
    for selector in "abac":
        rankings.keep({RankingKey(b"", selector): order}, room)
    assert [key.selector for key in rankings.known] == ["a", "c"]
    assert rankings.size == room
