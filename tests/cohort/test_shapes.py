import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.special import expit
from scipy.stats import skew
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from mcf.arrays import dense
from mcf.cohort.preparation import Preparation, fit_preparation
from mcf.stats.splines import spline_basis


def shaped(X, y=None):
    return fit_preparation(X, np.arange(X.shape[1]), Preparation(shapes=True), y)


@pytest.fixture
def pressures(public_data):
    table = pd.read_csv(next(public_data.rglob("support2.csv"))).dropna(subset="meanbp")
    return table["meanbp"].to_numpy(float), table["hospdead"].to_numpy() == 1


def test_the_spline_gives_the_fit_of_r_s_lrm(pressures):
    (x, y), knots = pressures, np.array([47.0, 69, 99, 130])
    fit = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-10).fit(basis := spline_basis(x, knots), y)
    gain = log_loss(y, np.full(len(y), y.mean())) - log_loss(y, fit.predict_proba(basis))
    assert 2 * len(y) * gain == pytest.approx(242.7363, abs=1e-3)
    risks = fit.predict_proba(spline_basis(np.array([50.0, 85, 130]), knots))[:, 1]
    assert risks == pytest.approx([0.367119, 0.202416, 0.264912], abs=1e-6)


def test_blood_pressure_is_u_shaped_and_level_far_outside(pressures):
    x, y = pressures
    prepared = shaped(x[:, np.newaxis], y)
    low, usual, high, *far = prepared.apply(np.array([[50.0, 85, 130, -9, 0, 500, 1e300]]).T)[:, 0]
    knots, curve = np.array([47.0, 69, 99, 130]), prepared.curves[0][1]
    assert (curve.low, *curve.knots, curve.high) == (30, *knots, 150)
    unbinned = LogisticRegression(C=np.inf, solver="newton-cholesky").fit(spline_basis(x.clip(30, 150), knots), y)
    heights = unbinned.decision_function(spline_basis(np.array([50.0, 85, 130]), knots))
    assert [low - usual, high - usual] == pytest.approx(heights[[0, 2]] - heights[1], abs=0.01)
    assert min(low, high) > usual + 0.3
    assert far[0] == far[1] and far[2] == far[3]


@pytest.mark.parametrize("kind", [np.asarray, sparse.csr_array])
def test_a_number_is_logged_where_that_lessens_its_skew(kind):
    rng = np.random.default_rng(0)
    X = rng.gamma(np.geomspace(0.5, 200, 60), size=(300, 60)) * (rng.random((300, 60)) < np.tile([1, 1, 0.1], 20))
    X[:, 30:] = np.where(X[:, 30:] > 0, rng.normal(50, 8, (300, 30)), 0)
    X[rng.random(X.shape) < 0.02] = np.nan
    prepared, floors = shaped(kind(X)), np.nanmin(np.where(X > 0, X, np.nan), axis=0) / 2
    before, after = (abs(skew(each, nan_policy="omit")) for each in (X, np.log(np.maximum(X, floors))))
    clear = abs(before - after) > 0.02
    assert 0 < (after < before)[clear].mean() < 1
    assert np.array_equal((prepared.floor > 0)[clear], (after < before)[clear])
    assert all(floor == float(f"{floor:.2g}") for floor in prepared.floor)
    assert prepared.fill == pytest.approx(np.nanmedian(X, axis=0))
    assert prepared.below == pytest.approx(floors)
    assert np.isfinite(dense(prepared.apply(kind(-X)))).all()


def test_one_bend_is_found_among_noise_and_strong_straight_markers():
    rng = np.random.default_rng(1)
    X = rng.normal(size=(800, 4000))
    y = rng.random(800) < expit(X[:, 0] ** 2 + 3 * X[:, 1] - 3)
    assert [place for place, _ in shaped(X, y).curves] == [0]
    assert not shaped(X, rng.permutation(y)).curves


def test_the_knots_of_a_narrow_range_stay_apart_and_are_nobody_s_value():
    rng = np.random.default_rng(2)
    X = rng.normal(7.4, 0.08, (500, 1))
    ((_, curve),) = shaped(X, abs(X[:, 0] - 7.4) > 0.1).curves
    assert curve.knots == pytest.approx(np.quantile(X, [0.05, 0.35, 0.65, 0.95]), abs=0.01)
    assert not np.isin([curve.low, *curve.knots, curve.high], X).any()


def test_a_grade_gets_neither_a_log_nor_a_curve():
    rng = np.random.default_rng(0)
    grade = rng.choice(np.arange(1.0, 7), 2000, p=[0.3, 0.25, 0.2, 0.1, 0.08, 0.07])
    X, y = np.column_stack([grade, grade + rng.random(2000)]), rng.random(2000) < expit(abs(grade - 3) - 2)
    prepared = shaped(X, y)
    assert (prepared.floor > 0).tolist() == [False, True] and [place for place, _ in prepared.curves] == [1]


@pytest.mark.filterwarnings("error")
def test_a_column_known_in_one_class_only_gets_no_curve_and_no_warning():
    y = np.arange(200) < 100
    X = np.where(np.column_stack([y, ~y]), np.random.default_rng(0).normal(size=(200, 2)), np.nan)
    assert not fit_preparation(X, np.arange(2), Preparation(shapes=True, max_missing=1.0), y).curves
