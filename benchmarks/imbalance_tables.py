"""Mean AUC of each imbalance method over a folder of tables, beside its plain counterpart on the same halves.

python -m benchmarks.imbalance_tables FOLDER [--repeats 10] [--seed 1] [--jobs N] [--cache FOLDER]

Each table is a *.csv.gz with a 0/1 column `outcome`, and perhaps a column `patient`.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Memory, Parallel, delayed

from benchmarks.imbalance_plain import plain_auc
from mcf.cohort.building import build_cohort
from mcf.cohort.cohort import Cohort
from mcf.cohort.question import Question
from mcf.execution.local import Local
from mcf.execution.runner import finish
from mcf.settings.imbalance import PAPER_METHODS, ImbalanceSettings
from mcf.studies.imbalance.study import plan_imbalance
from mcf.studies.splits import halves

TOLERANCE = 0.005


def read_cohort(path: Path) -> Cohort:
    table = pd.read_csv(path)
    return build_cohort(table, Question("outcome", "1", group="patient" if "patient" in table else None))


def plain_means(path: Path, repeats: int, seed: int) -> dict[str, float]:
    cohort = read_cohort(path)
    splits = halves(cohort, repeats, seed)
    return {key: float(np.mean([plain_auc(cohort, key, split, seed) for split in splits])) for key in PAPER_METHODS}


def own_means(path: Path, repeats: int, seed: int, jobs: int | None) -> pd.Series:
    study = finish(plan_imbalance(read_cohort(path), ImbalanceSettings(repeats=repeats, seed=seed)), Local(jobs))
    return study.standings.set_index("method")["auc"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--repeats", type=int, default=10)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--cache", help="keeps the plain AUCs, which take most of the time")
    options = parser.parse_args()
    paths, design = sorted(options.folder.glob("*.csv.gz")), (options.repeats, options.seed)
    names = [path.name.split(".")[0] for path in paths]
    ours = pd.DataFrame([own_means(path, *design, options.jobs) for path in paths], names)
    cached = Memory(options.cache, verbose=0).cache(plain_means)
    plain = pd.DataFrame(Parallel(options.jobs or -1)(delayed(cached)(path, *design) for path in paths), names)
    means = pd.DataFrame({"mcf": ours.mean(), "plain": plain.mean(), "gain": (ours - plain).mean()}, ours.columns)
    print(ours.round(3).to_string(), means.round(4), sep="\n\n")
    lead = ours["shrinkage"].mean() - ours[list(PAPER_METHODS)].mean().max()
    print(f"Worst gain on a plain counterpart: {means['gain'].min():+.4f} (target: {-TOLERANCE} or more)")
    print(f"Shrinkage against the best of the five: {lead:+.4f} (target: {-TOLERANCE} or more)")


if __name__ == "__main__":
    main()
