import numpy as np
import pandas as pd
import pytest

from mcf.stats.regression import fit_logistic, likelihood_ratio


@pytest.fixture
def asah(public_data):
    table = pd.read_csv(public_data / "reference" / "aSAH.csv")
    X = np.column_stack([table.age, *(table.wfns == grade for grade in (2, 3, 4, 5)), table.s100b])
    return X, (table.outcome == "Poor").to_numpy()


def test_estimates_and_likelihood_ratio_match_glm(asah):
    fit = fit_logistic(*asah)
    assert not fit.firth
    assert fit.coefficients[[0, 4, 5]] == pytest.approx([0.02152401, 3.79400825, 1.54099469], rel=1e-6)
    assert fit.standard_errors()[[0, 4, 5]] == pytest.approx([0.01798912, 1.03628352, 1.49738720], rel=1e-4)
    assert likelihood_ratio(*asah, [5]) == pytest.approx((1.185156, 1, 0.27631), rel=1e-5)


def test_firth_matches_logistf(asah):
    fit = fit_logistic(*asah, firth=True)
    assert fit.coefficients[[0, 4, 5]] == pytest.approx([0.02013394, 3.51748222, 1.23169218], rel=1e-5)
