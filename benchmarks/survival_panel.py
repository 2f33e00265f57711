"""The panel for a time to an event: noise, coverage, and R's cv.glmnet(family = "cox") at lambda.min.

python -m benchmarks.survival_panel --part coverage [--draws 100] [--scenario N] [--seed 1]
python -m benchmarks.survival_panel --part accuracy FOLDER [--rscript PATH] [--cache FOLDER]
python -m benchmarks.survival_panel --part speed --table chop.csv.gz event time --table support2.csv death d.time

FOLDER has *.csv.gz tables with `time` and `event`. Folds, gaps and timing are as in benchmarks.panel_glmnet.
"""

import argparse
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Memory
from scipy.optimize import brentq

from benchmarks.panel_glmnet import accuracy, cv_glmnet, speed
from mcf.cohort.building import build_cohort
from mcf.cohort.cohort import Cohort
from mcf.cohort.question import Question
from mcf.execution.local import Local
from mcf.execution.runner import finish
from mcf.settings.panel import PanelSettings
from mcf.stats.target import TimeToEvent
from mcf.studies.panel.study import plan_panel

NEW_PATIENTS = 20_000


@dataclass(frozen=True)
class Scenario:
    """Normal features, of which the first have these log hazard ratios. Event and censoring times are exponential."""

    patients: int
    censored: float
    effects: tuple[float, ...] = ()
    features: int = 12

    @property
    def censoring_rate(self) -> float:
        hazards = np.exp(np.linalg.norm(self.effects) * np.random.default_rng(0).normal(size=NEW_PATIENTS))
        return brentq(lambda rate: np.mean(rate / (rate + hazards)) - self.censored, 1e-3, 1e3)

    def draw(self, rng: np.random.Generator) -> Cohort:
        X = rng.normal(size=(self.patients, self.features))
        event = rng.exponential(np.exp(-X[:, : len(self.effects)] @ np.array(self.effects)))
        leaving = rng.exponential(1 / (rate := self.censoring_rate), self.patients)
        return Cohort.from_arrays(X, TimeToEvent(event <= leaving, np.minimum(event, leaving), 1 / (1 + rate)))


MARKERS = (0.7, 0.5, 0.3)
SCENARIOS = (Scenario(100, 0.3), Scenario(150, 0.8), Scenario(100, 0.3, MARKERS), Scenario(150, 0.8, MARKERS))


def one_draw(scenario: Scenario, rng: np.random.Generator) -> dict[str, float]:
    """The truth is the final model's figure in many new patients, who are censored alike."""
    study = finish(plan_panel(scenario.draw(rng), PanelSettings()), Local(1))
    new = replace(scenario, patients=NEW_PATIENTS).draw(rng)
    scores, found = study.final.log_odds(new.X)[np.newaxis], {}
    for name, truth in {"c_index": new.target.concordances(scores)[0], "auc": new.target.aucs(scores)[0]}.items():
        estimate = study.measures[name]
        found |= {
            name: float(estimate.value),
            f"true_{name}": truth,
            f"{name}_width": float(estimate.high - estimate.low),
        }
        found[f"{name}_covered"] = float(estimate.low <= truth <= estimate.high)
    return found


def coverage(numbers: list[int], draws: int, seed: int) -> None:
    for number in numbers:
        rngs = (np.random.default_rng([seed, number, draw]) for draw in range(draws))
        found = pd.DataFrame([one_draw(SCENARIOS[number], rng) for rng in rngs])
        print(SCENARIOS[number], found.agg(["mean", "sem"]).round(4).to_string(), sep="\n", flush=True)


def read_cohort(path: Path, event: str = "event", time: str = "time") -> Cohort:
    return build_cohort(pd.read_csv(path), Question(event, "1", time=time))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--part", required=True, choices=["coverage", "accuracy", "speed"])
    parser.add_argument("--draws", type=int, default=100)
    parser.add_argument("--scenario", type=int, action="append", choices=range(len(SCENARIOS)))
    parser.add_argument("--table", nargs=3, action="append", default=[], metavar=("FILE", "EVENT", "TIME"))
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--rscript", default="Rscript")
    parser.add_argument("--cache", help="a folder that keeps glmnet's fits for the accuracy part")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if options.part == "coverage":
        coverage(options.scenario or list(range(len(SCENARIOS))), options.draws, options.seed)
    elif options.part == "accuracy":
        if options.folder is None:
            parser.error("The accuracy part needs a folder of tables.")
        fit = partial(Memory(options.cache, verbose=0).cache(cv_glmnet), rscript=options.rscript)
        accuracy(options.folder, options.seed, fit, read_cohort)
    else:
        cohorts = ((Path(path).name, read_cohort(Path(path), *names)) for path, *names in options.table)
        speed(cohorts, SCENARIOS[-1].draw(np.random.default_rng(0)), options.jobs, options.rscript)


if __name__ == "__main__":
    main()
