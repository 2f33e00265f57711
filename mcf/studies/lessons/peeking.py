"""Selecting before cross-validating, on pure noise: the wrong way beside the right way."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd

from mcf.cohort.cohort import Cohort
from mcf.cohort.preparation import Preparation
from mcf.execution.runner import Plan
from mcf.selectors import SelectorSettings
from mcf.stats.evidence import Evidence
from mcf.studies.fitting import Candidate, fit_split
from mcf.studies.fold import Fold
from mcf.studies.splits import Split, k_folds

FOLDS = 5
SELECTOR, CLASSIFIER = "chi2", "logistic"


@dataclass(frozen=True)
class PeekingSettings:
    """Each of the `draws` is a new table of noise, from which the best `kept` features are chosen."""

    patients: int = 60
    features: int = 1000
    kept: int = 20
    draws: int = 30
    seed: int = 0


@dataclass(frozen=True, eq=False)
class Peeking:
    """`aucs` has a row for each `draw` that has ended, with its cross-validated AUC the `wrong` and the `right` way."""

    settings: PeekingSettings
    aucs: pd.DataFrame

    @cached_property
    def summary(self) -> pd.DataFrame:
        """The draws are independent, so the interval of a mean needs no correction."""
        ways, in_a_class = ["wrong", "right"], len(self.aucs) * self.settings.patients // 2
        return pd.DataFrame(Evidence(in_a_class, in_a_class).auc(self.aucs[ways].to_numpy()).columns("auc"), ways)

    @property
    def point(self) -> str:
        wrong, right = self.summary["auc"]
        return (
            f"With nothing to find, the true AUC is 0.50, yet over {len(self.aucs)} tables the wrong way reports "
            f"{wrong:.2f} on average, where the right way reports {right:.2f}. "
            "Choosing features is part of learning, so it must be done again in each fold, without the test patients."
        )


def plan_peeking(_: object, settings: PeekingSettings) -> Plan[Peeking]:
    tasks = [partial(score_both_ways, draw=draw) for draw in range(settings.draws)]
    return Plan(settings, tasks, lambda parts: Peeking(settings, pd.DataFrame(parts.values())))


def score_both_ways(settings: PeekingSettings, draw: int) -> dict[str, float]:
    """One table, one set of folds and one model. Only the moment of choosing differs."""
    cohort = noise_table(settings, draw)
    splits = k_folds(cohort, FOLDS, 1, settings.seed)
    return {
        "draw": draw + 1,
        "wrong": _mean_auc(_wrongly_chosen_on_everyone(cohort, settings.kept), splits, Candidate(CLASSIFIER)),
        "right": _mean_auc(cohort, splits, Candidate(CLASSIFIER, SELECTOR, settings.kept)),
    }


def noise_table(settings: PeekingSettings, draw: int) -> Cohort:
    X = np.random.default_rng([settings.seed, draw]).normal(size=(settings.patients, settings.features))
    return Cohort.from_arrays(X, np.arange(settings.patients) % 2 == 0)


def _wrongly_chosen_on_everyone(cohort: Cohort, kept: int) -> Cohort:
    """WRONG on purpose, and for this lesson alone: the patients who will be held out help to choose."""
    best = Fold(cohort, cohort.rows, Preparation(), SelectorSettings()).ranking(SELECTOR)[:kept]
    return Cohort.from_arrays(cohort.X[:, best], cohort.y)


def _mean_auc(cohort: Cohort, splits: Sequence[Split], candidate: Candidate) -> float:
    fits = [fit_split(cohort, split, [candidate], Preparation(), SelectorSettings()) for split in splits]
    return float(np.mean([fit.auc for fit in fits]))
