"""Time the selectors against scikit-learn refitted in every round, on the two simulated examples.

python -m benchmarks.selector_speed [--jobs N] [--cpu]

Recommended preset, cutoff 500, step 1, with compiled code already loaded. A ranking uses one core on each side,
and mcf's time is the median of three. In the whole experiment both sides run folds on `--jobs` cores.
"""

import argparse
import math
import os
import statistics
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import numpy as np
from threadpoolctl import threadpool_limits

import mcf
from benchmarks.reading import peak_bytes
from benchmarks.selector_plain import SAMPLED_ROUNDS, Baseline, Clock, seconds
from mcf.cohort.examples import EXAMPLES
from mcf.selectors import SELECTORS, Ranker, SelectorSettings, warm_up
from mcf.studies.splits import k_folds

SIZES = [1, 2, 5, 10, 20, 30, 50, 75, 100, 150, 200, 300, 400]
FOLDS = 10
RANKINGS = [
    ("mcf-rfe", "records", 100),
    ("mcf-rfe", "metabolomics", 50),
    ("svm-rfe", "records", 10),
    ("svm-rfe", "metabolomics", 10),
]


def report(work: str, baseline: float, ours: float, target: int) -> None:
    print(f"{work:<28} {baseline:8.1f} s {ours:7.2f} s {baseline / ours:6.0f}×  (target {target}×)", flush=True)


def time_ranking(key: str, example: str, clock: Clock) -> tuple[float, float]:
    cohort = EXAMPLES[example].cohort()
    ranker = partial(Ranker, cohort.X, cohort.y, SelectorSettings())
    ours = statistics.median(seconds(lambda: ranker().order(key), clock) for _ in range(3))
    baseline = Baseline(ranker(), clock)
    return baseline.mcf_rfe() if key == "mcf-rfe" else baseline.svm_rfe(), ours


def time_experiment(jobs: int, clock: Clock) -> tuple[float, int]:
    """The time from the table on, and the peak memory of a process that does nothing else, with its workers."""
    example = EXAMPLES["records"]
    table, question = example.table(), example.question
    study = partial(mcf.compare_selectors, table, question.outcome, question.positive, sizes=SIZES, folds=FOLDS)
    warm_up()
    return seconds(lambda: study(jobs=jobs), clock), peak_bytes() + (jobs - 1) * peak_bytes("RUSAGE_CHILDREN")


def time_baseline_fold(fold: int, clock: Clock) -> float:
    cohort = EXAMPLES["records"].cohort()
    train = np.flatnonzero(~k_folds(cohort, FOLDS, 1, 0)[fold].held_out)
    with threadpool_limits(1):
        return Baseline(Ranker(cohort.X[train], cohort.y[train], SelectorSettings()), clock).fold(SIZES)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=min(os.cpu_count() or 1, FOLDS), choices=range(1, FOLDS + 1))
    parser.add_argument("--cpu", action="store_true", help="CPU time on one core, for a busy machine")
    options = parser.parse_args()
    jobs, clock = (1, time.process_time) if options.cpu else (options.jobs, time.perf_counter)
    fresh_processes = partial(ProcessPoolExecutor, mp_context=get_context("spawn"))
    warm_up()
    print(f"{'CPU time' if options.cpu else 'Elapsed time':<28} {'baseline':>10} {'mcf':>9}")
    with fresh_processes(1) as pool:
        ours, peak = pool.submit(time_experiment, jobs, clock).result()
    with threadpool_limits(1):
        for key, example, target in RANKINGS:
            report(f"{SELECTORS[key].label}, {example}", *time_ranking(key, example, clock), target)
    with fresh_processes(jobs) as pool:
        one_wave = statistics.mean(pool.map(partial(time_baseline_fold, clock=clock), range(jobs)))
    report(f"Whole experiment, {jobs} at once", one_wave * math.ceil(FOLDS / jobs), ours, 30)
    print(f"Peak memory of the whole experiment: {peak / 1e9:.2f} GB (target under 1.5)")
    print(
        f"The baseline is estimated from {SAMPLED_ROUNDS} rounds, and {jobs} of {FOLDS} folds. SVM-RFE's ran in full."
    )


if __name__ == "__main__":
    main()
