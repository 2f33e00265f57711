"""Columns of a table as a matrix of features. Nothing here looks at the outcome."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import compress

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype
from scipy import sparse

from mcf.arrays import SPARSE_BELOW, Flags, Ints, Matrix, column_slices, compact, dense
from mcf.cohort.classes import NEGATIVE_LABEL
from mcf.findings import Finding
from mcf.tables import as_numbers
from mcf.tables.column import Column
from mcf.tables.columns import coded_labels
from mcf.tables.gap_codes import as_written
from mcf.tables.grid import Codes
from mcf.tables.labels import spelling_remark
from mcf.tables.synonyms import pooled_levels
from mcf.tables.wording import findings_of_columns

Block = tuple[list[tuple[str, str | None, str | None]], Matrix]
GAP = -1


@dataclass(frozen=True)
class Encoded:
    """Patients by features, gaps as NaN. `features` has each one's `feature` name, source `column` and `level`.

    A category of two levels is one feature, and `versus` names the level that is 0.
    `synonyms` has, by column, the spellings that were pooled, each with its level.
    """

    X: Matrix
    features: pd.DataFrame
    synonyms: Mapping[str, Mapping[str, str]] = field(default_factory=dict)

    def only(self, kept: Flags | Ints) -> "Encoded":
        return replace(self, X=compact(self.X[:, kept]), features=self.features.iloc[kept].reset_index(drop=True))

    def without(self, columns: Sequence[str | None]) -> "Encoded":
        return self.only(~self.features["column"].isin(columns).to_numpy()) if columns else self

    def described(self, columns: Mapping[str, Column]) -> dict[str, Column]:
        pooled = {name: replace(columns[name], synonyms=tuple(pairs.items())) for name, pairs in self.synonyms.items()}
        return {**columns, **pooled}

    @property
    def findings(self) -> list[Finding]:
        remarks = {name: spelling_remark(pairs) for name, pairs in self.synonyms.items()}
        return findings_of_columns("pooled-levels", remarks)


def encode(table: pd.DataFrame, rows: Ints, numbers: list[str], categories: list[str]) -> Encoded:
    """Features in the order of their names, so that the order of the table's columns can change nothing."""
    synonyms: dict[str, Mapping[str, str]] = {}
    blocks = [*_number_blocks(table, rows, numbers), *_category_blocks(table, rows, categories, synonyms)]
    sources = [source for block_sources, _ in blocks for source in block_sources]
    names = [column if level is None else f"{column} = {level}" for column, level, _ in sources]
    features = pd.DataFrame(sources, columns=["column", "level", "versus"], dtype="str").assign(feature=names)
    X = _side_by_side([matrix for _, matrix in blocks], len(rows))
    return Encoded(X, features, synonyms).only(np.array(sorted(range(len(names)), key=names.__getitem__), dtype=int))


def _number_blocks(table: pd.DataFrame, rows: Ints, numbers: list[str]) -> Iterator[Block]:
    by_type: dict[object, list[str]] = {}
    for name, dtype in zip(numbers, table.dtypes[numbers], strict=True):
        by_type.setdefault(dtype, []).append(name)
    for names in by_type.values():
        for part in column_slices((len(table), len(names))):
            yield [(name, None, None) for name in names[part]], _number_matrix(table[names[part]], rows)


def _number_matrix(frame: pd.DataFrame, rows: Ints) -> Matrix:
    """The values of columns that share a type."""
    dtype = frame.dtypes.iloc[0]
    if isinstance(dtype, pd.SparseDtype) and dtype.fill_value == 0:
        return sparse.csr_array(frame.sparse.to_coo(), dtype=float)[rows]
    if not is_numeric_dtype(dtype):
        frame = frame.apply(as_numbers)
    # Small integers stay small until the zeros are gone.
    values = frame.to_numpy() if isinstance(dtype, np.dtype) and dtype.kind in "biu" else _floats(frame)
    return compact(values.T.take(rows, axis=1).T).astype(float, copy=False)


def _floats(frame: pd.DataFrame) -> np.ndarray:
    return frame.to_numpy(float, na_value=np.nan)


def _category_blocks(
    table: pd.DataFrame, rows: Ints, categories: list[str], synonyms: dict[str, Mapping[str, str]]
) -> Iterator[Block]:
    """A 0/1 feature for each level, or one for both of two. Fills in `synonyms`."""
    # The columns of a wide table share a few sets of levels.
    pooled = cache(pooled_levels)
    is_whole = np.array_equal(rows, np.arange(len(table)))
    for part in column_slices((len(table), len(categories))) if categories else ():
        columns = [as_written(table[name]) for name in categories[part]]
        labelled = coded_labels(columns if is_whole else [column.take(rows) for column in columns])
        sources: list[tuple[str, str | None, str | None]] = []
        places = []
        for name, (positions, text) in zip(categories[part], labelled, strict=True):
            codes, levels = _levels(positions, text.to_pylist())
            if usual := pooled(tuple(levels)):
                synonyms[name] = usual
                codes, levels = _levels(positions, [usual.get(label, label) for label in text.to_pylist()])
            if not levels:
                yield [(name, None, None)], np.full((len(codes), 1), np.nan)
            elif len(levels) == 2:
                shown = int(not NEGATIVE_LABEL.match(levels[1]) or bool(NEGATIVE_LABEL.match(levels[0])))
                yield [(name, levels[shown], levels[1 - shown])], level_marks(codes, 2)[:, [shown]]
            else:
                places.append(np.where(codes < 0, GAP, codes + len(sources)))
                sources += [(name, level, None) for level in levels]
        if places:
            yield sources, _marks(np.column_stack(places), len(sources))


def _levels(positions: Codes, labels: list[str | None]) -> tuple[Ints, list[str]]:
    """Each cell's place among the labels in use, in ascending order."""
    in_use = compress(labels, np.bincount(positions, minlength=len(labels)).tolist())
    levels = sorted({label for label in in_use if label is not None})
    places: dict[str | None, int] = {level: place for place, level in enumerate(levels)}
    return np.array([places.get(label, GAP) for label in labels])[positions], levels


def _marks(places: Ints, width: int) -> Matrix:
    """Ones at each row's places, other than the negative ones."""
    known = places >= 0
    ends = np.append(0, np.cumsum(known.sum(axis=1)))
    return sparse.csr_array((np.ones(ends[-1]), places[known], ends), shape=(len(places), width))


def level_marks(codes: Ints, n_levels: int) -> Matrix:
    """A 0/1 column for each level. A negative code stays a gap between two levels, and otherwise has no level."""
    if n_levels == 2:
        return np.where(codes[:, np.newaxis] < 0, np.nan, codes[:, np.newaxis] == np.arange(2))
    return _marks(codes[:, np.newaxis], n_levels)


def _side_by_side(matrices: list[Matrix], n_rows: int) -> Matrix:
    filled = sum(matrix.size for matrix in matrices)
    if filled >= SPARSE_BELOW * n_rows * sum(matrix.shape[1] for matrix in matrices):
        return np.hstack([np.empty((n_rows, 0)), *map(dense, matrices)])
    return sparse.hstack([sparse.csr_array(matrix) for matrix in matrices], format="csr")
