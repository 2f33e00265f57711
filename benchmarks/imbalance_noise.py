"""On pure noise, every method, treatment and screen should average an AUC within 0.05 of 0.5.

python -m benchmarks.imbalance_noise [--draws 50] [--seed 1] [--jobs N]

Each draw has 400 patients, 20 events and 100 features, and is split into halves once.
"""

import argparse

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from mcf.cohort.cohort import Cohort
from mcf.models.treatments import TREATMENTS
from mcf.settings.imbalance import ImbalanceSettings
from mcf.settings.models import VIP_FDR, VipScreen
from mcf.studies.fitting import Candidate, fit_split
from mcf.studies.imbalance.candidates import FILTER_LABELS, candidate_of
from mcf.studies.splits import halves

PATIENTS, EVENTS, FEATURES = 400, 20, 100
DESIGNS = {
    "plain": ImbalanceSettings(),
    **{key: ImbalanceSettings(treatment=key) for key in TREATMENTS},
    **{key: ImbalanceSettings(screen=key, n_features=10) for key in FILTER_LABELS},
    # The default screen keeps nothing of noise, and so could not show a leak.
    "vip alone": ImbalanceSettings(screen=VIP_FDR, vip_screen=VipScreen(fdr=1)),
}


def all_candidates() -> dict[tuple[str, str], Candidate]:
    return {
        (name, arm.method): candidate_of(settings, arm)
        for name, settings in DESIGNS.items()
        for arm in settings.arms
        if arm.view == settings.arms[-1].view
    }


def one_draw(candidates: list[Candidate], seed: int, draw: int) -> np.ndarray:
    X = np.random.default_rng([seed, draw]).normal(size=(PATIENTS, FEATURES))
    cohort, plain = Cohort.from_arrays(X, np.arange(PATIENTS) < EVENTS), DESIGNS["plain"]
    return fit_split(cohort, halves(cohort, 1, draw)[0], candidates, plain.preparation, plain.selection, draw).auc


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int)
    options, candidates = parser.parse_args(), all_candidates()
    draws = (delayed(one_draw)(list(candidates.values()), options.seed, draw) for draw in range(options.draws))
    means = pd.Series(np.mean(Parallel(options.jobs or -1)(draws), axis=0), pd.MultiIndex.from_tuples(list(candidates)))
    print(means.unstack(sort=False).round(3).to_string())
    print(f"{len(means)} means, from {means.min():.3f} to {means.max():.3f} (target: 0.45 to 0.55)")


if __name__ == "__main__":
    main()
