from dataclasses import replace

import numpy as np
import pytest

from mcf.cohort.cohort import Cohort
from mcf.studies.splits import halves, k_folds


def cohort_of(y):
    return Cohort.from_arrays(np.zeros((len(y), 1)), y)


@pytest.mark.parametrize("seed", range(20))
def test_groups_stay_whole_and_every_fold_has_both_classes(seed):
    rng = np.random.default_rng(seed)
    cohort = replace(cohort_of(rng.permutation(90) < 14), groups=rng.integers(0, 40, 90))
    splits = k_folds(cohort, 5, 2, seed)
    assert (sum(split.held_out.astype(int) for split in splits) == 2).all()
    for split in splits:
        assert not set(cohort.groups[split.train]) & set(cohort.groups[split.test])
        assert set(cohort.y[split.test]) == {False, True}


def test_folds_and_halves_are_stratified_and_differ_by_repeat():
    cohort = cohort_of(np.arange(205) < 21)
    assert {cohort.y[split.test].sum() for split in k_folds(cohort, 10, 3, 0)} == {2, 3}
    splits = halves(cohort, 20, 0)
    assert {cohort.y[split.test].sum() for split in splits} == {10, 11}
    assert len({split.held_out.tobytes() for split in splits}) == 20
