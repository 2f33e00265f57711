import numpy as np
import pytest
from scipy import sparse

from mcf.errors import InputError
from mcf.selectors import SelectorSettings, count_rounds, fit_scaling


@pytest.mark.parametrize(
    ("features", "step", "rounds"), [(500, 1, 499), (10, 4, 3), (16, 0.5, 4), (5, 0.1, 4), (1, 1, 0)]
)
def test_rounds_run_until_one_feature_is_left(features, step, rounds):
    assert count_rounds(features, step) == rounds


@pytest.mark.parametrize("bad", [{"preset": "best"}, {"step": True}, {"step": -1}, {"chi2_keep": 1.0}, {"C": "1"}])
def test_bad_settings_are_refused(bad):
    with pytest.raises(InputError, match=r"preset|cannot be"):
        SelectorSettings(**bad)


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(
    ("settings", "first_row"),
    [({}, [-1, 1.5, 0]), ({"preset": "published"}, [-1, 1, 0]), ({"pareto": True}, [-2, 1.5, 0])],
)
def test_numbers_flags_and_constants_are_scaled_by_their_own_rule(store, settings, first_row):
    X = store(np.array([[0, 1, 0.1], [0, 0, 0.1], [8, 0, 0.1], [8, 0, 0.1]]))
    np.testing.assert_allclose(fit_scaling(X, SelectorSettings(**settings)).apply(X)[0], first_row)
