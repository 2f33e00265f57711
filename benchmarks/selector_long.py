"""The selector study on long tables: what its approximations cost in AUC, and what they save in time.

python -m benchmarks.selector_long auc [FOLDER] [--folds 3] [--shapes 3000x200 ...]
python -m benchmarks.selector_long time [--old CHECKOUT] [--jobs N]

`auc` fits the default study's first folds twice, with and without the approximations, on generated tables and on
those of FOLDER (as for selector_quality) with over 1,000 training rows. `time` runs the whole default study in a
fresh process, with compiled code loaded, from the cohort on. CHECKOUT is a copy of another release, to compare with.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from importlib import import_module
from importlib.util import find_spec
from math import inf
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from threadpoolctl import threadpool_limits

# Only what release 0.1.0 also has, since `time` runs this file against it.
from mcf.cohort.cohort import Cohort
from mcf.cohort.examples import EXAMPLES
from mcf.selectors import PRESETS, warm_up
from mcf.studies.selectors import SelectorStudySettings, plan_selectors

TIMED = ("8000x800", "60000x70", "20000x300", "records", "metabolomics")
SHAPES = ("1500x300", "3000x200", "12000x40")
TOLERANCE = 0.003


def generated(shape: str, awkward: bool = False) -> Cohort:
    """Correlated numbers, of which 20 matter. An awkward table is skewed, a third flags, and has a rare outcome."""
    n, p = map(int, shape.split("x"))
    rng = np.random.default_rng(0)
    X = lfilter([0.8], [1, -0.6], rng.normal(size=(n, p)), axis=1)
    risk = X[:, rng.choice(p, 20, replace=False)] @ rng.normal(0, 0.4, 20) + rng.logistic(size=n)
    if awkward:
        X = np.where(np.arange(p) % 3 == 0, X > 1.5, np.exp(X + 0.5 * rng.normal(size=(n, 1))))
    return Cohort.from_arrays(X, risk > np.quantile(risk, 0.92 if awkward else 0.65))


def long_cohorts(folder: Path | None, shapes: list[str]) -> Iterator[tuple[str, Cohort]]:
    from benchmarks.imbalance_tables import read_cohort

    for path in sorted(folder.glob("*.csv.gz")) if folder else []:
        if 0.9 * len(pd.read_csv(path, usecols=["outcome"])) > PRESETS["recommended"].exact_up_to:
            yield path.name.removesuffix(".csv.gz"), read_cohort(path)
    for shape in shapes:
        yield shape, generated(shape)
        yield f"{shape}, awkward", generated(shape, awkward=True)


def first_folds(cohort: Cohort, folds: int) -> pd.DataFrame:
    plan = plan_selectors(cohort, SelectorStudySettings())
    parts = {}
    for position, task in enumerate(plan.tasks):
        parts[position] = task(cohort)
        if len((study := plan.collect(parts)).fits) == folds:
            break
    return study.summary


def auc_losses(cohort: Cohort, folds: int) -> pd.Series:
    """Exact less approximate: each selector's mean over sizes and classifiers, and MCF-RFE's at 20 features."""
    approximate = first_folds(cohort, folds)
    with patch.dict(PRESETS, recommended=replace(PRESETS["recommended"], exact_up_to=inf)):
        # A new cohort, for which no ranking has been kept.
        exact = first_folds(replace(cohort), folds)
    table = exact.assign(loss=exact["auc"] - approximate["auc"])
    losses = table.groupby("method", sort=False)["loss"].mean()
    losses["mcf-rfe at 20"] = table.query("method == 'mcf-rfe' and n_features == 20")["loss"].mean()
    return losses


def report_auc(folder: Path | None, shapes: list[str], folds: int) -> None:
    with threadpool_limits(1):
        table = pd.DataFrame({name: auc_losses(cohort, folds) for name, cohort in long_cohorts(folder, shapes)}).T
    table.loc["mean"] = table.mean()
    print(f"AUC lost to the approximations, over {folds} folds (target: under {TOLERANCE}; negative is a gain)")
    print(table.round(4).to_string())


def time_study(name: str, jobs: int, old: bool) -> tuple[float, float]:
    """Seconds to the first curve, and to the end."""
    names = ("studies.executors.local", "studies.runner") if old else ("execution.local", "execution.runner")
    local, runner = (import_module(f"mcf.{module}") for module in names)
    cohort = EXAMPLES[name].cohort() if name in EXAMPLES else generated(name)
    warm_up()
    started, first = time.perf_counter(), inf
    plan, parts = plan_selectors(cohort, SelectorStudySettings()), {}
    for position, part in runner.run(plan, local.Local(jobs)):
        parts[position] = part
        if first == inf and plan.collect(parts).fits:
            first = time.perf_counter() - started
    return first, time.perf_counter() - started


def in_checkout(checkout: Path, name: str, jobs: int) -> list[float]:
    command = [sys.executable, Path(__file__).resolve(), "one", name, "--jobs", str(jobs)]
    done = subprocess.run(command, env=os.environ | {"PYTHONPATH": str(checkout)}, stdout=subprocess.PIPE, check=True)
    return json.loads(done.stdout)


def report_times(old: Path | None, names: list[str], jobs: int) -> None:
    for name in names:
        first, whole = in_checkout(Path(__file__).resolve().parents[1], name, jobs)
        line = f"{name:<14} first curve {first:5.1f} s, whole study {whole:5.1f} s"
        if old:
            old_first, old_whole = in_checkout(old, name, jobs)
            line += f"; before, {old_first:5.1f} s and {old_whole:5.1f} s: {old_whole / whole:.1f}×"
        print(line, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["auc", "time", "one"])
    parser.add_argument("source", nargs="?", help="the folder for `auc`, or the one shape or example to time")
    parser.add_argument("--shapes", nargs="*")
    parser.add_argument("--folds", type=int, default=3, choices=range(2, 11))
    parser.add_argument("--old", type=Path)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    if options.part == "auc":
        shapes = list(SHAPES) if options.shapes is None else options.shapes
        report_auc(options.source and Path(options.source), shapes, options.folds)
    elif options.part == "time":
        report_times(options.old, options.shapes or list(TIMED), options.jobs)
    else:
        print(json.dumps(time_study(options.source, options.jobs, old=not find_spec("mcf.execution"))))


if __name__ == "__main__":
    main()
