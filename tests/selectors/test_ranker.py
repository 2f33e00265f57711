"""The fast selectors against a plain version that refits every voter in every round."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy import sparse, special
from sklearn.feature_selection import RFE, f_classif
from sklearn.linear_model import lars_path
from sklearn.svm import LinearSVC

from mcf.errors import InputError
from mcf.selectors import PAPER_SELECTORS, SELECTORS, Ranker, SelectorSettings, count_rounds

TIE = 1e-9


def plain_scaled(X, preset):
    flag = np.isin(X, (0, 1)).all(axis=0)
    varies = np.ptp(X, axis=0) > 0
    centered = X - X.mean(axis=0)
    numbers = centered / np.where(varies, X.std(axis=0), 1)
    return np.where(flag, 2 * centered if preset == "recommended" else X, numbers) * varies


def plain_svm(Z, y, C):
    """Newton's method from zero, halving each step until the objective falls."""
    A = np.c_[Z, np.ones(len(y))] * np.where(y, 1, -1)[:, None]
    w = np.zeros(A.shape[1])

    def objective(w):
        return w @ w / 2 + C * (np.maximum(1 - A @ w, 0) ** 2).sum()

    for _ in range(200):
        inside = A[A @ w < 1]
        step = np.linalg.solve(inside.T @ inside + np.eye(len(w)) / (2 * C), inside.sum(axis=0)) - w
        if np.abs(step).max() < 1e-11:
            return np.abs(w + step)[:-1]
        while objective(w + step) > objective(w) * (1 + 1e-14):
            step /= 2
        w += step
    raise AssertionError("the plain SVM did not converge")


def plain_regression(Z, y, alpha):
    A = np.r_[Z - Z.mean(axis=0), np.sqrt(alpha) * np.eye(Z.shape[1])]
    return np.abs(np.linalg.lstsq(A, np.r_[y - y.mean(), np.zeros(Z.shape[1])], rcond=1e-9)[0])


def bits(events, patients):
    return patients * (special.entr(events / patients) + special.entr(1 - events / patients)) / np.log(2)


def plain_tree(X, y):
    scores, nodes = np.zeros(X.shape[1]), [np.arange(len(y))]
    while nodes:
        rows = nodes.pop()
        m, events = len(rows), y[rows].sum()
        if events in (0, m):
            continue
        values = np.sort(X[rows], axis=0)
        below, hits = np.arange(1, m)[:, None], y[rows][X[rows].argsort(axis=0)].cumsum(axis=0)[:-1]
        gains = (bits(events, m) - bits(hits, below) - bits(events - hits, m - below)) / m
        gains[values[1:] == values[:-1]] = -1
        if gains.max() > -1:
            feature, place = np.argwhere(gains.max() - TIE <= gains.T)[0]
            scores[feature] += gains[place, feature] * m / len(y)
            left = X[rows, feature] <= values[place, feature]
            nodes += [rows[left], rows[~left]]
    return scores


def plain_points(scores):
    gaps = scores[:, None] - scores
    return (gaps > TIE).sum(axis=1) + ((np.abs(gaps) <= TIE).sum(axis=1) + 1) / 2


def plain_scores(voter, X, y, preset):
    Z, published = plain_scaled(X, preset), preset == "published"
    if voter == "aw-svm":
        return plain_svm(Z, y, 1 if published else 0.5 / len(y))
    return plain_regression(Z, y, 0 if published else 10 * len(y)) if voter == "aw-lr" else plain_tree(X, y)


def plain_order(key, X, y, settings, by_chi_square):
    voters = {"mcf-rfe": ["aw-svm", "aw-lr", "aw-dt"], "svm-rfe": ["aw-svm"]}.get(key, [key])
    left, order = list(by_chi_square[: settings.chi2_keep]), list(by_chi_square[settings.chi2_keep :])
    step = settings.step if key.endswith("rfe") else len(left)
    while left:
        borda = sum(plain_points(plain_scores(voter, X[:, left], y, settings.preset)) for voter in voters)
        ranked = [left[place] for place in np.argsort(-borda, kind="stable")]
        dropped = ranked[-(step if step >= 1 else max(1, int(step * len(left)))) :]
        left, order = [j for j in left if j not in dropped], dropped + order
    return order


def numbers(rng, n, p):
    return (rng.normal(size=(n, p)) + rng.normal(size=(n, 1))) * rng.uniform(0.1, 30, p) + rng.normal(size=p)


def codes(rng, n, p):
    return (rng.random((n, p)) < np.geomspace(0.4, 0.01, p)).astype(float)


def mixed(rng, n, p):
    counts = codes(rng, n, p // 4) * rng.integers(-3, 6, (n, p // 4))
    return np.c_[numbers(rng, n, 3).round(), counts, 1 - codes(rng, n, 2), codes(rng, n, p - p // 4 - 5)]


def repeated(rng, n, p):
    X = mixed(rng, n, p - 8)
    return np.c_[X[:, [0, 0, 3, -8]], X, 1 - X[:, -9], np.zeros(n), np.ones(n), np.full(n, 0.1)]


TABLES = {
    "dense": (numbers, 90, 24, np.asarray),
    "sparse": (codes, 200, 30, sparse.csr_array),
    "mixed": (mixed, 150, 24, sparse.csr_array),
    "wide": (numbers, 20, 70, np.asarray),
    "wide and sparse": (codes, 24, 80, sparse.csr_array),
    "duplicates and constants": (repeated, 80, 28, np.asarray),
    "sparse duplicates and constants": (repeated, 80, 28, sparse.csr_array),
    "wide duplicates and constants": (repeated, 18, 48, np.asarray),
}


def draw(name, seed=0, share=0.4):
    make, n, p, store = TABLES[name]
    rng = np.random.default_rng(seed)
    X = make(rng, n, p)
    risk = plain_scaled(X[:, :6], "recommended") @ rng.normal(size=6) + rng.normal(size=n)
    return X, risk > np.quantile(risk, 1 - share), store(X)


@pytest.mark.parametrize("step", [1, 3, 0.3])
@pytest.mark.parametrize("preset", ["recommended", "published"])
@pytest.mark.parametrize("name", TABLES)
def test_orders_equal_the_plain_version(name, preset, step):
    X, y, stored = draw(name, seed=int(10 * step))
    settings = SelectorSettings(preset, chi2_keep=X.shape[1] - (step == 3) * 5, step=step)
    ranker = Ranker(stored, y, settings)
    for key in PAPER_SELECTORS:
        assert ranker.order(key).tolist() == plain_order(key, X, y, settings, ranker.chi_square.order), key


@pytest.mark.parametrize("share", [0.5, 0.03])
@pytest.mark.parametrize("preset", ["recommended", "published"])
@pytest.mark.parametrize("name", TABLES)
def test_every_round_shows_the_scores_of_a_fresh_fit(name, preset, share):
    X, y, stored = draw(name, seed=1, share=share)
    rounds = list(Ranker(stored, y, SelectorSettings(preset)).rounds())
    assert len(rounds) == X.shape[1] - 1
    for past in rounds:
        for voter, scores in past.scores.items():
            expected = plain_scores(voter, X[:, past.survivors], y, preset)
            np.testing.assert_allclose(scores, expected, atol=1e-8, rtol=1e-7, err_msg=voter)
            np.testing.assert_array_equal(past.points[voter], plain_points(scores))
        np.testing.assert_array_equal(past.borda, sum(past.points.values()))


def test_rounds_tell_the_story_of_the_order():
    _, y, X = draw("dense")
    ranker = Ranker(X, y, SelectorSettings(step=0.2))
    rounds = list(ranker.rounds())
    assert len(rounds) == count_rounds(X.shape[1], 0.2)
    assert [j for past in rounds[::-1] for j in past.dropped] == ranker.order("mcf-rfe")[1:].tolist()


@pytest.mark.parametrize("C", [0.005, 1.0])
def test_svm_rfe_agrees_with_scikit_learn(C):
    X, y, _ = draw("dense")
    rfe = RFE(LinearSVC(C=C, tol=1e-10, dual=False), n_features_to_select=1)
    expected = rfe.fit(plain_scaled(X, "recommended"), y).ranking_.argsort()
    np.testing.assert_array_equal(Ranker(X, y, SelectorSettings(C=C)).order("svm-rfe"), expected)


def test_the_tree_takes_a_split_that_gains_nothing_to_reach_one_that_does():
    X = np.array([[0, 0], [0, 1], [1, 0], [1, 1]] * 3, dtype=float)
    first = next(Ranker(X, X[:, 0] != X[:, 1], SelectorSettings()).rounds())
    np.testing.assert_allclose(first.scores["aw-dt"], [0, 1], atol=1e-12)


@pytest.mark.parametrize("name", ["dense", "mixed", "wide"])
def test_the_lasso_follows_scikit_learns_path(name):
    X, y, stored = draw(name)
    path = lars_path(plain_scaled(X, "recommended"), y - y.mean(), method="lasso")[2] != 0
    entered = np.flatnonzero(path.any(axis=1))
    expected = entered[path[entered].argmax(axis=1).argsort()]
    np.testing.assert_array_equal(Ranker(stored, y, SelectorSettings()).order("lasso")[: len(expected)], expected)


@pytest.mark.parametrize("name", ["dense", "mixed"])
def test_mrmr_divides_relevance_by_redundancy(name):
    X, y, stored = draw(name)
    relevance, overlap = f_classif(X, y)[0], np.maximum(np.abs(np.corrcoef(X.T)), 1e-3)
    chosen = [relevance.argmax()]
    while len(chosen) < X.shape[1]:
        left = np.setdiff1d(np.arange(X.shape[1]), chosen)
        chosen.append(left[(relevance / overlap[chosen].mean(axis=0))[left].argmax()])
    assert Ranker(stored, y, SelectorSettings("published")).order("mrmr").tolist() == chosen


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("preset", ["recommended", "published"])
@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(
    "X", [np.zeros((4, 9)), np.ones((4, 2)), np.eye(4), np.arange(4.0)[:, None], np.tile(np.eye(4), 5)]
)
def test_every_selector_orders_all_columns_of_a_degenerate_table(X, store, preset):
    ranker = Ranker(store(X), np.array([True, False, False, True]), SelectorSettings(preset))
    for key in SELECTORS:
        assert sorted(ranker.order(key)) == list(range(X.shape[1])), key


def test_threads_and_the_order_of_asking_change_nothing():
    _, y, X = draw("mixed")

    def orders(keys):
        ranker = Ranker(X, y, SelectorSettings())
        return {key: ranker.order(key).tolist() for key in keys}

    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(orders, [list(SELECTORS), list(SELECTORS)[::-1]] * 3))
    alone = {key: orders([key])[key] for key in SELECTORS}
    assert all(result == alone for result in results)


def test_warming_up_readies_every_kernel_without_the_slow_imports():
    script = """
import sys, mcf.selectors, mcf.models.linear
mcf.selectors.warm_up()
assert not {"sklearn", "scipy.stats"} & set(sys.modules)
kernels = [
    value
    for name, module in list(sys.modules.items()) if name.startswith("mcf.selectors")
    for value in vars(module).values()
    if hasattr(value, "signatures") and not value.targetoptions.get("no_cpython_wrapper")
]
assert kernels and all(len(kernel.signatures) == 1 for kernel in kernels), [(k, k.signatures) for k in kernels]
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_cutoff_whose_matrices_would_not_fit_is_refused():
    ranker = Ranker(
        sparse.eye_array(10_001, format="csr"), np.arange(10_001) % 2 == 0, SelectorSettings(chi2_keep=10**6)
    )
    with pytest.raises(InputError, match="Lower the chi-square cutoff"):
        ranker.order("mcf-rfe")
