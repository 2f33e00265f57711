"""Tables that describe a cohort before anything is fitted."""

import numpy as np
import pandas as pd

from mcf.arrays import Floats, Ints
from mcf.cohort.cohort import Cohort
from mcf.cohort.leaks import blank_cells
from mcf.tables.wording import class_name, counted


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
    positive, negative = (class_name(cohort.question.outcome, label) for label in (cohort.positive, cohort.negative))
    share = f"{cohort.y.mean():.0%}" + (" of rows" if cohort.n_patients < len(cohort.y) else "")
    return (
        f"Predicting {positive} ({head_count(cohort.patients[cohort.y])}, {share}) against "
        f"{negative} ({head_count(cohort.patients[~cohort.y])}) "
        f"from {counted(cohort.n_features, 'feature')}.{left_out}"
    )
