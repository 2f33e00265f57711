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
from collections.abc import Callable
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
from mcf.arrays import Flags, Floats, Ints, dense
from mcf.cohort.cohort import Cohort
from mcf.execution.local import Local
from mcf.execution.runner import finish
from mcf.settings.panel import PanelSettings
from mcf.stats.roc import auc
from mcf.studies.panel.study import fit_outer, plan_panel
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
seconds <- system.time(fit <- cv.glmnet(x, y, family = "binomial", foldid = folds))[["elapsed"]]
writeBin(c(seconds, coef(fit, s = "lambda.min")[-1], predict(fit, test, s = "lambda.min")), "found")
"""


class Lasso(NamedTuple):
    seconds: float
    coefficients: Floats
    scores: Floats


def cv_glmnet(train: Floats, y: Flags, groups: Ints, test: Floats, rscript: str) -> Lasso:
    folds = deal(y, groups, FOLDS, np.random.default_rng(0)) + 1
    with TemporaryDirectory() as folder:
        for name, values in {"train": train, "y": y, "folds": folds, "test": test}.items():
            values.astype(float).tofile(Path(folder, name))
        Path(folder, "fit.R").write_text(GLMNET)
        subprocess.run([rscript, str(Path(folder, "fit.R")), folder], check=True)
        seconds, coefficients, scores = np.split(np.fromfile(Path(folder, "found")), [1, 1 + train.shape[1]])
    return Lasso(seconds[0], coefficients, scores)


def glmnet_on(cohort: Cohort, split: Split, fit: Callable[..., Lasso]) -> dict[str, float]:
    X, train = pd.DataFrame(dense(cohort.X)), split.train
    filled = np.where(X.isna(), X.iloc[train].median().fillna(0), X)
    found = fit(filled[train], cohort.y[train], cohort.groups[train], filled[split.test])
    columns = len(set(cohort.sources[found.coefficients != 0]))
    return {"glmnet_auc": auc(cohort.y[split.test], found.scores), "glmnet_columns": columns}


def panel_on(cohort: Cohort, split: Split) -> dict[str, float]:
    fit = fit_outer(cohort, split, PanelSettings())
    return {"panel_auc": fit.auc, "panel_columns": len(set(cohort.sources[fit.panel.prepared.columns]))}


def accuracy(folder: Path, seed: int, fit: Callable[..., Lasso]) -> None:
    rows = {}
    for path in sorted(folder.glob("*.csv.gz")):
        cohort = read_cohort(path)
        folds = [glmnet_on(cohort, split, fit) | panel_on(cohort, split) for split in k_folds(cohort, FOLDS, 1, seed)]
        rows[path.name.removesuffix(".csv.gz")] = pd.DataFrame(folds).mean()
    table = pd.DataFrame(rows).T
    gain, means = table["panel_auc"] - table["glmnet_auc"], table.mean()
    print(pd.concat([table, means.to_frame("mean").T]).round(3).to_string())
    print(f"AUC gain {gain.mean():+.4f} (standard error {gain.sem():.4f}), ahead on {(gain > 0).sum()} of {len(gain)}")
    print(f"Columns: {means['panel_columns'] / means['glmnet_columns']:.2f} of glmnet's")


def simulated(patients: int, features: int, seed: int) -> Cohort:
    """Normal features that share ten factors. Twenty of them carry the outcome, each less than the last."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(patients, features)) + 0.6 * rng.normal(size=(patients, 10))[:, np.arange(features) % 10]
    log_odds = X[:, rng.permutation(features)[:20]] @ (np.linspace(0.6, 0.1, 20) * rng.choice([-1, 1], 20)) - 1
    return Cohort.from_arrays(X, rng.random(patients) < expit(log_odds))


def speed(shapes: list[str], seed: int, jobs: int, rscript: str) -> None:
    settings = PanelSettings()
    finish(plan_panel(simulated(200, 30, seed), settings), Local(1))  # Loads the compiled kernels.
    for shape in shapes:
        patients, features = map(int, shape.split("x"))
        cohort, started = simulated(patients, features, seed), perf_counter()
        study = finish(plan_panel(cohort, settings), Local(jobs))
        headline, own, X = study.auc.value, perf_counter() - started, dense(cohort.X)
        rival = cv_glmnet(X, cohort.y, cohort.groups, X[:2], rscript).seconds * (settings.folds + 1) / jobs
        print(f"{shape}: panel {own:.2f} s (AUC {headline:.3f}), glmnet {rival:.2f} s, {rival / own:.1f}×", flush=True)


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
        speed(options.shape or list(SHAPES), options.seed, options.jobs, options.rscript)


if __name__ == "__main__":
    main()
