"""On pure noise, every selector's AUC must average 0.5: `python -m benchmarks.noise`."""

import argparse

import pandas as pd

import mcf
from tests.samples import noise

TOLERANCE = 0.04


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=100)
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    draws = (noise(100, 2000, seed) for seed in range(options.draws))
    summaries = pd.concat(mcf.compare_selectors(table, "outcome", jobs=options.jobs).summary for table in draws)
    means = summaries.groupby(["method", "classifier", "n_features"], sort=False)["auc"].mean()
    print(f"Mean AUC over {options.draws} draws of 100 × 2,000: lowest and highest over classifiers and sizes")
    print(means.groupby("method", sort=False).agg(["min", "max"]).round(3))
    raise SystemExit(bool((means - 0.5).abs().max() > TOLERANCE))


if __name__ == "__main__":
    main()
