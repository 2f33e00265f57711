import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from scipy import sparse

import mcf
from mcf.cohort.order import canonical_order
from tests.samples import patients

either_storage = pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])


def coarse(seed, rows=120, columns=90):
    """Mostly zeros, so that rows part late or never."""
    rng = np.random.default_rng(seed)
    X = rng.choice([-np.inf, -2.5, -1, 0.3, 1, 7, np.inf, np.nan], (rows, columns))
    return np.where(rng.random(X.shape) < 0.02, X, 0), rng.random(rows) < 0.4, rng.integers(0, 70, rows)


@either_storage
@pytest.mark.parametrize("seed", range(5))
def test_rows_are_sorted_by_each_column_in_turn_and_then_by_outcome(store, seed):
    X, y, groups = coarse(seed)
    table = np.column_stack([X, y])
    np.testing.assert_array_equal(table[canonical_order(store(X), y, groups)], table[np.lexsort(table.T[::-1])])


@either_storage
@pytest.mark.parametrize("seed", range(10))
def test_equal_rows_in_different_groups_end_in_the_same_places(store, seed):
    X, y, groups = coarse(seed, columns=12)
    rng = np.random.default_rng(seed)

    def arranged(rows, names):
        order = rows[canonical_order(store(X[rows]), y[rows], names[groups[rows]])]
        return np.column_stack([X[order], y[order], pd.factorize(groups[order])[0]])

    np.testing.assert_array_equal(*(arranged(rng.permutation(120), rng.permutation(70)) for _ in range(2)))


def test_dust_units_and_a_late_column_leave_the_order_alone():
    rng = np.random.default_rng(0)
    X, y, groups = rng.normal(size=(200, 12)).round(1), rng.random(200) < 0.5, np.arange(200)
    dusty = X * (1 + 2e-16 * rng.integers(-2, 3, X.shape))
    for changed in (dusty, 1.8 * X + 32, X[:, :-1]):
        assert np.array_equal(canonical_order(changed, y, groups), canonical_order(X, y, groups))


@pytest.mark.parametrize(
    ("study", "options"),
    [
        (mcf.compare_selectors, {"sizes": [3], "folds": 3}),
        (mcf.compare_imbalance, {"methods": ["rus", "svm"], "repeats": 2, "rf_trees": 10, "treatment": "smote"}),
        (mcf.fit_panel, {"sizes": [2, 3], "selectors": ["aw-lr"], "folds": 3}),
    ],
)
def test_the_order_of_rows_changes_no_result(study, options):
    table = pd.concat([patients(), patients().head(6)], ignore_index=True)
    table["person"] = [f"p{row % 100}" for row in range(len(table))]
    first, second = (
        study(rows, "status", "case", group="person", jobs=1, **options)
        for rows in (table, table.sample(frac=1, random_state=0).reset_index(drop=True))
    )
    assert_frame_equal(first.summary, second.summary, check_exact=True)
    keys = second.predictions.columns[: second.predictions.columns.get_loc("row")]
    assert second.predictions.groupby(list(keys))["row"].is_monotonic_increasing.all()
