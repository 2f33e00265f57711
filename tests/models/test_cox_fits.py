import numpy as np
import pytest
from scipy import sparse

from mcf.arrays import dense
from mcf.linear.scaling import Scaling
from mcf.models.linear import CoxFits
from mcf.stats.cox import Cox, RiskSets
from mcf.stats.likelihood import maximise
from mcf.stats.target import TimeToEvent


def table(kind, rows, features):
    """Correlated features, tied times and a column that never varies."""
    rng = np.random.default_rng(1)
    X = rng.normal(size=(rows, features)) + rng.normal(size=(rows, 1))
    X = {"plain": X, "skewed": np.exp(2 * X), "sparse": X * (rng.random(X.shape) < 0.1)}[kind]
    X[:, 3] = 0
    scaling = Scaling(X.mean(axis=0), np.divide(1, X.std(axis=0), out=np.zeros(features), where=X.any(axis=0)))
    time = np.ceil(20 * rng.exponential(np.exp(-scaling.apply(X)[:, :2].clip(-3, 3) @ [1.0, -0.5])))
    return sparse.csr_array(X) if kind == "sparse" else X, TimeToEvent(rng.random(rows) < 0.6, time, 15.0), scaling


def by_newton(X, target, scaling, top, C):
    design, sets = scaling.apply(X)[:, top], RiskSets(target.time, target.events)
    # The optimum lies in the span of the rows.
    basis = np.linalg.svd(design, full_matrices=False)[2].T
    scores = design @ basis @ maximise(Cox(design @ basis, sets, 1 / C), np.zeros(basis.shape[1])).parameters
    return scores + sets.log_hazard(scores, target.horizon)


@pytest.mark.parametrize("C", [0.001, 0.1, 10])
@pytest.mark.parametrize(
    "shape", [("plain", 1200, 30), ("plain", 80, 100), ("plain", 60, 1100), ("skewed", 300, 20), ("sparse", 400, 60)]
)
def test_a_path_equals_newtons_method(shape, C):
    X, target, scaling = table(*shape)
    order, sizes = np.arange(shape[2]), [0, 1, 2, 5, 10, shape[2]]
    found = CoxFits(X, target, scaling).scores("cox", order, [(size, C) for size in sizes], X)
    for size, scores in zip(sizes, found, strict=True):
        assert scores == pytest.approx(by_newton(X, target, scaling, order[:size], C), abs=2e-4)


def test_a_rough_fit_is_well_within_a_standard_error():
    X, target, scaling = table("plain", 2000, 40)
    likelihood = Cox(scaling.apply(dense(X)), RiskSets(target.time, target.events), 1.0)
    rough = CoxFits(X, target, scaling, rough=True).one("cox", 40, 1.0).coefficients * X.std(axis=0)
    assert 2 * (maximise(likelihood, np.zeros(40)).value - likelihood(rough).value) < 0.01
