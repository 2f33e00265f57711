"""The columns that could name the patient, and the ways in which each could be read."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from mcf.arrays import Floats, Ints, dense, distinct_counts
from mcf.cohort.encoding import Encoded, encode
from mcf.cohort.kinds import ColumnKinds
from mcf.cohort.likeness import SAMPLE_ROWS, Likeness, cells, squared_distances
from mcf.cohort.question import Question

MIN_PATIENTS = 10
# Of the whole-number columns, so many are tried for following the closest rows, and as many for having most values.
# A sample of a long table holds few of one patient's rows, and ranks them less surely.
SHORTLIST, LONG_SHORTLIST, LONG_TABLE = 2, 6, 1000
ID_CODES = ("identifier", "row-number")
# What may be added to a patient's ID: P01_2, P01_v2_left, P01b or P01V2, pre-P01, L01.
AFFIXES = (r"[-_./:# ]+[^-_./:# ]+$", r"[-_./:# ].*$", r"[^\d]+\d?$", r"^[^-_./:# ]+[-_./:# ]+", r"^[^\d]+")


@dataclass(frozen=True, eq=False)
class CodedColumn:
    """A column read one way. `codes` number the rows' values in ascending order, with -1 for a gap."""

    column: str
    form: Literal["as written", "filled down", "stem"]
    codes: Ints


def candidate_columns(
    table: pd.DataFrame, rows: Ints, encoded: Encoded, kinds: ColumnKinds, question: Question, likeness: Likeness
) -> list[str]:
    """IDs, categories of many levels and some whole numbers, whether or not the user offers them as features."""
    sample, sources = likeness.order[:SAMPLE_ROWS], encoded.features["column"]
    is_number = encoded.features["level"].isna().to_numpy()
    levels = sources[~is_number].value_counts()
    names = [str(found.column) for found in kinds.labels if found.code in (*ID_CODES, "free-text", "date")]
    names += [name for name in kinds.categories if not question.offers(name) or levels.get(name, 0) >= MIN_PATIENTS]
    glimpse = dense(encoded.X[sample[:8]])
    whole = np.flatnonzero(is_number & ~(glimpse > np.floor(glimpse)).any(axis=0))
    names += sources.iloc[whole[_shortlist(cells(encoded.X, sample, whole), likeness)]].tolist()
    names += sources[is_number & (_visit_places(dense(encoded.X[sample[:64]])) > 0)].tolist()
    if dropped := [name for name in kinds.numbers if not question.offers(name)]:
        unused = encode(table, rows[sample], dropped, [])
        names += unused.features["column"].iloc[_shortlist(dense(unused.X), likeness)].tolist()
    return sorted(set(names))


def _visit_places(values: Floats) -> Floats:
    """For each column, the place value before a visit's number, as in 1043.2 or 104302. 0 where there is none."""
    places = np.zeros(values.shape[1])
    with np.errstate(invalid="ignore"):
        possible = np.flatnonzero((np.abs(values[:4] * 10 - np.round(values[:4] * 10)) < 1e-6).all(axis=0))
        for place, scale in ((1, 10), (10, 1), (100, 1)):
            part = values[:, possible]
            visits = part % place * scale
            fits = (part > place) & (np.abs(visits - visits.round()) < 1e-3) & (visits > 0.5) & (visits < 8.5)
            places[possible[fits.all(axis=0)]] = place
    return places * (len(values) >= 3 * MIN_PATIENTS)


def _shortlist(sample: Floats, likeness: Likeness) -> Ints:
    ordered = np.sort(sample.T, axis=1)
    distinct = distinct_counts(ordered.T)
    possible = np.flatnonzero((distinct >= MIN_PATIENTS) & ~(ordered > np.floor(ordered)).any(axis=1))
    count = LONG_SHORTLIST if len(likeness.order) > LONG_TABLE else SHORTLIST
    if len(possible) <= 2 * count:
        return possible
    squares = squared_distances(likeness.scaled(likeness.order[:SAMPLE_ROWS]))
    values = sample[:, possible]
    agreement = (values == values[squares.argmin(axis=1)]).mean(axis=0) - (values[1:] == values[:-1]).mean(axis=0)
    variety = distinct[possible] / np.isfinite(values).sum(axis=0)
    return possible[np.union1d(*(np.argsort(-score, kind="stable")[:count] for score in (agreement, variety)))]


def readings(column: pd.Series, rows: Ints, sample: Ints) -> Iterator[CodedColumn]:
    """Each way to read the column under which some of `rows` share a value. `sample` is a few of those rows."""
    name, is_text = str(column.name), not is_numeric_dtype(column) and column.dtype.kind != "M"
    if is_text:
        column = column.astype("str").str.strip().str.lower().replace("", None)
        column = _without_ditto(column)
    elif is_numeric_dtype(column) and (place := _visit_places(column.dropna().to_numpy(float)[:, np.newaxis])[0]):
        stems, distinct = pd.factorize(column.iloc[rows] // place)
        if _repeats(stems) and not column.duplicated().any():
            yield CodedColumn(name, "stem", _ascending(stems, distinct))
    codes, values = pd.factorize(column)
    if _repeats(codes[rows]):
        yield CodedColumn(name, "as written", _ascending(codes, values)[rows])
    written = codes >= 0
    if not written.all() and len(values) >= max(3, 0.9 * written.sum()):
        above = np.maximum.accumulate(np.where(written, np.arange(len(codes)), 0))
        if _repeats(filled := codes[above][rows]):
            yield CodedColumn(name, "filled down", filled)
    for affix in _affixes(column.iloc[sample].dropna().tolist()) if is_text else ():
        stems, distinct = pd.factorize(column.iloc[rows].str.replace(affix, "", regex=True))
        if len(distinct) < len(values) and _repeats(stems):
            yield CodedColumn(name, "stem", _ascending(stems, distinct))


def _without_ditto(column: pd.Series) -> pd.Series:
    """Among IDs that are each written once, one mark in many rows says "as above", in whatever language."""
    head = column.iloc[:2000].value_counts()
    is_ditto = len(head) > MIN_PATIENTS and head.iloc[0] > 0.2 * head.sum() and (head.iloc[1:] == 1).mean() >= 0.9
    return column.mask(column == head.index[0]) if is_ditto and column.iloc[0] != head.index[0] else column


def _ascending(codes: Ints, values: pd.Index) -> Ints:
    return np.append(values.argsort().argsort(), -1)[codes]


def _repeats(codes: Ints) -> bool:
    return bool(np.bincount(codes + 1)[1:].max(initial=0) > 1)


def _affixes(texts: list[str]) -> list[str]:
    """The patterns that take one of a few endings or beginnings off these IDs, and leave many stems."""
    found: dict[tuple[str, ...], str] = {}
    for affix in AFFIXES:
        pattern = re.compile(affix)
        stems = tuple(pattern.sub("", text) for text in texts)
        if len(set(stems)) >= MIN_PATIENTS and all(stems):
            removed = {text.replace(stem, "", 1) for text, stem in zip(texts, stems, strict=True)}
            if len(removed) > 1:
                found.setdefault(stems, affix)
    return list(found.values())
