from statistics import multimode

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

from mcf.arrays import dense
from mcf.models.treatments import TREATMENTS
from mcf.selectors import Scaling

X = np.random.default_rng(0).normal(size=(100, 3))
RARE = np.arange(100) % 8 == 0


def treat(key, y, table=X):
    return TREATMENTS[key].apply(table, y, Scaling(np.zeros(3), np.ones(3)), np.random.default_rng(0))


@pytest.mark.parametrize("key", TREATMENTS)
@pytest.mark.parametrize("y", [RARE, ~RARE, np.arange(100) == 5, np.arange(100) < 50])
def test_the_classes_end_level_and_never_mix(key, y):
    treated = treat(key, y)
    assert treated.weights[treated.y].sum() == pytest.approx(treated.weights[~treated.y].sum())
    assert treated.mix @ y.astype(float) == pytest.approx(treated.y.astype(float))
    assert treated.mix.sum(axis=0)[y if y.mean() < 0.5 else ~y].min() >= 1
    assert treat(key, y, sparse.csr_array(X)).mix @ X == pytest.approx(treated.mix @ X)


def test_under_sampling_repeats_nobody():
    assert treat("under-sampling", RARE).mix.sum(axis=0).max() == 1


def test_smote_places_patients_between_near_neighbours():
    made = treat("smote", RARE).mix.toarray()[100:, RARE]
    nearest = np.argsort(cdist(X[RARE], X[RARE]))[:, 1:6]
    assert len(made) == 74
    for first, second in map(np.flatnonzero, made):
        assert first in nearest[second] or second in nearest[first]


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
def test_smote_gives_each_answer_by_the_majority_of_the_neighbours(store):
    rng = np.random.default_rng(1)
    # A category of three levels that may be blank, a yes/no feature with many gaps, and one that nobody has.
    levels, flag = rng.integers(0, 4, 100), np.where(rng.random(100) < 0.6, np.nan, rng.random(100) < 0.5)
    table = np.column_stack([np.eye(4)[levels, :3], X[:, 0], flag, np.zeros(100)])
    treated = treat("smote", RARE)
    rows = dense(treated.rows(store(table), np.array([0, 0, 0, 1, 2, 3])))
    np.testing.assert_array_equal(rows[:100], table)
    assert rows[:, 3] == pytest.approx(treated.mix @ X[:, 0])
    assert np.isin(rows[:, :3], [0, 1]).all() and (rows[:, :3].sum(axis=1) <= 1).all() and not rows[:, 5].any()
    for row, near in zip(rows[100:], treated.neighbours, strict=True):
        assert np.append(row[:3], 1).argmax() in multimode(levels[near])
        answers = flag[near][~np.isnan(flag[near])]
        assert row[4] in multimode(answers) if len(answers) else np.isnan(row[4])
