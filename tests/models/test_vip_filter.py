import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

from mcf.errors import InputError
from mcf.models.vip_filter import vip_kept, vip_scores
from mcf.settings.models import VipScreen

Y = np.arange(200) < 50
X = np.random.default_rng(0).normal(size=(200, 40)) + np.outer(Y, np.linspace(1, 0, 40) ** 3)


@pytest.mark.parametrize(("components", "pareto", "expected"), [(3, False, 0.7034828), (2, True, 0.7710519)])
def test_vip_matches_ropls(public_data, components, pareto, expected):
    values, samples = (
        pd.read_csv(public_data / "reference" / f"sacurine_{name}.tsv", sep="\t", index_col=0)
        for name in ("dataMatrix", "sampleMetadata")
    )
    male = (samples["gender"] == "M").to_numpy()
    assert vip_scores(values.T.to_numpy(), male, components, pareto)[4] == pytest.approx(expected, abs=1e-7)


def test_the_screen_needs_both_conditions():
    important = vip_scores(X, Y, 2) > 1.5
    significant = stats.false_discovery_control(stats.mannwhitneyu(X[Y], X[~Y]).pvalue) <= 0.05
    assert (important != significant).any()
    assert vip_kept(VipScreen(vip=1.5), X, X, Y).tolist() == np.flatnonzero(important & significant).tolist()


def test_a_sparse_table_and_constant_columns_change_nothing():
    table = np.column_stack([np.maximum(X - 1, 0), X[:, 0] > 0])
    padded = sparse.csr_array(np.column_stack([table, np.full(200, 0.1), np.zeros(200)]))
    assert vip_scores(padded, Y, 3) == pytest.approx([*vip_scores(table, Y, 3), 0, 0])
    assert vip_kept(VipScreen(), padded, padded, Y).tolist() == vip_kept(VipScreen(), table, table, Y).tolist()


def test_filled_gaps_are_no_evidence():
    recorded = np.where(Y[:, np.newaxis] & (np.arange(200) > 4)[:, np.newaxis], np.nan, X[:, -5:])
    assert len(vip_kept(VipScreen(vip=0), np.nan_to_num(recorded, nan=-3), recorded, Y)) == 0


def test_more_components_than_features_are_harmless():
    assert vip_scores(X[:, :1], Y, 5) == pytest.approx([1])


@pytest.mark.parametrize("settings", [{"vip": -1}, {"fdr": 0}, {"fdr": np.nan}, {"components": 0}])
def test_bad_settings_are_refused(settings):
    with pytest.raises(InputError):
        VipScreen(**settings)
