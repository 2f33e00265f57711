"""Rows that must stay on one side of every split: one patient's rows, and duplicates."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from mcf.arrays import Floats, Ints, Matrix, binary_columns, count_where, dense_blocks
from mcf.cohort.encoding import Encoded
from mcf.cohort.kinds import Kinds
from mcf.cohort.question import Outcome, Question
from mcf.findings import Finding
from mcf.tables import as_labels
from mcf.tables.names import PATIENT, names_an_id, sounds_like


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
    table: pd.DataFrame, outcome: Outcome, encoded: Encoded, kinds: Kinds, question: Question
) -> Patients:
    name = evident_patient_column(table, outcome.rows, kinds.labels) if question.group is None else question.group
    cells = table[name].iloc[outcome.rows] if name else None
    groups, findings = group_rows(encoded.X, cells)
    numbers = np.arange(len(groups)) if cells is None else _first_rows(pd.factorize(as_labels(cells))[0])
    return Patients(numbers, groups, name or None, (), tuple(findings))


def evident_patient_column(table: pd.DataFrame, rows: Ints, labels: list[Finding]) -> str | None:
    """An ID column whose values repeat, preferring one that is named after the person."""
    names = [f.column for f in labels if f.code == "identifier" and f.column and names_an_id(f.column)]
    repeating = [name for name in names if table[name].iloc[rows].dropna().duplicated().any()]
    return min(repeating, key=lambda name: (not sounds_like(PATIENT, name), table[name].nunique()), default=None)


def group_rows(X: Matrix, patients: pd.Series | None) -> tuple[Ints, list[Finding]]:
    """A group number for each row, and what was found."""
    own = np.arange(X.shape[0])
    originals = _originals(X)
    firsts = own if patients is None else _first_rows(pd.factorize(as_labels(patients))[0])
    links = sparse.coo_array((np.ones(2 * len(own)), (np.tile(own, 2), np.append(originals, firsts))), (len(own),) * 2)
    findings = []
    if patients is not None and (count := len(np.unique(firsts))) < len(own):
        message = (
            f"'{patients.name}' shows {count:,} patients in {len(own):,} rows. Each patient's rows stay on one side "
            "of every split, so that no model is tested on a patient it has seen."
        )
        findings.append(Finding("repeated-patients", str(patients.name), message))
    if copies := np.count_nonzero(originals != own):
        message = (
            f"{copies:,} {'rows repeat' if copies > 1 else 'row repeats'} an earlier row in every feature. "
            "Copies stay on one side of every split, so that no model is tested on a row it has seen."
        )
        findings.append(Finding("duplicate-rows", None, message))
    return connected_components(links, directed=False)[1].astype(np.int64), findings


def _first_rows(codes: Ints) -> Ints:
    """For each row, the first row with its code. A row without a code stands alone."""
    _, first, inverse = np.unique(codes, return_index=True, return_inverse=True)
    return np.where(codes < 0, np.arange(len(codes)), first[inverse])


def _originals(X: Matrix) -> Ints:
    """For each row, the first row that it duplicates.

    In a table of a few yes/no columns, different patients are bound to look alike. Such rows are no duplicates,
    and holding them out together would hide their pattern from every model.
    """
    own, originals = np.arange(X.shape[0]), _first_rows(pd.factorize(_row_digests(X))[0])
    repeated = np.unique(originals[originals != own])
    if len(repeated) == 0:
        return own
    expected_by_chance = repeated[_log_chance(X, repeated) + np.log(len(own)) > 0]
    return np.where(np.isin(originals, expected_by_chance), own, originals)


def _row_digests(X: Matrix) -> np.ndarray:
    salts = pd.util.hash_array(np.arange(1, X.shape[1] + 1)) | np.uint64(1)
    if isinstance(X, np.ndarray):
        return _mixed(X) @ salts
    return sparse.csr_array((_mixed(X.data), X.indices, X.indptr), shape=X.shape) @ salts


def _mixed(values: Floats) -> np.ndarray:
    alike = np.where(np.isnan(values), np.inf, values + 0.0)
    return pd.util.hash_array(alike.ravel()).reshape(values.shape)


def _log_chance(X: Matrix, rows: Ints) -> Floats:
    """The log probability of drawing each of these rows, if the columns were independent."""
    plain = binary_columns(X) & (count_where(X, np.isnan) == 0)
    share = np.clip(X[:, plain].mean(axis=0), 1e-12, 1 - 1e-12)
    total = X[rows][:, plain] @ (np.log(share) - np.log1p(-share)) + np.log1p(-share).sum()
    for _, block in dense_blocks(X, np.flatnonzero(~plain)):
        for column, wanted in zip(np.sort(block.T), block[rows].T, strict=True):
            total += np.log((column.searchsorted(wanted, "right") - column.searchsorted(wanted)) / len(column))
    return total
