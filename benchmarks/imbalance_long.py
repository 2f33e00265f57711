"""The default imbalance study on long tables: its first curve and its total time, or what its shortcuts cost.

python -m benchmarks.imbalance_long [--shape 8000x800] [--jobs N] [--repeats N] [--shortcuts]

Libraries and compiled code are already loaded. `--shortcuts` gives each method's mean AUC with and without them.
"""

import argparse
import time

import numpy as np
import pandas as pd
from scipy.special import expit

from mcf.cohort.cohort import Cohort
from mcf.execution.local import Local
from mcf.execution.runner import finish, run
from mcf.settings.imbalance import ImbalanceSettings
from mcf.settings.models import ModelSettings
from mcf.studies.imbalance.study import plan_imbalance
from mcf.views.imbalance import imbalance_report, imbalance_tables

SHAPES = ("8000x800", "60000x70", "20000x250")


def long_cohort(patients: int, features: int) -> Cohort:
    """Correlated numbers with 15 linear effects, an interaction and a curve. About one in eight has the outcome."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(patients, features))
    X[:, 1:] += 0.5 * X[:, :-1]
    odds = X[:, :30:2] @ np.linspace(0.5, 0.1, 15) + 0.4 * X[:, 1] * X[:, 4] + 0.3 * (X[:, 7] ** 2 - 1) - 2.8
    return Cohort.from_arrays(X, rng.random(patients) < expit(odds))


def timed(cohort: Cohort, repeats: int | None, jobs: int | None) -> str:
    started, parts, first, every = time.perf_counter(), {}, 0.0, 0.0
    plan = plan_imbalance(cohort, ImbalanceSettings(repeats=repeats))
    for position, part in run(plan, Local(jobs)):
        parts[position] = part
        study = plan.collect(parts)
        first = first or time.perf_counter() - started
        if len(study.arms) == len(study.settings.arms):
            every = every or time.perf_counter() - started
    study, fitted = plan.collect(dict(sorted(parts.items()))), time.perf_counter() - started
    imbalance_tables(study), imbalance_report(study)
    total = time.perf_counter() - started
    seconds = study.timing.set_index("method")["seconds"].round(1).to_dict()
    return (
        f"{study.n_splits} halves. First curves {first:.1f} s (target 3), every method's {every:.1f} s, "
        f"total {total:.1f} s (target 60), of which tables and charts {total - fitted:.1f} s.\n  A half: {seconds}"
    )


def shortcut_costs(cohort: Cohort, repeats: int | None, jobs: int | None) -> pd.DataFrame:
    def aucs(exact: bool) -> pd.Series:
        settings = ImbalanceSettings(repeats=repeats, models=ModelSettings(exact_models=exact))
        return finish(plan_imbalance(cohort, settings), Local(jobs)).standings.set_index("method")["auc"]

    exact, quick = aucs(True), aucs(False)
    return pd.DataFrame({"exact": exact, "default": quick, "change": quick - exact}).round(4)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shape", action="append")
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--repeats", type=int)
    parser.add_argument("--shortcuts", action="store_true")
    options = parser.parse_args()
    finish(plan_imbalance(long_cohort(2_100, 30), ImbalanceSettings(repeats=1)), Local(1))
    for shape in options.shape or SHAPES:
        measure = shortcut_costs if options.shortcuts else timed
        print(shape, measure(long_cohort(*map(int, shape.split("x"))), options.repeats, options.jobs), sep="\n")


if __name__ == "__main__":
    main()
