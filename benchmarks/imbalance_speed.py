"""The imbalance comparison against a plain script, on the same halves and the same cores.

python -m benchmarks.imbalance_speed [--example metabolomics] [--repeats N] [--jobs N]

mcf also fits its two reference models, and makes its summary. The plain script runs on processes that are already up.
"""

import argparse
import os
import time
from functools import partial

import pandas as pd
from loky import cpu_count, get_reusable_executor

from benchmarks.imbalance_plain import plain_auc
from mcf.cohort.cohort import Cohort
from mcf.cohort.examples import EXAMPLES
from mcf.execution.local import Local
from mcf.execution.runner import finish, run
from mcf.settings.imbalance import ImbalanceSettings
from mcf.studies.imbalance.study import plan_imbalance
from mcf.studies.splits import Split, halves

# The plain script takes minutes for one half of the records.
REPEATS = {"metabolomics": 20, "records": 1, "breast-cancer": 20}
SLOWEST_FIRST = ("svm", "rf", "rus", "sgbt", "xgboost")


def timed_plain(cohort: Cohort, task: tuple[str, Split]) -> dict[str, object]:
    started = time.process_time()
    return {"method": task[0], "auc": plain_auc(cohort, *task, seed=0), "seconds": time.process_time() - started}


def run_plain(cohort: Cohort, repeats: int, jobs: int) -> tuple[pd.DataFrame, float]:
    pool = get_reusable_executor(jobs, env={"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"})
    small = EXAMPLES["breast-cancer"].cohort()
    list(pool.map(partial(timed_plain, small), [("rf", split) for split in halves(small, jobs, 0)]))
    tasks = [(method, split) for method in SLOWEST_FIRST for split in halves(cohort, repeats, 0)]
    started = time.perf_counter()
    return pd.DataFrame(pool.map(partial(timed_plain, cohort), tasks)), time.perf_counter() - started


def arrivals(cohort: Cohort, jobs: int) -> pd.DataFrame:
    """The seconds until each method's first curve, and until its last, over four halves."""
    plan, parts = plan_imbalance(cohort, ImbalanceSettings(repeats=4)), {}
    seen: dict[tuple[str, int], float] = {}
    started = time.perf_counter()
    for position, part in run(plan, Local(jobs)):
        parts[position] = part
        for arm, scores in plan.collect(parts).arms.items():
            seen.setdefault((arm.method, len(scores.fits)), time.perf_counter() - started)
    return pd.Series(seen).unstack().iloc[:, [0, -1]].set_axis(["first curve", "last of 4"], axis="columns")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--example", choices=list(REPEATS), default="metabolomics")
    parser.add_argument("--repeats", type=int)
    parser.add_argument("--jobs", type=int, default=cpu_count())
    options = parser.parse_args()
    cohort, repeats = EXAMPLES[options.example].cohort(), options.repeats or REPEATS[options.example]
    finish(plan_imbalance(EXAMPLES["breast-cancer"].cohort(), ImbalanceSettings(repeats=1)), Local(1))
    wall, processor = time.perf_counter(), sum(os.times()[:4])
    study = finish(plan_imbalance(cohort, ImbalanceSettings(repeats=repeats)), Local(options.jobs))
    table = study.summary.merge(study.timing).set_index("method")[["auc", "seconds"]]
    wall, processor = time.perf_counter() - wall, sum(os.times()[:4]) - processor
    waits = arrivals(cohort, options.jobs)
    plain, plain_wall = run_plain(cohort, repeats, options.jobs)
    means = plain.groupby("method").mean().add_suffix(" plain")
    print(table.join([means, waits]).round(3).to_string())
    for name, ours, theirs in [("Wall clock", wall, plain_wall), ("Processor", processor, plain["seconds"].sum())]:
        print(f"{name}: mcf {ours:.1f} s, plain {theirs:.1f} s, {theirs / ours:.1f}× (target on metabolomics: 3×)")


if __name__ == "__main__":
    main()
