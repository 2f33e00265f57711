"""What is known of a table's columns and patients, with an outcome or before there is one."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from mcf.cohort.cohort import Cohort
from mcf.cohort.encoding import encode
from mcf.cohort.groups import find_patients
from mcf.cohort.kinds import sort_columns
from mcf.cohort.question import Outcome, Question
from mcf.cohort.roles import with_roles
from mcf.findings import Finding
from mcf.tables.column import Column, columns_of
from mcf.tables.columns import require_columns


@dataclass(frozen=True, eq=False)
class Survey:
    described: Mapping[str, Column]
    findings: tuple[Finding, ...]
    rows: int
    patients: int

    @classmethod
    def of_cohort(cls, cohort: Cohort) -> "Survey":
        """Columns are described as the table has them, whatever normalisation follows."""
        described = dict(cohort.described)
        for column in cohort.samples.normalisation.measurements if cohort.samples else ():
            described[column.name] = replace(column, kind="number", reason=described[column.name].reason)
        return cls(described, cohort.findings, len(cohort.y), cohort.n_patients)

    @classmethod
    def of_table(cls, table: pd.DataFrame, question: Question) -> "Survey":
        """The checks that need no classes, on every row."""
        require_columns(table, list(filter(None, question.named_columns())))
        rows, kinds = np.arange(len(table)), sort_columns(table, question)
        encoded = encode(table, rows, *kinds.offered(question))
        everyone = Outcome(rows, np.zeros(len(rows), dtype=bool), "", "", {}, (), ())
        patients = find_patients(table, everyone, encoded, kinds, question)
        labels = [label for label in kinds.labels if label.column != patients.column]
        findings = (*patients.findings, *(label for label in labels if question.offers(str(label.column))))
        features, asked = encoded.without(patients.keys).features, replace(question, group=patients.column)
        described = with_roles(columns_of(table), features, asked, findings)
        return cls(described, findings, len(rows), len(np.unique(patients.numbers)))

    def with_role(self, role: str) -> list[str]:
        return [name for name, column in self.described.items() if column.role == role]
