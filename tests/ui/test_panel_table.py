import numpy as np
import pandas as pd

from mcf.report.panel_content import readable


def test_odds_ratios_are_for_a_round_step_near_the_feature_s_spread():
    coefficients, sds = np.array([4e-5, -20, 0.5, 0.5, 0]), np.array([12_000, 0.02, 3, np.nan, 50])
    table = pd.DataFrame(
        {
            "coefficient": coefficients,
            "odds_ratio": np.exp(coefficients),
            "per": ["unit", "unit", "doubling", "against no", "unit"],
            "odds_ratio_per_sd": np.exp(coefficients * sds),
            "blank_counts_as": 21_553.27,
        }
    )
    shown = readable(table)
    assert shown["Per"].tolist() == ["10,000 units", "0.01 units", "doubling", "against no", "unit"]
    assert shown["Odds ratio"].tolist() == ["1.49", "0.82", "1.65", "1.65", "1.00"]
    assert shown["Blank counts as"][0] == "21,550"
