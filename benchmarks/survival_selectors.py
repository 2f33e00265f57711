"""The selectors' mean C-index over a folder of tables with a time to an event, and their time on long tables.

python -m benchmarks.survival_selectors FOLDER [--seeds 0]
python -m benchmarks.survival_selectors --patients 10000 100000

Each table is a *.csv.gz with the columns `time` and `event`. Every selector gets the same 2 × 5 folds, the same filter
and the same ridge Cox model. Times are CPU seconds for the first fold of a default study, with compiled code loaded.
"""

import argparse
from pathlib import Path
from time import process_time

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import mcf
from mcf.cohort.cohort import Cohort
from mcf.selectors import SELECTORS
from mcf.settings.selection import SelectorStudySettings
from mcf.stats.target import TimeToEvent
from mcf.studies.selectors import ALL_FEATURES, plan_selectors

SIZES = (5, 10, 20)


def c_indices(path: Path, seed: int) -> pd.DataFrame:
    """A row for each selector, and a column for each size."""
    design = {"selectors": tuple(SELECTORS), "sizes": SIZES, "folds": 5, "repeats": 2, "seed": seed, "jobs": 1}
    summary = mcf.compare_selectors(path, "event", 1, time="time", **design).summary
    table = summary[summary["method"] != ALL_FEATURES].pivot_table("c_index", "method", "n_features")
    return table.set_axis(SIZES, axis=1)


def generated(patients: int, features: int = 100) -> Cohort:
    rng = np.random.default_rng(0)
    X = rng.normal(size=(patients, features))
    event, leaving = rng.exponential(np.exp(-0.3 * X[:, :10].sum(axis=1))), rng.exponential(size=patients)
    return Cohort.from_arrays(X, TimeToEvent(event <= leaving, np.minimum(event, leaving), 0.5))


def first_fold(cohort: Cohort) -> float:
    started = process_time()
    plan = plan_selectors(cohort, SelectorStudySettings())
    plan.tasks[0](plan.shared)
    return process_time() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    parser.add_argument("--patients", type=int, nargs="+", default=[])
    asked = parser.parse_args()
    for seed in asked.seeds if asked.folder else ():
        tables = [c_indices(path, seed) for path in sorted(asked.folder.glob("*.csv.gz"))]
        means = pd.concat(tables).groupby("method").mean()
        means.loc["MCF-RFE less the best other"] = means.loc["mcf-rfe"] - means.drop("mcf-rfe").max()
        print(f"Seed {seed}, {len(tables)} tables\n{means.round(4).to_string()}\n")
    if asked.patients:
        first_fold(generated(2_000))
    for patients in asked.patients:
        print(f"{patients:,} patients: {first_fold(generated(patients)):.2f} s")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
