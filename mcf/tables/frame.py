"""Decide what each column is, and build the typed table."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.internals import create_dataframe_from_blocks

from mcf.arrays import Flags, Ints
from mcf.findings import Finding
from mcf.tables import dates, labels
from mcf.tables.cells import Cells, DecimalMark, Kind, Kinds, guess_decimal
from mcf.tables.grid import Codes, matches
from mcf.tables.names import names_a_code, names_a_date
from mcf.tables.numbers import NumberColumns, column_kinds, number_block, number_types, reread, without_unit
from mcf.tables.wording import column_findings, counted, listed, quoted

MAX_TYPO_SHARE = 0.1
# More cells than this that look like V57, 3a or X make a column one of codes.
MAX_CODE_LIKE_TYPOS = 3
_CODE_LIKE = r"[a-z]{1,5}[-_ ]?\d[\w.-]*|\d+[a-z]\d?|[a-z]|\d+ ?(\+|[-–/] ?\d+)"


@dataclass(frozen=True)
class TypedTable:
    table: pd.DataFrame
    findings: tuple[Finding, ...]
    day_first: bool | None
    mixes_marks: bool


@dataclass(frozen=True)
class _Column:
    """A column that needs a look of its own: its distinct words, and each cell's position among them."""

    name: str
    positions: Codes
    cells: Cells

    @classmethod
    def of(cls, name: str, codes: Codes, cells: Cells) -> "_Column":
        positions, used = pd.factorize(codes)
        return cls(name, positions, Cells(cells.words.take(used), cells.kinds[used], cells.values[used]))

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.positions)

    @cached_property
    def text(self) -> pa.Array:
        return self.cells.words.written()

    def count(self, kind: int) -> int:
        return int(self.counts[self.cells.kinds & kind > 0].sum())

    def words(self, kind: int) -> pa.Array:
        return self.text.filter(self.cells.kinds & kind > 0)

    def is_mostly(self, kind: int, strays: int) -> bool:
        fitting, odd = self.count(kind), self.count(strays)
        return fitting > 0 and odd <= max(MAX_TYPO_SHARE * (fitting + odd), min(2, fitting // 3))

    def holds_numbers(self) -> bool:
        return self.is_mostly(Kind.NUMERIC, Kind.TEXT | Kind.DATE) and not self.holds_codes()

    def holds_codes(self) -> bool:
        if self.count(Kind.TEXT):
            code_like = self.counts[matches(self.text, _CODE_LIKE) & (self.cells.kinds == Kind.TEXT)].sum()
            if code_like > MAX_CODE_LIKE_TYPOS or names_a_code(self.name):
                return True
        if not self.count(Kind.PADDED | Kind.LONG):
            return False
        if names_a_code(self.name):
            return True
        numbers = self.words(Kind.NUMBER)
        if not matches(numbers, r"\d+").all():
            return False
        widths = pc.binary_length(numbers).to_numpy()
        is_padded_throughout = widths.min() == widths.max() > 2
        many_padded = self.count(Kind.PADDED) > MAX_TYPO_SHARE * self.count(Kind.NUMBER)
        return bool(self.count(Kind.LONG) or is_padded_throughout or many_padded)


@dataclass
class _Builder:
    names: Sequence[str]
    blocks: list[tuple[Any, Ints]] = field(default_factory=list)
    remarks: dict[str, dict[int, str]] = field(default_factory=dict)

    def add(self, position: int, values: Any) -> None:
        self.blocks.append((values, np.array([position])))

    def remark(self, code: str, position: int, message: str) -> None:
        self.remarks.setdefault(code, {})[position] = message

    def findings(self) -> list[Finding]:
        said = self.remarks.items()
        return [found for code, texts in said for found in column_findings(code, self.names, texts, texts.__getitem__)]


def type_table(
    names: Sequence[str],
    codes: Codes,
    cells: Cells,
    decimal: DecimalMark,
    day_first: bool | None,
    text_columns: Collection[str],
) -> TypedTable:
    held = column_kinds(codes, cells.kinds)
    builder = _Builder(names)
    is_number = _is_plainly_numbers(held) & np.array(
        [name not in text_columns and not names_a_date(name) for name in names]
    )
    date_columns = {}
    for j in np.flatnonzero(~is_number).tolist():
        column = _Column.of(names[j], codes[:, j], cells)
        if column.name in text_columns:
            builder.add(j, labels.text_column(labels.blanked(column.text, _is_blank(column)), column.positions))
        elif held[j] & Kind.DATE and column.is_mostly(Kind.DATE, Kind.TEXT | Kind.NUMERIC):
            date_columns[j] = column
        elif names_a_date(column.name) and _add_serial_dates(builder, j, column):
            continue
        elif held[j] & Kind.NUMBER and column.holds_numbers():
            is_number[j] = not (held[j] & Kind.OTHER_MARK and _add_by_own_mark(builder, j, column, decimal))
        elif not _add_without_unit(builder, j, column):
            _add_labels(builder, j, column)
    numbers = NumberColumns(names, codes, cells, held, np.flatnonzero(is_number))
    _add_numbers(builder, numbers)
    day_first = _add_dates(builder, date_columns, day_first)
    table = create_dataframe_from_blocks(builder.blocks, pd.RangeIndex(len(codes)), pd.Index(names, dtype="str"))
    findings = (*numbers.findings(decimal), *builder.findings())
    return TypedTable(table, findings, day_first, bool((held & Kind.OTHER_MARK).any()))


def _is_plainly_numbers(held: Kinds) -> Flags:
    """Which columns need no look of their own. An empty one counts as numbers."""
    has_numbers = (held & Kind.NUMBER > 0) | (held & ~np.uint32(Kind.GAP | Kind.DASH) == 0)
    has_two_marks = (held & Kind.OTHER_MARK > 0) & (held & Kind.AMBIGUOUS > 0)
    return has_numbers & ~has_two_marks & (held & (Kind.TEXT | Kind.DATE | Kind.PADDED | Kind.LONG) == 0)


def _is_blank(column: _Column) -> Flags:
    return matches(column.text, "")


def _add_numbers(builder: _Builder, numbers: NumberColumns) -> None:
    types = number_types(numbers.held[numbers.positions], numbers.codes.size)
    for dtype in np.unique(types):
        columns = numbers.positions[types == dtype]
        builder.blocks.append((number_block(numbers.codes, numbers.cells, columns, str(dtype)), columns))


def _add_reread(builder: _Builder, position: int, column: _Column, cells: Cells, decimal: DecimalMark) -> None:
    codes = column.positions[:, None]
    held = column_kinds(codes, cells.kinds)
    builder.add(position, number_block(codes, cells, dtype=str(number_types(held, 0)[0])))
    for finding in NumberColumns([column.name], codes, cells, held, np.array([0])).findings(decimal):
        builder.remark(finding.code, position, finding.message.removeprefix(f"{quoted(column.name)} "))


def _add_by_own_mark(builder: _Builder, position: int, column: _Column, decimal: DecimalMark) -> bool:
    """Where a column's decimal mark is not the file's, it also decides what that column's 1,234 means."""
    own = guess_decimal(column.cells.words.text)
    if own.mark == decimal.mark or not column.count(Kind.AMBIGUOUS):
        return False
    _add_reread(builder, position, column, reread(column.cells, own), own)
    builder.remark(
        "mixed-decimals", position, f"was read with {quoted(own.mark)} as its decimal mark, unlike the rest."
    )
    return True


def _add_serial_dates(builder: _Builder, position: int, column: _Column) -> bool:
    found = None if column.count(Kind.TEXT | Kind.DATE) else dates.from_serials(column.cells.values)
    if found is not None:
        builder.add(position, found[None, column.positions])
        builder.remark("serial-dates", position, "holds a spreadsheet's day numbers, which were read as dates.")
    return found is not None


def _add_without_unit(builder: _Builder, position: int, column: _Column) -> bool:
    found = without_unit(column.cells)
    if found:
        _add_reread(builder, position, column, found[0], guess_decimal(found[0].words.text))
        builder.remark("units", position, f"was read as numbers, without the unit {quoted(found[1])}.")
    return bool(found)


def _add_labels(builder: _Builder, position: int, column: _Column) -> None:
    text = labels.blanked(column.text, labels.label_gaps(column.text, column.cells.kinds))
    text, changes = labels.merge_spellings(text, column.counts, column.name)
    builder.add(position, labels.text_column(text, column.positions))
    if changes:
        pairs = ", ".join(f"{quoted(old)} as {quoted(new)}" for old, new in list(changes.items())[:5])
        builder.remark("merged-labels", position, f"spells a label in several ways: read {pairs}.")
    if column.count(Kind.NUMBER) > column.count(Kind.TEXT | Kind.DATE) > 0 and not column.holds_codes():
        odd = listed(column.words(Kind.TEXT | Kind.DATE).to_pylist())
        cells = f"{counted(column.count(Kind.TEXT | Kind.DATE), 'cell')} ({odd})"
        message = f"is mostly numbers, but {cells} keep it text. Make it a number column to count those as missing."
        builder.remark("mixed-column", position, message)


def _add_dates(builder: _Builder, columns: dict[int, _Column], day_first: bool | None) -> bool | None:
    """Returns the order of day and month, if one order holds for the whole file."""
    written = {j: column.words(Kind.DATE) for j, column in columns.items()}
    own = {j: dates.day_comes_first(text) if day_first is None else day_first for j, text in written.items()}
    orders = set(own.values()) - {None}
    shared = orders.pop() if len(orders) == 1 else None
    for j, column in columns.items():
        order = shared if own[j] is None else own[j]
        parsed = dates.parse_dates(column.text, column.cells.kinds == Kind.DATE, order is not False)
        builder.add(j, parsed.to_numpy()[None, column.positions])
        if order is None and dates.order_matters(written[j]):
            message = f"is ambiguous: {quoted(written[j][0])} was read with the day first. Set the order if it is not."
            builder.remark("ambiguous-date", j, message)
        if (lost := parsed.isna() & (column.cells.kinds & Kind.ABSENT == 0)).any():
            cells = f"{counted(column.counts[lost].sum(), 'cell')} ({listed(column.text.filter(lost).to_pylist())})"
            builder.remark("typos", j, f"is dates but for {cells}, read as missing.")
    return shared
