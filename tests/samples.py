"""Small simulated tables that several tests use."""

import numpy as np
import pandas as pd


def patients(rows=120, noise=8, seed=0):
    """`marker` is higher and `guard` lower in cases. `smoker` and `ward` are text, and `age` has gaps."""
    rng = np.random.default_rng(seed)
    ill = rng.permutation(rows) < rows // 3
    table = pd.DataFrame(rng.normal(size=(rows, noise)).round(3)).add_prefix("noise ")
    return table.assign(
        marker=(rng.normal(size=rows) + 1.3 * ill).round(3),
        guard=(rng.normal(size=rows) - 1.0 * ill).round(3),
        age=np.where(rng.random(rows) < 0.1, np.nan, rng.integers(30, 80, rows)),
        smoker=rng.choice(["yes", "no"], rows),
        ward=rng.choice(["east", "west", "north"], rows),
        status=np.where(ill, "case", "control"),
    )


def noise(rows, columns, seed):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(rng.normal(size=(rows, columns))).add_prefix("x").assign(outcome=rng.permutation(rows) % 2)
