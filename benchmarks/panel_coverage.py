"""Does the panel's headline interval cover the final model's true AUC? Simulated patients, the default procedure.

python -m benchmarks.panel_coverage [--draws 400] [--seed 1] [--scenario N]
"""

import argparse
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import ndtri

from mcf.arrays import Floats
from mcf.cohort.cohort import Cohort
from mcf.execution.local import Local
from mcf.execution.runner import finish
from mcf.settings.panel import PanelSettings
from mcf.stats.intervals import corrected_mean
from mcf.stats.roc import auc
from mcf.studies.panel.study import PanelStudy, plan_panel
from mcf.studies.splits import held_out_ratio

NEW_PATIENTS = 40_000


@dataclass(frozen=True)
class Scenario:
    """Normal features, all correlated alike. The first `markers` differ by class, each less than the last."""

    patients: int
    prevalence: float
    features: int
    markers: int
    best_auc: float
    correlation: float = 0.0

    @property
    def covariance(self) -> Floats:
        return self.correlation + (1 - self.correlation) * np.eye(self.features)

    @property
    def shift(self) -> Floats:
        shape = np.append(np.linspace(1, 0.5, self.markers), np.zeros(self.features - self.markers))
        return shape * np.sqrt(2) * ndtri(self.best_auc) / np.sqrt(shape @ np.linalg.solve(self.covariance, shape))

    def draw(self, rng: np.random.Generator) -> Cohort:
        y = np.arange(self.patients) < round(self.patients * self.prevalence)
        noise = rng.normal(size=(self.patients, self.features)) @ np.linalg.cholesky(self.covariance).T
        return Cohort.from_arrays(noise + np.outer(y, self.shift), y)

    def true_auc(self, study: PanelStudy, rng: np.random.Generator) -> float:
        """On many new patients, since a log or a curve leaves the score no longer normal."""
        new = replace(self, patients=NEW_PATIENTS, prevalence=0.5).draw(rng)
        return auc(new.y, study.final.log_odds(new.X))


SCENARIOS = (
    Scenario(100, 0.5, 20, 1, 0.5),
    Scenario(100, 0.3, 20, 5, 0.8),
    Scenario(100, 0.05, 15, 3, 0.9),
    Scenario(200, 0.05, 15, 2, 0.97),
    Scenario(300, 0.2, 15, 5, 0.75, correlation=0.4),
    Scenario(1000, 0.05, 10, 4, 0.8),
)


def one_draw(scenario: Scenario, rng: np.random.Generator) -> dict[str, float]:
    study = finish(plan_panel(scenario.draw(rng), PanelSettings()), Local(1))
    plain = corrected_mean(study.fold_aucs.value, held_out_ratio([fit.split for fit in study.fits]))
    headline, truth = study.summary.iloc[0], scenario.true_auc(study, rng)
    return {
        "true_auc": truth,
        "headline": headline["auc"],
        "coverage": headline["auc_low"] <= truth <= headline["auc_high"],
        "coverage_unwidened": bool(plain.low <= truth <= plain.high),
        "width": headline["auc_high"] - headline["auc_low"],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=400)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--scenario", type=int, action="append", choices=range(len(SCENARIOS)))
    options = parser.parse_args()
    for number in options.scenario or range(len(SCENARIOS)):
        rngs = (np.random.default_rng([options.seed, number, draw]) for draw in range(options.draws))
        means = pd.DataFrame([one_draw(SCENARIOS[number], rng) for rng in rngs]).mean()
        print(SCENARIOS[number], *(f"{name} {value:.4f}" for name, value in means.items()), sep="\n  ", flush=True)


if __name__ == "__main__":
    main()
