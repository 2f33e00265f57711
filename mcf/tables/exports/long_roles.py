"""Whether a table has a row for each sample and test, and which of its columns say what."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
import pandas as pd

from mcf.arrays import Floats, Ints
from mcf.tables.cells import Cells, Kind
from mcf.tables.grid import Codes
from mcf.tables.labels import label_key
from mcf.tables.names import (
    mentions,
    names_a_code,
    names_a_record,
    names_an_id,
    shapes,
    spoken_without_digits,
    words,
)
from mcf.tables.units import share_of_units

MOST_COLUMNS = 80
_HEAD_ROWS = 500
# More kinds of row than anyone has visits, eyes or lesions.
_MANY_TESTS = 16
_MOST_REPLICATES = 4
_LEAST_FILLED = 0.5

_SPECIMEN = re.compile(
    r"sample|specimen|barcode|\bprobe(n|$)|[eé]chantillon|muestra|amostra|campione|monster|образ|проб|样本|标本|検体"
)
_PERSON = re.compile(r"pa[tcz]ient|subject|пациент|患者")
_TEST = re.compile(
    r"\b(tests?|testcd|gene?|item|exam\w*|prueba|esame)\b|assay|anal[yiá]|target|marker|param|prote[ií]n|metabolit"
    r"|compound|variable|feature|untersuch|тест|анализ|показател|项目|項目|指标"
)
_VALUE = re.compile(r"val(ue|eur|or)|r[eéi]sult|[ck]on[cz]|wert|ergebnis|waarde|\bc[tq]\b|результат|значени|结果|結果")
_ABOUT_A_VALUE = re.compile(
    r"\b([lu]?lo[dq]|sd|se|cv|min|max|low|high|ref\w*|exp|expected|p|q|qc)\b|limit|dilut|flag|status|error|thresh|count"
)
_TIME = re.compile(
    r"\b(time(point|stamp)?|date|datum|fecha|days?|tag|jour|weeks?|months?|years?|hours?|wave|cycle|period|session)\b"
    r"|visit|offset|zeit|besuch|дата|визит|时间|日期"
)
_OCCASION = re.compile(r"\b(baseline|screening|follow|pre|post|before|after|admission|discharge)\b")


@dataclass(eq=False)
class Field:
    """A column, before it is typed. Nothing is computed until it is asked for."""

    name: str
    codes: Codes
    cells: Cells

    def says(self, pattern: re.Pattern[str]) -> bool:
        return mentions(pattern, self.name)

    @cached_property
    def head(self) -> "Field":
        return Field(self.name, self.codes[:_HEAD_ROWS], self.cells)

    @cached_property
    def keys(self) -> Ints:
        """Each row's level, numbered as they come, and -1 for a gap."""
        places, distinct = pd.factorize(self.codes)
        kinds = self.cells.kinds[distinct]
        if (kinds & (Kind.NUMBER | Kind.GAP)).all() and not (kinds & (Kind.PADDED | Kind.LONG)).any():
            return pd.factorize(self.cells.values[distinct])[0][places]
        # NA is a gap, except among the names of tests, where it is sodium.
        text = self.cells.words.take(distinct).written().to_pandas()
        return pd.factorize(text.mask((kinds & Kind.GAP > 0) & (text != "Na")))[0][places]

    @cached_property
    def size(self) -> int:
        return int(self.keys.max()) + 1

    @cached_property
    def levels(self) -> list[str]:
        return self.cells.words.at(self.codes[first_row_of_each(self.keys, self.size)])

    @cached_property
    def kinds(self) -> Ints:
        """Those of the filled cells, in rows from all over the table."""
        kinds = self.cells.kinds[self.codes[:: len(self.codes) // _HEAD_ROWS | 1]].astype(np.int64)
        return kinds[kinds & Kind.ABSENT == 0]

    def share(self, kind: int) -> float:
        return np.count_nonzero(self.kinds & kind) / max(len(self.kinds), 1)

    @property
    def is_time(self) -> bool:
        return self.share(Kind.DATE) > 0.5 or self.says(_TIME)

    @property
    def names_tests(self) -> bool:
        return self.says(_TEST)

    @cached_property
    def is_units(self) -> bool:
        if self.share(Kind.TEXT) < 0.5 or self.head.size > 200:
            return False
        some = pd.Series(self.cells.words.at(self.codes[:: len(self.codes) // _HEAD_ROWS | 1]))
        return words(self.name)[-1:] in (["unit"], ["units"]) or share_of_units(some[some != ""]) > 0.25

    def follows(self, other: "Field") -> bool:
        """Whether each of the other's levels has one value here, gaps aside."""
        filled = (self.keys >= 0) & (other.keys >= 0)
        keys, groups, any_one = self.keys[filled], other.keys[filled], np.zeros(other.size, np.int64)
        any_one[groups] = keys
        return bool((any_one[groups] == keys).all())


def first_row_of_each(keys: Ints, size: int) -> Ints:
    """The first row with each key, and -1 for one that has none."""
    rows, first = np.flatnonzero(keys >= 0), np.full(size, len(keys))
    np.minimum.at(first, keys[rows], rows)
    return np.where(first < len(keys), first, -1)


@dataclass(eq=False)
class KeyPair:
    """A reading of two columns as the samples and the tests. `wanted` has the keys of the names that a model reads."""

    sample: Field
    test: Field
    fields: Sequence[Field]
    wanted: Collection[str] = ()

    @cached_property
    def count(self) -> int:
        return _combinations(self.sample, self.test)

    @property
    def replicates(self) -> float:
        return len(self.test.codes) / max(self.count, 1)

    @cached_property
    def known_tests(self) -> int:
        return sum(label_key(level) in self.wanted for level in self.test.levels) if self.wanted else 0

    @cached_property
    def rest(self) -> list[Field]:
        return [field for field in self.fields if field not in (self.sample, self.test)]

    @cached_property
    def varying(self) -> list[Field]:
        """The columns that describe neither samples nor tests. In a file of one sample, all describe tests."""
        varying = [field for field in self.rest if not field.follows(self.sample)]
        return varying if self.sample.size == 1 else [field for field in varying if not field.follows(self.test)]

    @cached_property
    def values(self) -> list[Field]:
        """Those that could hold the results, the likeliest first."""
        found = [
            field
            for field in self.varying
            if (field.share(Kind.NUMERIC) > 0.5 or field.says(_VALUE))
            and not (field.is_time or field.is_units or names_an_id(field.name) or _counts_rows(field))
        ]
        return sorted(found, key=_unlike_results)

    @cached_property
    def unit(self) -> Field | None:
        return next((field for field in self.rest if field.is_units), None)

    @cached_property
    def time(self) -> Field | None:
        """What makes it a log. A specimen that has each test once was taken at one time, whenever it was analysed."""
        if self.sample.says(_SPECIMEN) and self.replicates < 1.1:
            return None
        return next((field for field in self.varying if field.is_time), None)

    @property
    def is_named(self) -> bool:
        """Whether a model, a column's name or a column of units says that these are tests."""
        has_units = self.unit is not None and self.unit.size > 1 and self.unit.follows(self.test)
        return self.known_tests > 0 or self.test.names_tests or has_units

    @property
    def is_filled(self) -> bool:
        least = _LEAST_FILLED / 5 if self.is_named and _names_samples(self.sample) else _LEAST_FILLED
        return self.count >= max(least * self.sample.size * self.test.size, 1.5 * self.sample.size)

    @property
    def is_evident(self) -> bool:
        """Rows for each eye or each treatment have this shape too, but few kinds of row, and one scale."""
        if self.is_named:
            return len(self.values) <= 3 or self.test.size > len(self.values) or self.values[0].says(_VALUE)
        if len(self.values) > 3:
            return False
        medians = self._results.groupby(self.test.keys).median().abs()
        differ = len(self.values) == 1 and self.test.size > 2 and medians.max() > 10 * medians.min() > 0
        return self.test.size >= _MANY_TESTS or differ

    @cached_property
    def _results(self) -> pd.Series:
        numbers: Floats = self.values[0].cells.values[self.values[0].codes]
        return pd.Series(np.where(np.isfinite(numbers), numbers, np.nan))

    def merit(self) -> tuple[float, ...]:
        """Results differ more between tests than between samples, which tells the two apart where names do not."""
        spread = [self._results.groupby(field.keys).std().median() for field in (self.test, self.sample)]
        sample, test = self.sample, self.test
        names = _names_samples(sample) - _names_samples(test) + self.is_named - sample.names_tests
        is_code = names_a_code(test.name)
        return self.known_tests, names, self.count, spread[0] < spread[1], test.names_tests, not is_code


def _combinations(first: Field, second: Field) -> int:
    filled = (first.keys >= 0) & (second.keys >= 0)
    return len(pd.unique(first.keys[filled] * second.size + second.keys[filled]))


def _counts_rows(field: Field) -> bool:
    return not field.says(_VALUE) and bool((np.diff(field.cells.values[field.head.codes]) == 1).all())


def _unlike_results(field: Field) -> tuple[float, ...]:
    is_numbers, is_fine = field.share(Kind.NUMERIC) > 0.5, field.share(Kind.FRACTION) > 0
    return field.says(_ABOUT_A_VALUE), not is_numbers, not field.says(_VALUE), not is_fine


def _names_samples(field: Field) -> bool:
    return names_a_record(field.name) or field.says(_SPECIMEN) or field.says(_PERSON)


def _may_be_tests(field: Field) -> bool:
    is_words = field.share(Kind.TEXT) > 0.5 or (field.names_tests and names_a_code(field.name))
    return is_words and not field.is_time


def _may_be_samples(field: Field) -> bool:
    is_label = field.share(Kind.TEXT) > 0.5 or _names_samples(field) or names_an_id(field.name)
    return is_label and not field.is_time


def _are_occasions(test: Field) -> bool:
    """Baseline and month 3, or V1 to V4."""
    levels = list(map(spoken_without_digits, test.levels[:50]))
    timed = sum(bool(_TIME.search(level) or _OCCASION.search(level)) for level in levels)
    return timed > len(levels) / 2 or (test.size < _MANY_TESTS and len(shapes(test.levels)) == 1)


def _pairs(samples: Sequence[Field], tests: Sequence[Field], wanted: bool) -> Iterator[tuple[Field, Field]]:
    """Those that are worth a pass over the table. The first rows rule out nearly all."""
    for sample, test in product(samples, tests):
        rows = len(test.head.codes)
        is_named = _names_samples(sample) and (wanted or test.names_tests)
        if sample is test or not (is_named or sample.head.size * test.head.size >= 0.8 * rows):
            continue
        if (is_named or _combinations(sample.head, test.head) >= 0.8 * rows) and sample.size <= len(sample.codes) / 1.5:
            yield sample, test


def find_pair(
    fields: Sequence[Field], sample: Field | None, test: Field | None, wanted: Collection[str], is_sure: bool
) -> KeyPair | None:
    """The likeliest reading that agrees with the columns that were named. `is_sure` that the table is long."""
    samples = [sample] if sample else list(filter(_may_be_samples, fields))
    tests = [test] if test else list(filter(_may_be_tests, fields))
    found = []
    for both in product(samples, tests) if is_sure else _pairs(samples, tests, bool(wanted)):
        pair = KeyPair(*both, fields, wanted)
        if pair.sample is not pair.test and (is_sure or _is_plausible(pair)) and pair.values:
            found.append(pair)
    return max(found, key=KeyPair.merit, default=None)


def _is_plausible(pair: KeyPair) -> bool:
    sample, test = pair.sample, pair.test
    if test.size < 2 or test.is_units or sample.is_units or not pair.is_filled:
        return False
    if sample.size == 1:
        return pair.known_tests > 0 and (_names_samples(sample) or len(pair.values) == 1)
    if not pair.is_named:
        return pair.replicates < 1.1 and not _are_occasions(test)
    if pair.replicates < 1.1:
        return _names_samples(sample) or pair.known_tests > 0 or sample.size > 4
    # The plate or the sex repeats with each test too, so replicates need a column that says it is the sample.
    return _names_samples(sample) and (pair.replicates <= _MOST_REPLICATES or pair.time is not None)
