"""The table of columns and the short list of findings, as plain data."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mcf.cohort.description import quartiles
from mcf.cohort.leaks import QUERIED_CODES
from mcf.cohort.question import Question
from mcf.cohort.roles import USER
from mcf.cohort.sites import ALIKE_SITES, SITE_EFFECT, SPLIT_BY_SITE
from mcf.cohort.slips import POWER_OF_TEN
from mcf.cohort.survey import Survey
from mcf.findings import Finding
from mcf.tables import as_labels, as_levels, as_numbers
from mcf.tables.column import Column
from mcf.tables.wording import quoted

MOST_LEVELS = 4
HEADINGS = ["Column", "Role", "Kind", "Gaps", "Typical values", "Reason"]
ABOUT_ROWS = ("repeated-patients", ALIKE_SITES, SITE_EFFECT, SPLIT_BY_SITE)
NEED_A_LOOK = QUERIED_CODES | {
    "few-events",
    SITE_EFFECT,
    ALIKE_SITES,
    POWER_OF_TEN,
    "gap-count",
    "censored",
    "no-time",
    "outcome-left-out",
    "ambiguous-number",
    "ambiguous-date",
    "possible-dates",
    "mixed-decimals",
    "mostly-blank",
    "two-units",
    "unreadable",
    "hidden-rows",
    "hidden-columns",
    "typos",
    "short-rows",
    "long-log",
    "long-values",
    "long-repeats",
    "unequal-watching",
    "events-at-cutoff",
}


def matches(survey: Survey, search: str) -> list[str]:
    """The columns whose name or label holds this text, with those that need a look first."""
    wanted = search.strip().casefold()
    found = [
        column
        for column in survey.described.values()
        if wanted in column.name.casefold() or wanted in column.label.casefold()
    ]
    noted = {finding.column for finding in survey.findings}
    urgent = {finding.column for finding in survey.findings if finding.code in NEED_A_LOOK}

    def place(column: Column) -> tuple[bool, ...]:
        special = column.role in ("outcome", "time", "patient")
        return column.name not in urgent, not special, column.name not in noted, column.role != "feature"

    return [column.name for column in sorted(found, key=place)]


def column_table(survey: Survey, table: pd.DataFrame, question: Question, names: Sequence[str]) -> pd.DataFrame:
    notes: dict[str | None, list[str]] = {}
    for finding in sorted(survey.findings, key=lambda finding: finding.code not in NEED_A_LOOK):
        notes.setdefault(finding.column, []).append(_without_name(finding))
    rows = [
        (
            f"{column.name} ({column.label})" if column.shown != column.name else column.name,
            column.role,
            column.kind,
            *_gaps_and_values(column, table[column.name]),
            " ".join([*_requests(column, question), *notes.get(column.name, [])]),
        )
        for column in map(survey.described.__getitem__, names)
    ]
    return pd.DataFrame(rows, columns=HEADINGS)


def _without_name(finding: Finding) -> str:
    rest = finding.message.removeprefix(f"{quoted(finding.column)} ")
    return rest[:1].upper() + rest[1:]


def _requests(column: Column, question: Question) -> list[str]:
    if column.role != "feature":
        return ["You left it out."] if column.reason == USER else []
    said = {"You overruled the checks.": question.keep, "Known at prediction time, by your word.": question.known}
    return [text for text, names in said.items() if column.name in names]


def _gaps_and_values(column: Column, cells: pd.Series) -> tuple[float, str]:
    """The share of rows with no value, and what the others hold."""
    if column.kind == "date":
        known = cells.dropna()
        return cells.isna().mean(), f"{known.min():%Y-%m-%d} to {known.max():%Y-%m-%d}" if len(known) else "no values"
    if column.kind == "number" and column.role not in ("outcome", "patient"):
        values = cells.to_numpy(float, na_value=np.nan) if cells.dtype.kind == "f" else as_numbers(cells).to_numpy()
        finite = values[np.isfinite(values)]
        if not np.isin(finite, (0, 1)).all():
            return np.isnan(values).mean(), f"{quartiles(finite)} {column.unit}".strip()
    labels = as_levels(cells) if column.synonyms else as_labels(cells)
    counts = labels.value_counts()
    shown = ", ".join(f"{label[:30]} ({count / counts.sum():.0%})" for label, count in counts.head(MOST_LEVELS).items())
    if len(counts) > MOST_LEVELS:
        shown = f"{len(counts):,} values: {', '.join(label[:30] for label in counts.index[: MOST_LEVELS - 1])}, …"
    return labels.isna().mean(), shown or "no values"


def queried_columns(findings: Sequence[Finding]) -> list[str]:
    return list(dict.fromkeys(found.column for found in findings if found.column and found.code in QUERIED_CODES))


def short_list(survey: Survey) -> list[Finding]:
    """Findings that need a decision, then those about the file or its rows. The others are a column's reason."""

    def belongs(finding: Finding) -> bool:
        column = survey.described.get(finding.column or "")
        if column is None or column.role in ("outcome", "patient") or finding.code in ABOUT_ROWS:
            return True
        return finding.code in NEED_A_LOOK and column.reason != USER

    return sorted(filter(belongs, survey.findings), key=lambda finding: finding.code not in NEED_A_LOOK)
