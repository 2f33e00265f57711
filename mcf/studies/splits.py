"""Stratified splits that keep each group of rows whole."""

from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from mcf.arrays import Flags, Ints
from mcf.cohort.cohort import Cohort
from mcf.errors import InputError
from mcf.stats.evidence import Evidence
from mcf.stats.repeats import count_patients
from mcf.stats.target import Target, as_target

Design = TypeVar("Design", bound=Any)
# Where a study would split in halves.
SITE_FOLDS = 10
FEWEST_TO_TRAIN = 2


@dataclass(frozen=True, eq=False)
class Split:
    """Which of the cohort's rows are held out."""

    repeat: int
    fold: int
    held_out: Flags

    @property
    def train(self) -> Ints:
        return np.flatnonzero(~self.held_out)

    @property
    def test(self) -> Ints:
        return np.flatnonzero(self.held_out)


def k_folds(cohort: Cohort, folds: int, repeats: int, seed: int) -> list[Split]:
    """Every patient is held out once in each repeat, and every fold has both classes."""
    if cohort.sites is not None:
        return _site_folds(cohort, cohort.sites, folds, seed)
    _check(cohort, folds, repeats, seed)
    dealt = (deal(cohort.target, cohort.groups, folds, np.random.default_rng([seed, n])) for n in range(repeats))
    return [Split(repeat, fold, places == fold) for repeat, places in enumerate(dealt) for fold in range(folds)]


def for_sites(cohort: Cohort, settings: Design) -> Design:
    """The settings with the folds that the sites allow, in one round: another would hold out the same sites again."""
    if cohort.sites is None:
        return settings
    return replace(settings, folds=len(k_folds(cohort, settings.folds or SITE_FOLDS, 1, settings.seed)), repeats=1)


def _site_folds(cohort: Cohort, sites: Ints, folds: int, seed: int) -> list[Split]:
    y, column = cohort.target, cohort.question.split_by
    if (most := rarer_count(y, sites)) < 2:
        rare = _rarer_class(cohort, sites)
        raise InputError(
            f"All of the class '{rare}' is at one site of '{column}' (sites that share a patient count as one), so "
            "no model can learn that class at one site and be tested at another. This table cannot tell the site "
            "from the outcome. Add patients from another site, or split by patient."
        )
    _check(cohort, folds := min(folds, most), 1, seed)
    dealt = deal(y, sites, folds, np.random.default_rng([seed, 0]))
    splits = [Split(0, fold, dealt == fold) for fold in range(folds)]
    if min(rarer_count(y[split.train], cohort.groups[split.train]) for split in splits) < FEWEST_TO_TRAIN:
        raise InputError(
            f"Without one of the sites of '{column}', a class has only one patient to learn from. "
            "Add patients from another site, or split by patient."
        )
    return splits


def halves(cohort: Cohort, repeats: int, seed: int) -> list[Split]:
    """A new stratified half in each repeat."""
    return [split for split in k_folds(cohort, 2, repeats, seed) if split.fold == split.repeat % 2]


def deal(outcome: Target | Flags, groups: Ints, folds: int, rng: np.random.Generator) -> Ints:
    """A fold for each row. Shuffled groups are dealt in turn: those of controls, mixed ones, then those of cases."""
    members, target = np.unique(groups, return_inverse=True)[1], as_target(outcome)
    has_case, has_control = np.bincount(members, target.cases) > 0, np.bincount(members, target.controls) > 0
    order = np.lexsort((rng.random(len(has_case)), has_case.astype(int) - has_control))
    return (np.argsort(order) % folds)[members]


def rarer_count(outcome: Target | Flags, groups: Ints) -> int:
    """The groups that hold a case, or those that hold a control if fewer. So many folds could each have both."""
    target = as_target(outcome)
    return min(len(np.unique(groups[target.cases])), len(np.unique(groups[target.controls])))


def held_out_ratio(splits: list[Split]) -> float:
    """n_test / n_train, which widens the intervals."""
    share = np.mean([split.held_out.mean() for split in splits])
    return float(share / (1 - share))


def evidence(cohort: Cohort, splits: list[Split]) -> Evidence:
    scored = np.any([split.held_out for split in splits], axis=0)
    return Evidence(*class_sizes(cohort, scored), held_out_ratio(splits))


def pair_evidence(cohort: Cohort, splits: list[Split]) -> Evidence:
    """For a C-index, or an AUC if there are two classes."""
    scored = np.any([split.held_out for split in splits], axis=0)
    return Evidence(*pair_sizes(cohort, scored), held_out_ratio(splits))


def pair_sizes(cohort: Cohort, rows: Flags | slice = slice(None)) -> tuple[int, int]:
    """What a C-index has for classes: the patients with an event, and how many outlasted each, on average."""
    patients, target = cohort.patients[rows], cohort.target[rows]
    if target.horizon is None or not target.events.any():
        return class_sizes(cohort, rows)
    outlasted = target.pair_counts(np.zeros(len(target)))[1].sum() / 2 / target.events.sum()
    return count_patients(patients[target.events]), int(np.ceil(outlasted * count_patients(patients) / len(target)))


def class_sizes(cohort: Cohort, rows: Flags | slice = slice(None)) -> tuple[int, int]:
    """How many patients have a positive row among these, and how many a negative one."""
    patients, target = cohort.patients[rows], cohort.target[rows]
    return count_patients(patients[target.cases]), count_patients(patients[target.controls])


def _rarer_class(cohort: Cohort, groups: Ints) -> str:
    target = cohort.target
    return cohort.positive if count_patients(groups[target.cases]) == rarer_count(target, groups) else cohort.negative


def _check(cohort: Cohort, folds: int, repeats: int, seed: int) -> None:
    if folds < 2 or repeats < 1 or seed < 0:
        raise InputError("Use at least 2 folds, at least 1 repeat, and a seed of 0 or more.")
    if (most := rarer_count(cohort.target, cohort.groups)) < folds:
        rare = _rarer_class(cohort, cohort.groups)
        remedy = (
            f"Use at most {most} folds, or add patients." if most > 1 else "Add patients, or choose another outcome."
        )
        raise InputError(
            f"The class '{rare}' has only {most} independent {'patients' if most > 1 else 'patient'}, "
            f"too few to split into {folds} folds. {remedy}"
        )
