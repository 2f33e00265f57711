"""Decide what each column is, and build the typed table with its columns' descriptions."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.internals import create_dataframe_from_blocks

from mcf.arrays import Flags, Ints
from mcf.findings import Finding, Wording, private
from mcf.tables import dates, labels
from mcf.tables.annotations import with_annotations
from mcf.tables.cells import Cells, DecimalMark, Kind, Kinds
from mcf.tables.column import Column
from mcf.tables.columns import pair_part
from mcf.tables.gap_codes import marked_gaps, remember
from mcf.tables.grid import TEXT, Codes, matches, pick
from mcf.tables.marks import may_have_own_marks, with_own_marks
from mcf.tables.names import names_a_code, names_a_date, names_an_id, unique_names
from mcf.tables.numbers import NumberColumns, column_kinds, number_block, number_types
from mcf.tables.units import is_unit
from mcf.tables.wording import cited, counted, findings_of_columns, listed, quoted
from mcf.tables.written import STRAY, Written, holds_codes, holds_numbers, holds_pairs, settled, units_of, with_answers

# A phrase in this many cells is the column's own word for a gap. A rarer one may be about a patient.
MIN_GAP_WORDS = 3


@dataclass(frozen=True)
class TypedTable:
    """`columns` describes those that are more than plain numbers."""

    table: pd.DataFrame
    columns: dict[str, Column]
    findings: tuple[Finding, ...]
    day_first: bool | None = None
    mixes_marks: bool = False


@dataclass
class _Builder:
    names: Sequence[str]
    decimal: DecimalMark
    blocks: list[tuple[Any, Ints]] = field(default_factory=list)
    columns: dict[str, Column] = field(default_factory=dict)
    remarks: dict[str, dict[str, str | Wording]] = field(default_factory=dict)
    set_aside: dict[str, list[str]] = field(default_factory=dict)
    pairs: list[int] = field(default_factory=list)

    def add(self, position: int, values: Any, **facts: Any) -> None:
        self.blocks.append((values, np.array([position])))
        self.columns[self.names[position]] = Column(self.names[position], **facts)

    def remark(self, code: str, position: int, message: str | Wording) -> None:
        self.remarks.setdefault(code, {})[self.names[position]] = message

    def findings(self) -> list[Finding]:
        return [found for code, messages in self.remarks.items() for found in findings_of_columns(code, messages)]


def type_table(
    names: Sequence[str],
    codes: Codes,
    cells: Cells,
    decimal: DecimalMark,
    day_first: bool | None = None,
    text_columns: Collection[str] = (),
    known: Collection[str] = (),
) -> TypedTable:
    """`text_columns` stay as written, and so do `known` ones but for their gaps, since their model reads them."""
    held, builder = column_kinds(codes, cells.kinds), _Builder(names, decimal)
    is_plain = _is_plainly_numbers(names, held) & ~pd.Index(names).isin([*text_columns, *known])
    is_plain &= ~may_have_own_marks(codes, cells, held, decimal)
    is_plain[is_plain] = ~_may_be_compact_dates(codes, cells, np.flatnonzero(is_plain))
    date_columns = {}
    for j, column in _written(names, codes, cells, np.flatnonzero(~is_plain), decimal).items():
        if column.name in text_columns or column.name in known:
            text = _for_its_model(column, decimal) if column.name in known else column.text
            builder.add(
                j, labels.text_column(labels.blanked(text, matches(text, "")), column.positions), kind="category"
            )
        elif held[j] & Kind.DATE and column.is_mostly(Kind.DATE, Kind.TEXT | Kind.NUMERIC):
            date_columns[j] = column
        elif not _add_numbered_dates(builder, j, column):
            _add_by_values(builder, j, column)
    numbers = NumberColumns(names, codes, cells, held, np.flatnonzero(is_plain))
    _add_plain_numbers(builder, numbers)
    day_first = _add_dates(builder, date_columns, day_first)
    table = create_dataframe_from_blocks(builder.blocks, pd.RangeIndex(len(codes)), pd.Index(names, dtype="str"))
    _split_pairs(builder, table)
    remember(table, builder.set_aside)
    findings = (*numbers.findings(decimal), *builder.findings())
    mixes_marks = bool((held & Kind.OTHER_MARK).any()) or "mixed-decimals" in builder.remarks
    return TypedTable(table, builder.columns, findings, day_first, mixes_marks)


def _for_its_model(column: Written, decimal: DecimalMark) -> pa.Array:
    """Gaps are empty, and a stored number has the file's mark, lest 1.234 be taken for thousands."""
    is_text = np.isnan(column.cells.words.stored)
    text = pc.if_else(is_text, column.text, pc.replace_substring(column.text, ".", decimal.mark))
    return pc.if_else(column.has(Kind.GAP), pa.scalar("", TEXT), text)


def _is_plainly_numbers(names: Sequence[str], held: Kinds) -> Flags:
    """Which columns need no look of their own. An empty one counts as numbers."""
    has_numbers = (held & Kind.NUMBER > 0) | (held == Kind.GAP)
    is_dressed = held & (STRAY | Kind.PADDED | Kind.LONG | Kind.PERCENT) > 0
    has_fractions = (held & Kind.FRACTION > 0).tolist()
    is_named = [
        names_a_date(name) or (fine and names_a_code(name)) for name, fine in zip(names, has_fractions, strict=True)
    ]
    return has_numbers & ~is_dressed & ~np.array(is_named, bool)


def _may_be_compact_dates(codes: Codes, cells: Cells, columns: Ints) -> Flags:
    head = cells.values[pick(codes[:20], columns, axis=1)]
    return (np.fmin.reduce(head) >= dates.FIRST_COMPACT) & (np.fmax.reduce(head) <= dates.LAST_COMPACT)


def _written(
    names: Sequence[str], codes: Codes, cells: Cells, columns: Ints, decimal: DecimalMark
) -> dict[int, Written]:
    """The columns that need a look of their own. Their words are read together, which is far quicker."""
    if not len(columns):
        return {}
    positions, used = zip(*(pd.factorize(codes[:, j]) for j in columns), strict=True)
    places, distinct = pd.factorize(np.concatenate(used))
    words = with_annotations(cells.take(distinct), decimal)
    each = zip(columns.tolist(), positions, np.split(places, np.cumsum(list(map(len, used)))[:-1]), strict=True)
    return {j: Written(names[j], in_rows, words.take(part)) for j, in_rows, part in each}


def _add_plain_numbers(builder: _Builder, numbers: NumberColumns) -> None:
    types = number_types(numbers.held[numbers.positions], numbers.codes.size)
    for dtype in np.unique(types):
        columns = numbers.positions[types == dtype]
        builder.blocks.append((number_block(numbers.codes, numbers.cells, columns, str(dtype)), columns))


def _add_by_values(builder: _Builder, position: int, column: Written) -> None:
    column, marks = with_own_marks(column, builder.decimal)
    if column.count(Kind.PAIR) > column.count(Kind.TITRE) and holds_pairs(column):
        builder.pairs.append(position)
        _add_labels(builder, position, column)
    elif column.count(Kind.DASH) and not column.count(Kind.NUMERIC | STRAY | Kind.NO_VALUE):
        _add_numbers(builder, position, column, "", marks)
    elif not column.count(Kind.NUMBER | Kind.ANNOTATED):
        _add_labels(builder, position, column)
    elif not holds_numbers(column := settled(column)):
        _add_mixed(builder, position, column)
    elif len(units := units_of(column)) > 1:
        _add_two_units(builder, position, column, units)
    else:
        _add_numbers(builder, position, column, units[0] if units else "", marks)


def _add_numbers(builder: _Builder, position: int, column: Written, unit: str, marks: dict[str, str]) -> None:
    decimal, graded = builder.decimal, not column.is_measured
    column = with_answers(column) if np.array_equal(column.numbers, (0, 1)) else column
    codes, cells, is_lost = column.positions[:, None], column.cells, column.has(STRAY | Kind.DASH)
    held, values = column_kinds(codes, cells.kinds), cells.values.copy()
    if is_lost.any():
        values[is_lost], builder.set_aside[column.name] = marked_gaps(np.arange(is_lost.sum())), column.words(is_lost)
    is_text = column.has(Kind.TEXT)
    phrases = pd.Series(column.counts[is_text]).groupby(column.words(is_text)).sum() if is_text.any() else pd.Series()
    block = values.astype(str(number_types(held, 0)[0]))[None, column.positions]
    gaps, mark = tuple(phrases.index[phrases >= MIN_GAP_WORDS]), next(iter(marks.values()), decimal.mark)
    builder.add(
        position,
        block,
        unit=unit,
        decimal=mark,
        marks=tuple(marks.items()),
        graded=graded and bool(is_text.any()),
        gaps=gaps,
    )
    for code, concerned, say in NumberColumns([column.name], codes, cells, held, np.array([0])).remarks(decimal):
        if concerned:
            builder.remark(code, position, say(0))
    if unit and unit != "%":
        builder.remark(
            "units",
            position,
            "was read as numbers, without the unit" + _private_unless_units(f" {quoted(unit)}", [unit]) + ".",
        )


def _private_unless_units(phrase: str, units: list[str]) -> str | Wording:
    """A word beside a number that is no known unit may be a remark about the patient."""
    return phrase if all(map(is_unit, filter(None, units))) else private(phrase)


def _add_two_units(builder: _Builder, position: int, column: Written, units: list[str]) -> None:
    """A few values, such as 5 mg and 2 g, are labels. A measurement must be put in one unit first."""
    facts = {"kind": "text", "unit": units[0], "reason": "two-units"} if column.is_measured else {}
    _add_labels(builder, position, column, **facts)
    named = " and ".join(quoted(unit) if unit else "one that is not stated" for unit in units[:4])
    message = (
        "is in more than one unit"
        + _private_unless_units(f", {named}", units)
        + ", so it was not read as numbers. Convert it to one unit."
    )
    builder.remark("two-units", position, message)


def _add_mixed(builder: _Builder, position: int, column: Written) -> None:
    """Numbers with too much else among them."""
    if holds_codes(column) or not column.count(STRAY):
        _add_labels(builder, position, column)
        return
    is_spoilt = column.is_measured and column.count(Kind.NUMBER) > column.count(STRAY) / 4
    _add_labels(builder, position, column, **({"kind": "text", "reason": "unreadable"} if is_spoilt else {}))
    if is_spoilt or column.count(Kind.NUMBER) > column.count(STRAY):
        cells = cited(column.count(STRAY), column.words(column.has(STRAY)))
        message = "has numbers, but " + cells + " keep it text. Make it a number column to count those as missing."
        builder.remark("mixed-column", position, message)


def _add_labels(builder: _Builder, position: int, column: Written, **facts: Any) -> None:
    text = labels.blanked(column.text, labels.label_gaps(column.text, column.cells.kinds))
    text, changes = labels.merge_spellings(text, column.counts, column.name)
    builder.add(position, labels.text_column(text, column.positions), **{"kind": "category", **facts})
    if changes:
        builder.remark("merged-labels", position, labels.spelling_remark(changes))


def _split_pairs(builder: _Builder, table: pd.DataFrame) -> None:
    for position in reversed(builder.pairs):
        name = builder.names[position]
        cells, parts = table.pop(name), unique_names([*table.columns, f"{name} (first)", f"{name} (second)"])[-2:]
        del builder.columns[name]
        for part, part_name in enumerate(parts):
            table.insert(position + part, part_name, pair_part(cells, part))
            builder.columns[part_name] = Column(part_name, part_of=name, part=part)
        message = f"has two numbers a cell, which became {listed(parts)}."
        if lost := int(cells.count() - table[parts[0]].count()):
            message += f" {counted(lost, 'other cell')} became gaps."
        builder.remark("two-numbers", position, message)


def _add_numbered_dates(builder: _Builder, position: int, column: Written) -> bool:
    """20240325 is a date under any name. A spreadsheet's day number, such as 45376, needs the name of one."""
    values, is_number = column.cells.values, column.has(Kind.NUMBER)
    if column.count(STRAY | Kind.ANNOTATED) or not is_number.any():
        return False
    found = dates.from_serials(values) if names_a_date(column.name) else None
    if found is None and not names_an_id(column.name) and column.numbers[0] >= dates.FIRST_COMPACT:
        compact = dates.from_compact(values).where(is_number)
        is_dates = (
            column.counts[compact.notna()].sum() >= 0.95 * column.count(Kind.NUMBER) and compact.max().year <= 2100
        )
        found = compact.to_numpy("M8[us]") if is_dates else None
    if found is not None:
        builder.add(position, found[None, column.positions], kind="date")
        builder.remark("serial-dates", position, "holds dates written as plain numbers, which were read as dates.")
    return found is not None


def _add_dates(builder: _Builder, columns: dict[int, Written], day_first: bool | None) -> bool | None:
    """Returns the order of day and month, if one order holds for the whole file."""
    written = {j: column.text.filter(column.has(Kind.DATE)) for j, column in columns.items()}
    shown = {j: dates.day_comes_first(text) if day_first is None else day_first for j, text in written.items()}
    orders = set(shown.values()) - {None}
    shared = orders.pop() if len(orders) == 1 else None
    for j, column in columns.items():
        order = shared if shown[j] is None else shown[j]
        parsed = dates.parse_dates(column.text, column.has(Kind.DATE), order is not False)
        builder.add(j, parsed.to_numpy()[None, column.positions], kind="date")
        if order is None and dates.order_matters(written[j]):
            example = private(f"{quoted(written[j][0])} was", "its dates were")
            message = "is ambiguous: " + example + " read with the day first. Set the order if it is not."
            builder.remark("ambiguous-date", j, message)
        if (lost := parsed.isna() & ~column.has(Kind.ABSENT)).any():
            cells = cited(column.counts[lost].sum(), column.words(lost))
            builder.remark("typos", j, "is dates but for " + cells + ", read as missing.")
    return shared
