"""The default panel against R's cv.glmnet at lambda.min: accuracy on a folder of tables, and speed on simulated ones.

python -m benchmarks.panel_glmnet [FOLDER] [--part accuracy] [--part speed] [--shape 600x700] [--jobs 2]
                                  [--rscript PATH] [--cache FOLDER] [--seed 0]

Each table is a *.csv.gz with a 0/1 column `outcome`, and perhaps a column `patient`. Both get the same five outer
folds, gaps filled with the training rows' medians, and five inner folds that keep a patient's rows together.
The panel's time is for the whole nested estimate: ten outer fits and the final one. glmnet's is one five-fold fit,
times 11, divided by the jobs.
"""

import argparse
import subprocess
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import NamedTuple

import numpy as np
import pandas as pd
from joblib import Memory
from scipy.special import expit

from benchmarks.imbalance_tables import read_cohort
from mcf.arrays import Floats, Ints, dense
from mcf.cohort.cohort import Cohort
from mcf.execution.local import Local
from mcf.execution.runner import finish
from mcf.settings.panel import PanelSettings
from mcf.stats.target import Target, TimeToEvent
from mcf.studies.panel.nested import fit_outer
from mcf.studies.panel.study import plan_panel
from mcf.studies.splits import Split, deal, k_folds

FOLDS = 5
SHAPES = ("600x700", "8000x800", "60000x70")
GLMNET = """
suppressMessages(library(glmnet))
setwd(commandArgs(TRUE)[1])
doubles <- function(name) readBin(name, "double", file.size(name) / 8)
y <- doubles("y"); folds <- doubles("folds")
x <- matrix(doubles("train"), nrow = length(y), byrow = TRUE)
test <- matrix(doubles("test"), ncol = ncol(x), byrow = TRUE)
if (mean(x == 0) > 0.9) x <- Matrix(x, sparse = TRUE)
family <- if (file.exists("time")) "cox" else "binomial"
if (family == "cox") y <- cbind(time = doubles("time"), status = y)
seconds <- system.time(fit <- cv.glmnet(x, y, family = family, foldid = folds))[["elapsed"]]
beta <- tail(as.vector(coef(fit, s = "lambda.min")), ncol(x))
writeBin(c(seconds, beta, predict(fit, test, s = "lambda.min")), "found")
"""


class Lasso(NamedTuple):
    seconds: float
    coefficients: Floats
    scores: Floats


def cv_glmnet(train: Floats, target: Target, groups: Ints, test: Floats, rscript: str) -> Lasso:
    folds = deal(target, groups, FOLDS, np.random.default_rng(0)) + 1
    arrays = {"train": train, "y": target.events, "folds": folds, "test": test}
    if isinstance(target, TimeToEvent):
        # glmnet refuses a time of 0, and a Cox model needs only the order.
        arrays["time"] = np.unique(target.time, return_inverse=True)[1] + 1
    with TemporaryDirectory() as folder:
        for name, values in arrays.items():
            values.astype(float).tofile(Path(folder, name))
        Path(folder, "fit.R").write_text(GLMNET)
        subprocess.run([rscript, str(Path(folder, "fit.R")), folder], check=True)
        seconds, coefficients, scores = np.split(np.fromfile(Path(folder, "found")), [1, 1 + train.shape[1]])
    return Lasso(seconds[0], coefficients, scores)


def without_gaps(cohort: Cohort, train: Ints) -> Floats:
    X = pd.DataFrame(dense(cohort.X))
    X = X.where(np.isfinite(X))
    return np.where(X.isna(), X.iloc[train].median().fillna(0), X)


def glmnet_on(cohort: Cohort, split: Split, fit: Callable[..., Lasso]) -> dict[str, float]:
    filled = without_gaps(cohort, train := split.train)
    found = fit(filled[train], cohort.target[train], cohort.groups[train], filled[split.test])
    columns = len(set(cohort.sources[found.coefficients != 0]))
    return {"glmnet": cohort.target[split.test].concordances(found.scores[np.newaxis])[0], "glmnet_columns": columns}


def panel_on(cohort: Cohort, split: Split) -> dict[str, float]:
    fit = fit_outer(cohort, split, PanelSettings())
    return {"panel": fit.c_index, "panel_columns": len(set(cohort.sources[fit.panel.prepared.columns]))}


def accuracy(folder: Path, seed: int, fit: Callable[..., Lasso], read: Callable[[Path], Cohort] = read_cohort) -> None:
    """By the AUC, or by the C-index for a time to an event."""
    rows = {}
    for path in sorted(folder.glob("*.csv.gz")):
        cohort = read(path)
        folds = [glmnet_on(cohort, split, fit) | panel_on(cohort, split) for split in k_folds(cohort, FOLDS, 1, seed)]
        rows[path.name.removesuffix(".csv.gz")] = pd.DataFrame(folds).mean()
    table = pd.DataFrame(rows).T
    gain, means = table["panel"] - table["glmnet"], table.mean()
    print(pd.concat([table, means.to_frame("mean").T]).round(3).to_string())
    print(f"Gain {gain.mean():+.4f} (standard error {gain.sem():.4f}), ahead on {(gain > 0).sum()} of {len(gain)}")
    print(f"Columns: {means['panel_columns'] / means['glmnet_columns']:.2f} of glmnet's")


def simulated(patients: int, features: int, seed: int) -> Cohort:
    """Normal features that share ten factors. Twenty of them carry the outcome, each less than the last."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(patients, features)) + 0.6 * rng.normal(size=(patients, 10))[:, np.arange(features) % 10]
    log_odds = X[:, rng.permutation(features)[:20]] @ (np.linspace(0.6, 0.1, 20) * rng.choice([-1, 1], 20)) - 1
    return Cohort.from_arrays(X, rng.random(patients) < expit(log_odds))


def speed(cohorts: Iterable[tuple[str, Cohort]], small: Cohort, jobs: int, rscript: str) -> None:
    settings = PanelSettings()
    finish(plan_panel(small, settings), Local(1))  # Loads the compiled kernels.
    for name, cohort in cohorts:
        started = perf_counter()
        study = finish(plan_panel(cohort, settings), Local(jobs))
        headline, ours = f"{study.measure} {study.headline.value:.3f}", perf_counter() - started
        X = without_gaps(cohort, np.arange(len(cohort.y)))
        rival = cv_glmnet(X, cohort.target, cohort.groups, X[:2], rscript).seconds * (settings.folds + 1) / jobs
        print(f"{name}: panel {ours:.2f} s ({headline}), glmnet {rival:.2f} s, {rival / ours:.1f}×", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--part", action="append", choices=["accuracy", "speed"])
    parser.add_argument("--shape", action="append", help="patients x features")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--rscript", default="Rscript")
    parser.add_argument("--cache", help="a folder that keeps glmnet's fits for the accuracy part")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    parts = options.part or ["accuracy", "speed"]
    if "accuracy" in parts:
        if options.folder is None:
            parser.error("The accuracy part needs a folder of tables.")
        fit = partial(Memory(options.cache, verbose=0).cache(cv_glmnet), rscript=options.rscript)
        accuracy(options.folder, options.seed, fit)
    if "speed" in parts:
        sizes = {shape: [int(size) for size in shape.split("x")] for shape in options.shape or SHAPES}
        cohorts = (
            (shape, simulated(patients, features, options.seed)) for shape, (patients, features) in sizes.items()
        )
        speed(cohorts, simulated(200, 30, options.seed), options.jobs, options.rscript)


if __name__ == "__main__":
    main()
