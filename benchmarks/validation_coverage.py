"""Do an external validation's intervals cover the truth? `python -m benchmarks.validation_coverage`."""

import numpy as np
import pandas as pd
from scipy.special import expit

from mcf.arrays import Flags, Floats, Ints
from mcf.stats import validation
from mcf.stats.intervals import Estimate
from tests.stats.second_cohort import second_cohort

COHORTS, PATIENTS, ALL_PATIENTS = 1_000, 200, 400_000


def measures(y: Flags, log_odds: Floats, patients: Ints) -> dict[str, Estimate]:
    risks = expit(log_odds)
    return {
        "AUC": validation.auc_estimate(y, risks, patients),
        "Slope": validation.calibration_line(y, log_odds, patients)[1],
        "Intercept": validation.intercept_estimate(y, log_odds, patients),
        "Observed over expected": validation.observed_over_expected(y, risks, patients),
        "Brier score": validation.brier_estimate(y, risks, patients),
        "Positive predictive value": validation.share_estimate(y[risks >= 0.5], patients[risks >= 0.5]),
    }


def coverage(visits: int, truth: dict[str, Estimate]) -> pd.Series:
    cohorts = (measures(*second_cohort(seed, PATIENTS, visits)) for seed in range(COHORTS))
    held = [{name: found.low <= truth[name].value <= found.high for name, found in each.items()} for each in cohorts]
    return pd.DataFrame(held).astype(np.float64).mean()


def main() -> None:
    truth = measures(*second_cohort(COHORTS, ALL_PATIENTS))
    print(pd.DataFrame({f"{visits} a patient": coverage(visits, truth) for visits in (1, 3)}).round(3))


if __name__ == "__main__":
    main()
