"""Who is in the table, and what the checks found."""

from collections.abc import Iterable, Sequence

import pandas as pd

from mcf.arrays import Ints
from mcf.cohort.cohort import Cohort
from mcf.cohort.description import follow_up_sentence, head_count, missingness, patient_flow
from mcf.cohort.table_one import table_one
from mcf.cohort.variables import describable
from mcf.figures.cohort import class_balance, gaps_by_class
from mcf.figures.survival import kaplan_meier, survival_table
from mcf.findings import Finding, abridged
from mcf.stats.levels import DRAWS
from mcf.stats.repeats import has_repeats
from mcf.stats.survival import LifeTable
from mcf.tables.wording import counted, listed, quoted
from mcf.views.common import DESIGN_EFFECT_NOTE, first_of, sentences
from mcf.views.sections import Chart, Section, Table, Text, texts

MOST_NAMES, MOST_GAPS = 100, 12
FIRST_FEW, MOST_SPELLINGS = 8, 4
VALUES_NOTE = "Values are median (quartiles), or n (% of those with a value)."
CENSORED_NOTE = "The two groups are not compared, since the censored were followed for different lengths of time."
DIFFERENCES_NOTE = (
    "Standardised differences between the classes are "
    "absolute: of means for a number, and over all levels for a category (Yang and Dalton)."
)
TESTS_NOTE = (
    "p is from the Mann–Whitney test for a number, and otherwise from Pearson's chi-square test, or Fisher's where a "
    f"count under 5 is expected (from {DRAWS:,} random tables beyond two levels). It allows neither for testing many "
    "variables nor for their having been selected."
)


def overview(cohort: Cohort, table: pd.DataFrame) -> Section:
    title = "Who is in the table?"
    first = _follow_up(cohort) or (
        Chart("class-balance", "Class balance", class_balance(cohort), patient_flow(cohort)),
    )
    gaps = missingness(cohort, table, len(cohort.columns))
    if gaps.empty:
        return Section(title, (*first, Text("The columns in use have no gaps.", "quiet")))
    caption = f"Columns with the most gaps{first_of(MOST_GAPS, len(gaps))}"
    return Section(title, (*first, Chart("gaps", caption, gaps_by_class(gaps.head(MOST_GAPS), cohort), gaps)))


def _follow_up(cohort: Cohort) -> tuple[Text | Chart, ...]:
    if cohort.time is None:
        return ()
    curves = {"All": LifeTable.of(cohort.time, cohort.y)}
    curve = kaplan_meier(curves, cohort.time_title, cohort.question.horizon, at_risk=True)
    note = "The dotted line is the horizon. The curve is read at round times, so no step is a patient's own time."
    chart = Chart("kaplan-meier", "Kaplan–Meier curve", curve, survival_table(curves), note)
    return Text(follow_up_sentence(cohort, curves["All"])), chart


def _outcome_sentence(cohort: Cohort) -> str:
    asked = cohort.question
    positive, negative = (
        " or ".join(map(quoted, values if 1 < len(values) <= MOST_SPELLINGS else [name]))
        for name, values in zip((cohort.positive, cohort.negative), cohort.classes, strict=True)
    )
    if not asked.time:
        classes = f"{positive} as the positive class and {negative} as the negative"
        return f"The outcome was '{asked.outcome}', with {classes}."
    time = f"in days from '{asked.time_from}' to '{asked.time}'" if asked.time_from else f"in '{asked.time}'"
    time += f" or, for those with the event, '{asked.event_time}'" if asked.event_time else ""
    return (
        f"The outcome was the time to an event, {time}. In '{asked.outcome}', {positive} was the event "
        f"({cohort.positives:,}) and {negative} was censored ({cohort.negatives:,})."
    )


def describe_patients(cohort: Cohort, names: Sequence[str] = (), p_values: bool = False) -> Table:
    """Table 1. With no `names`, of the first few columns in use."""
    used, caption = set(cohort.columns), "Table 1. Characteristics, overall and by outcome"
    if not names:
        names = [name for name in describable(cohort) if name in used][:FIRST_FEW]
        caption += first_of(len(names), len(used))
    counts, p_values = "It counts patients.", p_values and cohort.time is None
    if cohort.n_patients < len(cohort.y):
        counts = "It counts rows, not patients: some patients have several."
    compared = DIFFERENCES_NOTE if cohort.time is None else CENSORED_NOTE
    tests = sentences(TESTS_NOTE, DESIGN_EFFECT_NOTE if has_repeats(cohort.groups) else "")
    note = sentences(counts, VALUES_NOTE, compared, tests if p_values else "")
    return Table("table-1", caption, table_one(cohort, list(dict.fromkeys(names)), p_values), note=note)


def participants(cohort: Cohort, described: Ints | None, asked: Sequence[str] = (), p_values: bool = False) -> Section:
    """Table 1 has the columns `asked` for, or else those of the `described` features."""
    names = asked or ([] if described is None else cohort.features["column"].iloc[described].tolist())
    text = (
        f"The analysis had {head_count(cohort.patients)}. "
        f"{_outcome_sentence(cohort)} "
        f"{counted(len(cohort.columns), 'column')} gave {counted(cohort.n_features, 'candidate feature')}."
    )
    question = cohort.question
    choices = {
        "Left out by the user": question.drop,
        "The user allowed only": question.only,
        "Used at the user's request, despite the checks": question.keep,
        "Known at prediction time, according to the user": question.known,
    }
    chosen = (f"{choice}: {listed(names, MOST_NAMES)}." for choice, names in choices.items() if names)
    tables = describe_patients(cohort, names, p_values), Table("patient-flow", "Patient flow", patient_flow(cohort))
    return Section(
        "Patients",
        (*texts(text, *chosen), *_follow_up(cohort), *tables),
        "8a (part), 20a (part), 20b (part), 21 (part)",
        ranks=p_values,
    )


def data_checks(description: str, findings: Iterable[Finding], cohort: Cohort | None = None) -> Section:
    """For a report, so cells and patient IDs stay behind. The table's `description` already has a join's counts."""
    said = (finding.public for finding in abridged(findings) if finding.code != "join")
    scope = ""
    if cohort and cohort.rows_left_out:
        analysed = counted(len(cohort.y), "row")
        scope = f"Counts of how cells and outcomes were read cover the whole table, not just the {analysed} analysed."
    return Section("Data checks", texts(description, scope, *said), "7 (part)")
