"""The shuffled-outcome test: how well the whole nested procedure does when there is nothing to find."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from mcf.arrays import Ints
from mcf.cohort.cohort import Cohort
from mcf.execution.runner import Plan
from mcf.settings.panel import PanelSettings
from mcf.stats.target import Target
from mcf.studies.panel.checks import ShuffleTest
from mcf.studies.panel.nested import fit_outer
from mcf.studies.panel.study import PanelStudy
from mcf.studies.splits import Split, k_folds, rarer_count


def plan_shuffles(study: PanelStudy, shuffles: int) -> Plan[ShuffleTest]:
    """A task for each outer fold of each shuffle."""
    study.settings.require_shuffles(shuffles)
    cohort, settings, owners, tasks = study.cohort, study.settings, [], []
    for shuffle in range(shuffles):
        rng = np.random.default_rng([settings.seed, shuffle, 1])
        y = cohort.target[shuffled_outcome(np.arange(len(cohort.y)), cohort.groups, rng)]
        folds = min(settings.folds, rarer_count(y, cohort.groups))
        for split in k_folds(cohort.with_target(y), folds, settings.repeats, settings.seed):
            tasks.append(partial(_shuffled_headline, y=y, split=split, settings=settings))
            owners.append(shuffle)

    def collect(parts: Mapping[int, Any]) -> ShuffleTest:
        in_folds = np.array([parts.get(at, np.nan) for at in range(len(tasks))])
        means = np.bincount(owners, in_folds) / np.bincount(owners)
        return ShuffleTest(float(study.fold_headlines.value.mean()), means[~np.isnan(means)], study.measure_key)

    return Plan(cohort, tasks, collect)


def shuffled_outcome(y: np.ndarray, groups: Ints, rng: np.random.Generator) -> np.ndarray:
    """Each group takes the outcomes of another, in turn, so that one patient's rows stay as alike as they were."""
    members = np.unique(groups, return_inverse=True)[1]
    sizes = np.bincount(members)
    starts, donors = sizes.cumsum() - sizes, rng.permutation(len(sizes))[members]
    given, taken = (np.lexsort((rng.random(len(y)), members)) for _ in range(2))
    turn = np.argsort(taken) - starts[members]
    return y[given[starts[donors] + turn % sizes[donors]]]


def _shuffled_headline(cohort: Cohort, y: Target, split: Split, settings: PanelSettings) -> float:
    return fit_outer(cohort.with_target(y), split, settings).c_index
