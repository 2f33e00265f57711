import numpy as np
import pandas as pd
import pytest

from mcf.stats.net_benefit import net_benefit


def test_matches_dcurves(public_data):
    patients = pd.read_csv(public_data / "reference" / "df_binary.csv")
    expected = pd.read_csv(public_data / "reference" / "df_binary_net_benefit.csv").query("0 < threshold < 1")
    risks = {"all": np.ones(len(patients)), "none": np.zeros(len(patients)), "famhistory": patients["famhistory"]}
    for name, its_risks in risks.items():
        rows = expected[expected["variable"] == name]
        found = net_benefit(patients["cancer"].to_numpy(), np.asarray(its_risks), rows["threshold"].to_numpy())
        assert len(rows) > 90
        assert found == pytest.approx(rows["net_benefit"].to_numpy(), abs=1e-12)


def test_a_given_prevalence_equals_a_table_with_that_many_controls():
    rng = np.random.default_rng(0)
    y, risks, thresholds = np.arange(40) < 20, rng.random(40), np.array([0.1, 0.3, 0.6])
    fuller = np.repeat(np.arange(40), np.where(y, 1, 9))
    assert net_benefit(y, risks, thresholds, 0.1) == pytest.approx(net_benefit(y[fuller], risks[fuller], thresholds))
