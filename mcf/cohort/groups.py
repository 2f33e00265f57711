"""Rows that must stay on one side of every split: one patient's rows, matched sets and copies."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mcf.arrays import Ints
from mcf.cohort.copies import first_rows, merged, originals, row_digests
from mcf.cohort.encoding import Encoded
from mcf.cohort.key_candidates import ID_CODES, candidate_columns, readings
from mcf.cohort.keys import Judge, Key, KeyStrength
from mcf.cohort.kinds import ColumnKinds
from mcf.cohort.likeness import Likeness, near_copies
from mcf.cohort.question import Outcome, Question
from mcf.findings import Finding
from mcf.tables import as_labels
from mcf.tables.names import names_a_time

FORMS = {"as written": "", "filled down": ", filled down into its blank cells,", "stem": ", by the part that repeats,"}
KEPT_TOGETHER = (
    "Each patient's rows stay on one side of every split, so that no model is tested on a patient it has seen."
)


@dataclass(frozen=True, eq=False)
class Patients:
    """For each of the outcome's rows, the patient's number and the group that it is split with.

    `column` is the one that names the patient, and `keys` are encoded columns that turned out to be no features.
    """

    numbers: Ints
    groups: Ints
    column: str | None
    keys: tuple[str, ...]
    findings: tuple[Finding, ...]


def find_patients(
    table: pd.DataFrame, outcome: Outcome, encoded: Encoded, kinds: ColumnKinds, question: Question
) -> Patients:
    digests = row_digests(encoded.X)
    copies, rows = originals(encoded.X, digests), np.arange(len(digests))
    if question.group == "":
        return Patients(rows, merged(copies), None, (), tuple(_copy_findings(copies)))
    likeness = Likeness.of(encoded.X, np.argsort(digests + outcome.y))
    key = _find_key(table, outcome, encoded, kinds, question, likeness)
    numbers, together, column, keys, findings = rows, rows, question.group, [], []
    if key:
        name, together = key.candidate.column, first_rows(key.candidate.codes)
        is_sure = key.strength == KeyStrength.STRONG and key.is_label
        wanted = name in (*question.keep, *question.numbers, *question.categories)
        keys = [name] if is_sure and not wanted else []
        if is_sure and not key.is_matched:
            numbers, column = together, None if wanted and not question.group else name
            findings.append(_patient_finding(key, _has_times(table, kinds)))
        else:
            findings.append(_set_finding(key))
    if numbers is rows and (near := near_copies(likeness, _one_of_each(likeness.order, digests))) is not None:
        near = merged(near, copies)
        together = merged(together, near)
        # Matching makes different patients alike.
        if not (key and key.is_matched):
            numbers = near
            findings.append(_near_copy_finding(near))
    return Patients(numbers, merged(together, copies), column, tuple(keys), (*findings, *_copy_findings(copies)))


def _find_key(
    table: pd.DataFrame, outcome: Outcome, encoded: Encoded, kinds: ColumnKinds, question: Question, likeness: Likeness
) -> Key | None:
    rows, chosen = outcome.rows, question.group
    names = [chosen] if chosen else candidate_columns(table, rows, encoded, kinds, question, likeness)
    columns = (
        as_labels(table[name]) if name == chosen and table[name].dtype.kind == "O" else table[name] for name in names
    )
    candidates = [found for column in columns for found in readings(column, rows, rows[likeness.order[:64]])]
    if not candidates:
        return None
    ids = frozenset(str(found.column) for found in kinds.labels if found.code in ID_CODES)
    sources = encoded.features["column"].iloc[likeness.columns].to_numpy()
    return Judge(table, outcome.y, likeness, sources, ids, frozenset(kinds.categories)).best(candidates, chosen)


def _one_of_each(order: Ints, digests: np.ndarray) -> Ints:
    """Equal rows are judged apart from near-copies, since chance can explain them."""
    return order[~pd.Index(digests[order]).duplicated()]


def _has_times(table: pd.DataFrame, kinds: ColumnKinds) -> bool:
    return any(found.code == "date" for found in kinds.labels) or any(map(names_a_time, table.columns[:200]))


def _patient_finding(key: Key, has_times: bool) -> Finding:
    name, rows = key.candidate.column, len(key.candidate.codes)
    count = len(np.unique(first_rows(key.candidate.codes)))
    message = f"'{name}'{FORMS[key.candidate.form]} shows {count:,} patients in {rows:,} rows. {KEPT_TOGETHER}"
    if has_times and rows >= 2 * count:
        message += (
            " These look like visits. They can be built as a log, into one row for each patient, with `mcf events`."
        )
    return Finding("repeated-patients", name, message)


def _set_finding(key: Key) -> Finding:
    name, codes = key.candidate.column, key.candidate.codes
    column, count = f"'{name}'{FORMS[key.candidate.form]}", len(np.unique(codes[codes >= 0]))
    if key.is_matched:
        message = (
            f"{column} shows {count:,} matched sets, with both classes in a set. Each set stays on one side of every "
            "split, since a model that has seen one member would misjudge the others."
        )
        return Finding("matched-sets", name, message)
    message = (
        f"Rows that share one of the {count:,} values of {column} may be one patient's, so they stay on one side of "
        "every split. If another column names the patient, or none does, say so."
    )
    return Finding("possible-repeats", name, message)


def _near_copy_finding(numbers: Ints) -> Finding:
    message = (
        f"Many rows are near-copies of another: these {len(numbers):,} rows seem to come from about "
        f"{len(np.unique(numbers)):,} patients. {KEPT_TOGETHER} If a column names the patient, choose it."
    )
    return Finding("repeated-patients", None, message)


def _copy_findings(firsts: Ints) -> list[Finding]:
    copies = np.count_nonzero(firsts != np.arange(len(firsts)))
    message = (
        f"{copies:,} {'rows repeat' if copies > 1 else 'row repeats'} an earlier row in every feature. "
        "Copies stay on one side of every split, so that no model is tested on a row it has seen."
    )
    return [Finding("duplicate-rows", None, message)] if copies else []
