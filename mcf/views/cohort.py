"""Who is in the table, and what the checks found."""

import pandas as pd

from mcf.arrays import Ints
from mcf.cohort.cohort import Cohort
from mcf.cohort.description import baseline_table, head_count, missingness, patient_flow
from mcf.figures.cohort import class_balance, gaps_by_class
from mcf.tables.wording import listed
from mcf.views.common import first_of
from mcf.views.sections import Chart, Section, Table, Text, texts

MOST_FINDINGS, MOST_NAMES, MOST_GAPS = 60, 100, 12


def overview(cohort: Cohort, table: pd.DataFrame) -> Section:
    title = "Who is in the table?"
    balance = Chart("class-balance", "Class balance", class_balance(cohort), patient_flow(cohort))
    gaps = missingness(cohort, table, len(cohort.columns))
    if gaps.empty:
        return Section(title, (balance, Text("The columns in use have no gaps.", "quiet")))
    caption = f"Columns with the most gaps{first_of(MOST_GAPS, len(gaps))}"
    return Section(title, (balance, Chart("gaps", caption, gaps_by_class(gaps.head(MOST_GAPS), cohort), gaps)))


def baseline(cohort: Cohort, described: Ints | None = None) -> Table:
    shown, total = baseline_table(cohort, described), cohort.X.shape[1]
    note = "Median (quartiles) of each number, and count (share of those with a value) of each level."
    if len(shown) < total:
        which = "the first by name" if described is None else "the top ones"
        note += f" These are {len(shown)} of {total:,} features: {which}."
    return Table("baseline", "Baseline table", shown, note=note, long=True)


def participants(cohort: Cohort, described: Ints | None) -> Section:
    text = (
        f"The analysis had {head_count(cohort.patients)}. "
        f"The outcome was '{cohort.question.outcome}', with '{cohort.positive}' as the positive class and "
        f"'{cohort.negative}' as the negative. "
        f"{len(cohort.columns):,} columns gave {cohort.n_features:,} candidate features."
    )
    question = cohort.question
    choices = {
        "Left out by the user": question.drop,
        "The user allowed only": question.only,
        "Used at the user's request, despite the checks": question.keep,
        "Known at prediction time, according to the user": question.known,
    }
    chosen = (f"{choice}: {listed(names, MOST_NAMES)}." for choice, names in choices.items() if names)
    tables = Table("patient-flow", "Patient flow", patient_flow(cohort)), baseline(cohort, described)
    return Section("Patients", (*texts(text, *chosen), *tables), "20a, 20b, 21")


def data_checks(messages: list[str]) -> Section:
    if len(messages) > MOST_FINDINGS:
        messages = [
            *messages[:MOST_FINDINGS],
            f"And {len(messages) - MOST_FINDINGS:,} more, which `mcf inspect` lists.",
        ]
    return Section("Data checks", texts(*messages or ["The checks found nothing to query."]), "7")
