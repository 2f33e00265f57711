"""Tables that describe a cohort before anything is fitted."""

import numpy as np
import pandas as pd

from mcf.arrays import Floats, Ints
from mcf.cohort.cohort import Cohort
from mcf.cohort.leaks import blank_cells
from mcf.stats.survival import LifeTable
from mcf.tables.times import length_text
from mcf.tables.wording import class_name, counted


def head_count(patients: Ints) -> str:
    """For rows with these patient numbers: "40 patients", or "40 patients in 120 rows"."""
    count = len(np.unique(patients))
    return counted(count, "patient") + (f" in {len(patients):,} rows" if count < len(patients) else "")


def patient_flow(cohort: Cohort) -> pd.DataFrame:
    """Patients are told apart only among the rows analysed. One with rows in both classes counts in both."""
    total = len(cohort.y) + sum(cohort.rows_left_out.values())
    sides = ("Positive", "Negative") if cohort.time is None else ("Event", "Censored")
    analysed = {
        "Analysed": cohort.patients,
        f"{sides[0]}: {cohort.positive}": cohort.patients[cohort.y],
        f"{sides[1]}: {cohort.negative}": cohort.patients[~cohort.y],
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


def follow_up_sentence(cohort: Cohort, table: LifeTable) -> str:
    """The median is rounded, so that it is no patient's own time."""
    median, horizon = float(f"{table.median_follow_up:.3g}"), cohort.question.horizon or 0
    length = length_text(median, cohort.time_unit)
    start = (
        "The median follow-up cannot be estimated, since the longest times end in the event."
        if np.isnan(median)
        else f"The median follow-up was about {length} (reverse Kaplan–Meier)."
    )
    by = table.times <= horizon
    return (
        f"{start} By {cohort.horizon_text} the Kaplan–Meier risk was {1 - table.survival(horizon):.1%}: "
        f"{table.events[by].sum():,} had had the event, {table.censored[by].sum():,} had been censored, and "
        f"{(table.events + table.censored)[~by].sum():,} were still followed."
    )


def cohort_sentence(cohort: Cohort) -> str:
    left_out = "".join(f" Left out: {counted(count, 'row')} ({why})." for why, count in cohort.rows_left_out.items())
    positive, negative = (class_name(cohort.question.outcome, label) for label in (cohort.positive, cohort.negative))
    share = f"{cohort.y.mean():.0%}" + (" of rows" if cohort.n_patients < len(cohort.y) else "")
    if cohort.time is not None:
        return (
            f"Predicting the risk of {positive} by {cohort.horizon_text} from {counted(cohort.n_features, 'feature')}, "
            f"in {head_count(cohort.patients)}: {counted(cohort.positives, 'event')}, "
            f"{cohort.negatives:,} censored.{left_out}"
        )
    return (
        f"Predicting {positive} ({head_count(cohort.patients[cohort.y])}, {share}) against "
        f"{negative} ({head_count(cohort.patients[~cohort.y])}) "
        f"from {counted(cohort.n_features, 'feature')}.{left_out}"
    )
