"""How often a panel is said to beat its baseline, and whether the interval holds the true gain.

python -m benchmarks.added_value [--draws 150] [--seed 1] [--scenario mirrors|markers]
"""

import argparse

import numpy as np
import pandas as pd
from scipy.special import expit

from mcf.cohort.cohort import Cohort
from mcf.execution.local import Local
from mcf.execution.runner import finish
from mcf.settings.panel import PanelSettings
from mcf.stats.roc import auc
from mcf.studies.panel.rivals import baseline_scores
from mcf.studies.panel.study import plan_panel
from mcf.studies.splits import Split

PATIENTS, NEW_PATIENTS = 200, 20_000
# The log-odds for one standard deviation of each of two markers.
EFFECTS = {"mirrors": 0.0, "markers": 0.8}
SETTINGS = PanelSettings(baseline=("x01", "x02"))


def draw(rng: np.random.Generator, patients: int, effect: float) -> Cohort:
    """Two baseline columns, ten that mirror them (r = 0.7), two markers and six of noise."""
    X = rng.normal(size=(patients, 20))
    X[:, 2:12] = 0.7 * X[:, [0, 1] * 5] + np.sqrt(0.51) * X[:, 2:12]
    risks = expit(-0.7 + 0.8 * X[:, 0] + 0.5 * X[:, 1] + effect * X[:, 12:14].sum(axis=1))
    return Cohort.from_arrays(X, rng.random(patients) < risks)


def one_draw(rng: np.random.Generator, effect: float) -> dict[str, float]:
    """The truth is the final panel's gain over the baseline fitted on the same patients, in new ones."""
    seen, new = draw(rng, PATIENTS, effect), draw(rng, NEW_PATIENTS, effect)
    study = finish(plan_panel(seen, SETTINGS), Local(1))
    both = Cohort.from_arrays(np.vstack([seen.X, new.X]), np.append(seen.y, new.y))
    alone = baseline_scores(both, Split(0, 0, both.rows >= PATIENTS), SETTINGS.baseline, study.final.prepared)
    panel, found = study.final.log_odds(new.X), study.added_value.iloc[0]
    gain = auc(new.y, panel) - auc(new.y, alone)
    brier = np.mean((expit(panel) - new.y) ** 2 - (expit(alone) - new.y) ** 2)
    return {
        "true_gain": gain,
        "estimate": found["difference"],
        "claimed": found["difference_low"] > 0,
        "covered": found["difference_low"] <= gain <= found["difference_high"],
        "brier_covered": found["brier_difference_low"] <= brier <= found["brier_difference_high"],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=150)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--scenario", choices=EFFECTS)
    options = parser.parse_args()
    for number, (name, effect) in enumerate(EFFECTS.items()):
        if options.scenario not in (None, name):
            continue
        rngs = (np.random.default_rng([options.seed, number, at]) for at in range(options.draws))
        print(name, pd.DataFrame([one_draw(rng, effect) for rng in rngs]).mean().round(4).to_dict(), flush=True)


if __name__ == "__main__":
    main()
