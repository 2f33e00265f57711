"""Tables that describe a cohort before anything is fitted."""

import numpy as np
import pandas as pd

from mcf.arrays import Flags, Floats, Ints, binary_columns, column_slices, count_where, dense
from mcf.cohort.cohort import Cohort
from mcf.cohort.leaks import blank_cells
from mcf.stats.effects import standardised_differences
from mcf.tables.wording import counted

BASELINE_ROWS = 40


def head_count(patients: Ints) -> str:
    """For rows with these patient numbers: "40 patients", or "40 patients in 120 rows"."""
    count = len(np.unique(patients))
    return counted(count, "patient") + (f" in {len(patients):,} rows" if count < len(patients) else "")


def patient_flow(cohort: Cohort) -> pd.DataFrame:
    """Patients are told apart only among the rows analysed. One with rows in both classes counts in both."""
    total = len(cohort.y) + sum(cohort.rows_left_out.values())
    analysed = {
        "Analysed": cohort.patients,
        f"Positive: {cohort.positive}": cohort.patients[cohort.y],
        f"Negative: {cohort.negative}": cohort.patients[~cohort.y],
    }
    steps = [
        ("In the table", total, None if cohort.rows_left_out else cohort.n_patients),
        *((f"Left out: {reason}", count, None) for reason, count in cohort.rows_left_out.items()),
        *((step, len(patients), len(np.unique(patients))) for step, patients in analysed.items()),
    ]
    return pd.DataFrame(steps, columns=["Step", "Rows", "Patients"]).astype({"Patients": "Int64"})


def baseline_table(cohort: Cohort, positions: Ints | None = None) -> pd.DataFrame:
    """Features by outcome: median (quartiles) of a number, count (share) of a level. By default the first few."""
    positions = np.arange(min(BASELINE_ROWS, cohort.X.shape[1])) if positions is None else positions
    X = _with_blanks_as_gaps(cohort, positions)
    binary = binary_columns(X)
    classes = {cohort.positive: cohort.y, cohort.negative: ~cohort.y}
    return pd.DataFrame(
        {
            "Feature": cohort.features["label"].to_numpy()[positions],
            **{_heading(cohort, name, rows): list(map(_describe, X[rows].T, binary)) for name, rows in classes.items()},
            "Standardised difference": standardised_differences(X, cohort.y).round(2),
            "Gaps": count_where(X, np.isnan),
        }
    )


def _heading(cohort: Cohort, name: str, rows: Flags) -> str:
    size = f"n = {rows.sum():,}" if cohort.n_patients == len(rows) else head_count(cohort.patients[rows])
    return f"{name} ({size})"


def _with_blanks_as_gaps(cohort: Cohort, positions: Ints) -> Floats:
    """To a model, a blank category is 0 for every level. A tick box has one level, and its blank does mean no."""
    X, sources = dense(cohort.measured[:, positions]), cohort.sources
    shown = sources[positions]
    for source in np.unique(shown[np.bincount(sources)[shown] > 1]):
        blank = cohort.X[:, np.flatnonzero(sources == source)].sum(axis=1) == 0
        X[np.ix_(blank, shown == source)] = np.nan
    return X


def full_baseline(cohort: Cohort) -> pd.DataFrame:
    positions = np.arange(cohort.X.shape[1])
    return pd.concat(baseline_table(cohort, positions[part]) for part in column_slices(cohort.X.shape))


def _describe(values: Floats, binary: bool) -> str:
    known = values[~np.isnan(values)]
    if len(known) == 0:
        return "no values"
    if binary:
        return f"{known.sum():,.0f} ({known.mean():.1%})"
    return quartiles(known)


def quartiles(known: Floats) -> str:
    return written_quartiles(*np.percentile(known, [25, 50, 75]))


def written_quartiles(*three: float) -> str:
    low, middle, high = (f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}" for value in three)
    return f"{middle} ({low} to {high})"


def missingness(cohort: Cohort, table: pd.DataFrame, most: int = 12) -> pd.DataFrame:
    """The used columns with the most gaps, and the share of each class that lacks a value."""
    names, blank = blank_cells(table, cohort.rows, cohort.columns)
    shares = pd.DataFrame({"column": names, "positive": blank[cohort.y].mean(0), "negative": blank[~cohort.y].mean(0)})
    overall = pd.Series(blank.mean(axis=0))
    return shares.loc[overall[overall > 0].nlargest(most).index].reset_index(drop=True)


def cohort_sentence(cohort: Cohort) -> str:
    left_out = "".join(f" Left out: {counted(count, 'row')} ({why})." for why, count in cohort.rows_left_out.items())
    share = f"{cohort.y.mean():.0%}" + (" of rows" if cohort.n_patients < len(cohort.y) else "")
    return (
        f"Predicting '{cohort.positive}' ({head_count(cohort.patients[cohort.y])}, {share}) against "
        f"'{cohort.negative}' ({head_count(cohort.patients[~cohort.y])}) "
        f"from {counted(cohort.n_features, 'feature')}.{left_out}"
    )
