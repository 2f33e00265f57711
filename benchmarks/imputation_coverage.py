"""Do pooled intervals cover the true coefficients when values are missing at random? Simulated patients.

python -m benchmarks.imputation_coverage [--draws 400] [--patients 300] [--imputations 10] [--seed 1]
"""

import argparse

import numpy as np
import pandas as pd
from scipy.special import expit

from mcf.arrays import Flags, Floats
from mcf.stats.imputation import impute, pool
from mcf.stats.regression import regress

TRUTH = pd.Series({"complete number": 0.5, "number with gaps": 0.7, "level 2": 0.5, "level 3": 1.0})
MEMBERS = [[0], [1], [2, 3]]


def simulate(patients: int, random: np.random.Generator) -> tuple[Floats, Floats, Flags]:
    """The table without and with gaps, and the outcome. Gaps depend on the outcome and the complete number."""
    known = random.normal(size=patients)
    number = 0.5 * known + np.sqrt(0.75) * random.normal(size=patients)
    level = (np.outer(known, [0, 0.4, -0.4]) + random.gumbel(size=(patients, 3))).argmax(axis=1)
    X = np.column_stack([known, number, level == 1, level == 2])
    y = random.random(patients) < expit(X @ TRUTH.to_numpy() - 1)
    holed = X.copy()
    for columns in MEMBERS[1:]:
        lost = np.flatnonzero(random.random(patients) < expit(-1.25 + y * (0.5 + known)))
        holed[np.ix_(lost, columns)] = np.nan
    return X, holed, y


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in {"draws": 400, "patients": 300, "imputations": 10, "seed": 1}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    random = np.random.default_rng(options.seed)
    rows, missing = [], []
    for draw in range(options.draws):
        X, holed, y = simulate(options.patients, random)
        whole = ~np.isnan(holed).any(axis=1)
        missing.append(np.isnan(holed).mean(axis=0))
        copies = impute(holed, MEMBERS, y, options.imputations, draw)
        fits = {
            "no gaps": regress(X, y),
            "complete cases": regress(X[whole], y[whole]),
            "imputed": pool([regress(copy, y, profile=False) for copy in copies], len(y) - len(TRUTH) - 1),
        }
        for method, fit in fits.items():
            for (term, true), found, low, high in zip(
                TRUTH.items(), fit.coefficients, fit.low(), fit.high(), strict=True
            ):
                rows.append((method, term, low <= true <= high, found - true, high - low))
    table = pd.DataFrame(rows, columns=["method", "term", "coverage", "bias", "width"])
    print("Share missing:", np.mean(missing, axis=0).round(3))
    print(table.groupby(["method", "term"]).mean().round(3))


if __name__ == "__main__":
    main()
