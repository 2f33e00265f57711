"""Rows that are no patient's: pooled quality controls, blanks, calibrators and control wells."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mcf.arrays import Flags
from mcf.cohort.classes import TECHNICAL_WORD
from mcf.tables.names import names_a_record, sounds_like, spoken_without_digits, words

_SAMPLE = "(sample|specimen|well|injection|run|file|raw|data|assay|proben?)"
TYPE_COLUMN = re.compile(f"{_SAMPLE}*(type?|class|kind|role|category|group|art)|样本类型")
NAME_COLUMN = re.compile(f"{_SAMPLE}+(id|name|label|code|identifier)?s?|样本(名称|编号)")
# These match a label's words, without their digits.
_IN_A_NAME = re.compile(
    r"\b([a-z]?qcs?|blanks?|blk|pool(ed)?|calibra(tor|nt)s?|quality control|plate control)\b|质控|空白"
)
_IN_A_TYPE = re.compile(r"buffer|solvent|standard|std|cal|ipc|ntc|ltr|sst")
_WELL = re.compile(r"\b((sample|plate|neg(ative)?|pos(itive)?) (control|ctrl)|control sample)\b")
_POOLED = re.compile(r"\b([pst]?qcs?|pool(ed|s)?|[qc]u?ali\w+|kwaliteit\w*|sample control|control sample)\b|质控")
# Dilutions, spiked levels and a column's first injections differ by design.
_NO_REPLICATE = re.compile(
    r"\b(blanks?|blk|calibra\w+|dil\w*|cond\w*|equil\w*|low|mid|medium|high|spiked?)\b|^[cdhlm] qc|空白"
)


@dataclass(frozen=True, eq=False)
class Technical:
    """The table's technical `rows`, those of them that are `pooled` replicates, and the columns that say so."""

    rows: Flags
    pooled: Flags
    columns: tuple[str, ...] = ()


def find_technical(table: pd.DataFrame, outcome: str, classless: Flags) -> Technical:
    """`classless` rows are in neither of the two classes."""
    rows, pooled, others = np.zeros((3, len(table)), dtype=bool)
    columns = []
    for name, labels, marked in _marks(table, outcome, classless):
        if marked.any():
            replicates = marked & _has(labels, _POOLED) & ~_has(labels, _NO_REPLICATE)
            others |= marked & (_has(labels, _NO_REPLICATE) | _other_materials(table[name], replicates))
            rows, pooled = rows | marked, pooled | replicates
            columns.append(name)
    return Technical(rows, pooled & ~others, tuple(columns))


def _marks(table: pd.DataFrame, outcome: str, classless: Flags) -> Iterator[tuple[str, pd.Series, Flags]]:
    for name in (name for name, dtype in table.dtypes.items() if dtype.kind == "O"):
        if name == outcome:
            labels = _plain(table[name])
            yield name, labels, _is_technical(labels) & classless
        elif sounds_like(TYPE_COLUMN, name):
            labels = _plain(table[name])
            # Beside "sample", a negative control is a well. Beside "case", it is a person.
            assayed = classless | labels.eq("sample").any()
            wells = _has(labels, _WELL) | labels.str.fullmatch(_IN_A_TYPE.pattern).to_numpy(bool)
            marked = _is_technical(labels) | (wells & assayed)
            yield name, labels, _unless_most(marked, classless)
        elif (of_samples := sounds_like(NAME_COLUMN, name)) or _may_name_samples(table, name):
            labels = _plain(table[name])
            marked = _has(labels, _IN_A_NAME) | (_has(labels, _WELL) & classless)
            # Under a bare ID, QC-017 may be a patient from Quebec.
            yield name, labels, _unless_most(marked if of_samples else marked & classless, classless)


def _may_name_samples(table: pd.DataFrame, name: str) -> bool:
    return name == table.columns[0] or names_a_record(name) or words(name) == ["name"]


def _unless_most(marked: Flags, classless: Flags) -> Flags:
    """A word that half of the patients have, as in Pool2_S14, says how they were run."""
    return marked & classless if 2 * (marked & ~classless).sum() >= (~classless).sum() else marked


def _other_materials(cells: pd.Series, replicates: Flags) -> Flags:
    """Where QC1 and QC2 are each run again and again they are two materials, and only the commonest counts."""
    counts = cells[replicates].astype("str").value_counts().sort_index()
    if (counts > 2).sum() < 2:
        return np.zeros(len(cells), dtype=bool)
    return replicates & cells.astype("str").ne(counts.idxmax()).to_numpy(bool)


def _plain(cells: pd.Series) -> pd.Series:
    codes, labels = pd.factorize(cells)
    plain = [spoken_without_digits(str(label)) for label in labels]
    return pd.Series(np.array([*plain, ""], dtype=object)[codes], dtype=object)


def _is_technical(labels: pd.Series) -> Flags:
    found = [label for label in labels.unique() if any(map(TECHNICAL_WORD.fullmatch, label.split()))]
    return labels.isin(found).to_numpy()


def _has(labels: pd.Series, pattern: re.Pattern[str]) -> Flags:
    return labels.isin(list(filter(pattern.search, labels.unique()))).to_numpy()
