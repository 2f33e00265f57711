"""Each column's part in a study, and the reason for it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd

from mcf.cohort.question import Question
from mcf.findings import Finding
from mcf.tables.column import Column, ColumnKind, Role

USER = "user"


def with_roles(
    columns: Mapping[str, Column], features: pd.DataFrame, question: Question, findings: Sequence[Finding]
) -> dict[str, Column]:
    """A column's reason is its first finding, unless the user left it out."""
    used, levels = set(features["column"].tolist()), _levels(features)
    reasons = {finding.column: finding.code for finding in reversed(findings)}
    special: dict[str | None, Role] = dict.fromkeys(question.time_columns, "time")
    special |= {question.outcome: "outcome", question.group: "patient"}

    def decided(name: str, column: Column) -> Column:
        if name in used and name not in levels and name not in reasons and column.kind == "number":
            return column
        if name in used:
            kind: ColumnKind = "category" if name in levels else "number"
            return replace(column, kind=kind, levels=levels.get(name, ()), reason=reasons.get(name, ""))
        reason = (
            reasons.get(name, "") if name in special or name == question.split_by or question.offers(name) else USER
        )
        return replace(column, role=special.get(name, "left out"), reason=reason)

    return {name: decided(name, column) for name, column in columns.items()}


def _levels(features: pd.DataFrame) -> dict[str, tuple[str, ...]]:
    found: dict[str, list[str]] = {}
    for column, *levels in features.loc[features["level"].notna(), ["column", "level", "versus"]].to_numpy():
        found.setdefault(column, []).extend(filter(pd.notna, levels))
    return {column: tuple(sorted(levels)) for column, levels in found.items()}
