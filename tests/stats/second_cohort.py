import numpy as np
from scipy.special import expit


def second_cohort(seed=0, patients=400, visits=1):
    """Outcomes, miscalibrated log-odds and patient numbers. A patient's visits share most of both."""
    rng = np.random.default_rng(seed)
    ids = np.repeat(np.arange(patients), visits)
    log_odds = 1.5 * (0.9 * rng.normal(size=patients)[ids] + np.sqrt(0.19) * rng.normal(size=len(ids))) - 0.3
    luck = np.where(rng.random(len(ids)) < 0.8, rng.random(patients)[ids], rng.random(len(ids)))
    return luck < expit(0.7 * log_odds - 0.4), log_odds, ids
