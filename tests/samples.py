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


def followed(seed, count=500, effect=1.0):
    rng = np.random.default_rng(seed)
    Z, site = rng.normal(size=(count, 2)), rng.choice(["north", "south"], count)
    event, end = 400 * rng.exponential(np.exp(-effect * Z @ [0.8, 0.5])), rng.uniform(0, 1200, count)
    columns = {"age": 60 + 9 * Z[:, 0], "crp": np.exp(Z[:, 1]), "site": site}
    return pd.DataFrame(columns | {"days": np.minimum(event, end).round(), "died": (event <= end).astype(int)})
