"""On pure noise the panel's headline AUC should average 0.5.

python -m benchmarks.panel_noise [--draws 150] [--seed 1] [--all-selectors]
"""

import argparse

import numpy as np
import pandas as pd

from benchmarks.panel_coverage import Scenario
from mcf.execution.local import Local
from mcf.execution.runner import finish
from mcf.selectors import SELECTORS
from mcf.settings.panel import PanelSettings
from mcf.studies.panel.study import plan_panel

NOISE = Scenario(patients=100, prevalence=0.3, features=50, markers=1, best_auc=0.5)


def one_draw(rng: np.random.Generator, settings: PanelSettings) -> dict[str, float]:
    study = finish(plan_panel(NOISE.draw(rng), settings), Local(1))
    headline = study.summary.iloc[0]
    return {
        "headline": headline["auc"],
        "covers_half": float(headline["auc_low"] <= 0.5 <= headline["auc_high"]),
        "best_inner_auc": study.candidates["inner_auc"].max(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=150)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--all-selectors", action="store_true")
    options = parser.parse_args()
    settings = PanelSettings(selectors=tuple(SELECTORS)) if options.all_selectors else PanelSettings()
    rngs = (np.random.default_rng([options.seed, draw]) for draw in range(options.draws))
    draws = pd.DataFrame([one_draw(rng, settings) for rng in rngs])
    print(NOISE, draws.agg(["mean", "sem"]).round(4), sep="\n")


if __name__ == "__main__":
    main()
