import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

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
