"""A row for each sample and test, to a row for each sample. Cells are only moved, and are typed afterwards."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa

from mcf.arrays import Flags, Ints
from mcf.errors import InputError
from mcf.findings import Finding
from mcf.settings.reading import ReadOptions
from mcf.tables import limits
from mcf.tables.cells import Cells, DecimalMark, Kind, classify
from mcf.tables.column import Column
from mcf.tables.exports.long_roles import MOST_COLUMNS, Field, KeyPair, find_pair, first_row_of_each
from mcf.tables.grid import BLANK, TEXT, Codes, Grid, Words
from mcf.tables.known import name_keys
from mcf.tables.labels import label_key
from mcf.tables.layout import Layout, find_layout
from mcf.tables.names import names_a_code, names_a_label, unique_names
from mcf.tables.orientation import around_names
from mcf.tables.units import apart_by_unit
from mcf.tables.wording import counted, findings_of_columns, listed, quoted


@dataclass(frozen=True)
class Widened:
    """`tests` describes the new columns, of which a table that stays as it was has none."""

    layout: Layout
    cells: Cells
    tests: tuple[Column, ...] = ()


def lay_out(grid: Grid, cells: Cells, decimal: DecimalMark, options: ReadOptions, known: Sequence[Column]) -> Widened:
    """The file's layout, with a row for each sample if it had one for each sample and test."""
    wanted = name_keys(known)
    if not wanted:
        return _widen(find_layout(grid, cells, options), cells, decimal, known, wanted)
    # A model's names down a column would otherwise be taken for features in rows.
    if grid.codes.shape[1] <= MOST_COLUMNS and not options.samples_in_columns:
        try:
            upright = find_layout(grid, cells, replace(options, samples_in_columns=False))
        except InputError:
            upright = None
        if upright and (found := _widen(upright, cells, decimal, known, wanted)).tests:
            return found
    return _widen(find_layout(grid, cells, around_names(grid, wanted, options)), cells, decimal, known, wanted)


def _widen(layout: Layout, cells: Cells, decimal: DecimalMark, known: Sequence[Column], wanted: set[str]) -> Widened:
    options = layout.options
    named = [options.long_sample, options.long_test, options.long_value]
    is_sure = any(named)
    is_unlikely = options.samples_in_columns or not 3 <= len(layout.names) <= MOST_COLUMNS or len(layout.codes) < 2
    is_settled = options.read_as is not None or (known and all(column.name in layout.names for column in known))
    if options.long_test == "" or ((is_unlikely or is_settled) and not is_sure):
        return Widened(layout, cells)
    fields = {name: Field(name, layout.codes[:, j], cells) for j, name in enumerate(unique_names(layout.names))}
    if unknown := [name for name in named if name and name not in fields]:
        raise InputError(f"There is no column {listed(unknown)}. The file has {listed(fields, 20)}.")
    sample, test, value = (fields.get(name or "") for name in named)
    if sample and test:
        pair: KeyPair | None = KeyPair(sample, test, list(fields.values()), wanted)
    else:
        pair = find_pair(list(fields.values()), sample, test, wanted, is_sure)
    if pair is None or not (value or pair.values) or not pair.count or len({pair.sample, pair.test, value}) < 3:
        if is_sure:
            raise InputError("Cannot tell the samples, tests and values apart. Name three different columns for them.")
        return Widened(layout, cells)
    if not is_sure and (doubt := _doubt(pair)):
        return Widened(replace(layout, findings=(*layout.findings, doubt)), cells)
    value = value or _as_in_training(fields, known) or pair.values[0]
    return _pivot(layout, pair, value, decimal, options)


def _as_in_training(fields: dict[str, Field], known: Sequence[Column]) -> Field | None:
    return next((fields[column.values_in] for column in known if column.values_in in fields), None)


def _doubt(pair: KeyPair) -> Finding | None:
    shape = f"each {quoted(pair.sample.name)} and {quoted(pair.test.name)}"
    if pair.time:
        message = (
            f"There are rows for {shape}, with a time in {quoted(pair.time.name)}. That is a log: build it as one "
            "(mcf events), so that nothing after a patient's cut-off gets in."
        )
        return Finding("long-log", None, message)
    message = (
        f"There is a row for {shape}, and the rows were kept as they are. If {quoted(pair.test.name)} names tests "
        "that should each be a column, choose it as the test column."
    )
    return None if pair.is_evident else Finding("maybe-long", None, message)


def _pivot(layout: Layout, pair: KeyPair, value: Field, decimal: DecimalMark, options: ReadOptions) -> Widened:
    sample, cells = pair.sample, value.cells
    is_placed = (sample.keys >= 0) & (pair.test.keys >= 0)
    places, tests, findings = _tests(pair, value, is_placed)
    about = _about_samples(pair, value)
    limits.check_shape(sample.size, len(about) + len(tests))
    rows = np.flatnonzero(is_placed & (cells.kinds[value.codes] & Kind.GAP == 0))
    spots, codes = sample.keys[rows] * len(tests) + places[rows], value.codes[rows]
    is_repeat = pd.Index(spots).duplicated("last" if options.replicates == "last" else "first")
    block = np.full(sample.size * len(tests), BLANK, codes.dtype)
    block[spots[~is_repeat]] = codes[~is_repeat]
    described = [_for_each(sample, field) for field in about]
    wide = np.column_stack([*described, block.reshape(sample.size, -1)])
    if is_repeat.any() and (differing := _differing(spots, value.keys[rows])):
        findings.append(_replicates(differing, options.replicates))
        if options.replicates == "mean":
            wide, cells = _with_means(wide, len(about), spots, codes, cells, decimal, options.gaps)
    if lost := int((~is_placed).sum()):
        findings.append(Finding("long-unplaced", None, f"Left out {counted(lost, 'row')} with no sample or no test."))
    names = unique_names([field.name for field in about] + [test.name for test in tests])
    tests = [replace(test, name=name) for test, name in zip(tests, names[len(about) :], strict=True)]
    settled = replace(options, long_sample=sample.name, long_test=pair.test.name, long_value=value.name)
    said = (*layout.findings, *_choices(pair, value, about, options), *findings)
    return Widened(Layout(names, wide, settled, said), cells, tuple(tests))


def _for_each(group: Field, field: Field) -> Codes:
    """The first cell of each group that is filled."""
    rows = first_row_of_each(np.where(field.keys >= 0, group.keys, -1), group.size)
    return np.where(rows >= 0, field.codes[rows], BLANK).astype(field.codes.dtype)


def _about_samples(pair: KeyPair, value: Field) -> list[Field]:
    """One number for the whole file, such as a limit of detection, would pass for a test."""
    steady = [field for field in pair.rest if field not in (value, pair.unit) and field.follows(pair.sample)]
    is_alone = pair.sample.size == 1 or bool(pair.wanted)
    return [pair.sample, *(field for field in steady if is_alone or field.size > 1 or field.share(Kind.TEXT))]


def _tests(pair: KeyPair, value: Field, is_placed: Flags) -> tuple[Ints, list[Column], list[Finding]]:
    """Each row's new column, and those columns. As in a log, a test has a column for each of its units."""
    test, unit = pair.test, pair.unit
    units = [None, *unit.levels] if unit else [None]
    is_number = value.cells.kinds[value.codes] & Kind.NUMERIC > 0
    both = (test.keys * len(units) + (unit.keys + 1 if unit else 0)) * 2 + is_number
    places, distinct = pd.factorize(both[is_placed])
    levels = distinct // 2 // len(units)
    written = {
        "code": pd.Series(np.array(test.levels, object)[levels], dtype="str"),
        "unit": pd.Series(np.array(units, object)[distinct // 2 % len(units)], dtype="str"),
        "value": np.where(distinct % 2, 1, np.nan),
    }
    found, mixed = apart_by_unit(pd.DataFrame(written))
    found["label"] = np.array(_labels(pair), object)[levels]
    if pair.wanted:
        with_unit = found.test + " (" + found.unit.fillna("no unit") + ")"
        found["code"] = found.code.mask(with_unit.map(label_key).isin(pair.wanted), with_unit)
    each = found.groupby("code", sort=False)[["label", "unit"]].first().fillna("")
    tests = [Column(name, label=label, unit=text, values_in=value.name) for name, label, text in each.itertuples()]
    columns = np.zeros(len(both), np.int64)
    columns[is_placed] = pd.factorize(found.code)[0][places]
    return columns, tests, findings_of_columns("units-apart", mixed)


def _labels(pair: KeyPair) -> list[str]:
    """From a column that spells the tests out, or any words for them where the tests' own names are codes."""
    test = pair.test
    texts = [field for field in pair.rest if field.share(Kind.TEXT) > 0.5 and not field.is_units]
    texts = [field for field in texts if field.size > max(test.size / 2, 1) and field.follows(test)]
    texts = [field for field in texts if not names_a_code(field.name)]
    fits = [field for field in texts if names_a_label(field.name)]
    if names_a_code(test.name):
        fits += sorted(texts, key=lambda field: not field.names_tests)
    return test.cells.words.at(_for_each(test, fits[0])) if fits else [""] * test.size


def _differing(spots: Ints, keys: Ints) -> int:
    return int((pd.Series(keys).groupby(spots).nunique() > 1).sum())


def _replicates(count: int, rule: str | None) -> Finding:
    used = "the mean of those that are plain numbers" if rule == "mean" else f"the {rule or 'first'} in the file"
    message = f"A sample has differing results for one test in {counted(count, 'case')}. Used {used}."
    if rule:
        return Finding("long-replicates", None, message)
    return Finding("long-repeats", None, f"{message} Set replicates to use the last, or their mean.")


def _with_means(
    wide: Codes, start: int, spots: Ints, codes: Codes, cells: Cells, decimal: DecimalMark, gaps: tuple[str, ...]
) -> tuple[Codes, Cells]:
    """Each mean is a new word, so the words are gathered anew."""
    is_number = cells.kinds[codes] & Kind.NUMBER > 0
    means = pd.Series(cells.values[codes[is_number]]).groupby(spots[is_number]).mean()
    places, distinct = pd.factorize(np.append(BLANK, wide))
    old, wide = cells.words.take(distinct), places[1:].reshape(wide.shape)
    rows, columns = np.divmod(means.index.to_numpy(), wide.shape[1] - start)
    wide[rows, start + columns] = len(distinct) + np.arange(len(means))
    text = pa.concat_arrays([old.text, pa.repeat(pa.scalar("", TEXT), len(means))])
    return wide, classify(Words(text, np.append(old.stored, means)), decimal, gaps)


def _choices(pair: KeyPair, value: Field, about: Collection[Field], options: ReadOptions) -> list[Finding]:
    message = (
        f"Read as a long table: {counted(pair.sample.size, 'sample')} in {quoted(pair.sample.name)}, "
        f"{counted(pair.test.size, 'test')} in {quoted(pair.test.name)}, and their values in {quoted(value.name)}."
    )
    if left := [field.name for field in pair.rest if field not in (value, pair.unit, *about)]:
        message += f" Left out {listed(left, 12)}, which describe tests or single results."
    findings = [Finding("long-table", None, message)]
    if not options.long_value and (rivals := [field.name for field in pair.values if field is not value]):
        message = f"The values were taken from {quoted(value.name)}. Set the value column for {listed(rivals)} instead."
        findings.append(Finding("long-values", None, message))
    return findings
