"""Tables that describe a cohort before anything is fitted."""

import numpy as np
import pandas as pd

from mcf.arrays import Floats, Ints, binary_columns, column_slices, count_where, dense
from mcf.cohort.cohort import Cohort
from mcf.cohort.leaks import blank_cells
from mcf.stats.effects import standardised_differences
from mcf.tables.wording import counted

BASELINE_ROWS = 40


def patient_flow(cohort: Cohort) -> pd.DataFrame:
    steps = {
        "Rows in the table": len(cohort.y) + sum(cohort.rows_left_out.values()),
        **{f"Left out: {reason}": count for reason, count in cohort.rows_left_out.items()},
        "Analysed": len(cohort.y),
        f"Positive: {cohort.positive}": cohort.positives,
        f"Negative: {cohort.negative}": cohort.negatives,
    }
    return pd.DataFrame({"Step": list(steps), "Rows": list(steps.values())})


def baseline_table(cohort: Cohort, positions: Ints | None = None) -> pd.DataFrame:
    """Features by outcome: median (quartiles) of a number, count (share) of a level. By default the first few."""
    positions = np.arange(min(BASELINE_ROWS, cohort.X.shape[1])) if positions is None else positions
    X = dense(cohort.X[:, positions])
    binary = binary_columns(X)
    classes = {cohort.positive: X[cohort.y], cohort.negative: X[~cohort.y]}
    return pd.DataFrame(
        {
            "Feature": cohort.features["label"].to_numpy()[positions],
            **{f"{name} (n = {len(own):,})": list(map(_describe, own.T, binary)) for name, own in classes.items()},
            "Standardised difference": standardised_differences(X, cohort.y).round(2),
            "Gaps": count_where(X, np.isnan),
        }
    )


def full_baseline(cohort: Cohort) -> pd.DataFrame:
    positions = np.arange(cohort.X.shape[1])
    return pd.concat(baseline_table(cohort, positions[part]) for part in column_slices(cohort.X.shape))


def _describe(values: Floats, binary: bool) -> str:
    known = values[~np.isnan(values)]
    if len(known) == 0:
        return "no values"
    if binary:
        return f"{known.sum():,.0f} ({known.mean():.1%})"
    low, middle, high = (
        f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}" for value in np.percentile(known, [25, 50, 75])
    )
    return f"{middle} ({low} to {high})"


def missingness(cohort: Cohort, table: pd.DataFrame, most: int = 12) -> pd.DataFrame:
    """The used columns with the most gaps, and the share of each class that lacks a value."""
    names, blank = blank_cells(table, cohort.rows, cohort.columns)
    shares = pd.DataFrame({"column": names, "positive": blank[cohort.y].mean(0), "negative": blank[~cohort.y].mean(0)})
    overall = pd.Series(blank.mean(axis=0))
    return shares.loc[overall[overall > 0].nlargest(most).index].reset_index(drop=True)


def cohort_sentence(cohort: Cohort) -> str:
    left_out = "".join(f" Left out: {count:,} with {reason}." for reason, count in cohort.rows_left_out.items())
    return (
        f"Predicting '{cohort.positive}' ({counted(cohort.positives, 'row')}, {cohort.y.mean():.0%}) against "
        f"'{cohort.negative}' ({cohort.negatives:,}) from {cohort.n_features:,} features.{left_out}"
    )
