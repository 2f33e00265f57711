"""Excel workbooks to grids."""

import datetime as dt
import io
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from mcf.findings import Finding
from mcf.tables.cells import guess_decimal
from mcf.tables.grid import (
    SLAB_CELLS,
    TEXT,
    Grid,
    Piece,
    Words,
    encode,
    fill_down,
    joined_words,
    matches,
    number_words,
    stack,
    text_words,
)
from mcf.tables.sheet_choice import HEAD_ROWS, values_sheet
from mcf.tables.sheet_xml import SheetFacts, column_letters, prepare
from mcf.tables.stored_times import durations_in_days

_DAY = dt.timedelta(days=1)


class Workbook:
    """The worksheets that hold anything, the likeliest table first."""

    def __init__(self, content: bytes) -> None:
        content, facts = prepare(content) if content.startswith(b"PK") else (content, {})
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        tabs = [tab for tab in book.sheets_metadata if tab.typ == SheetTypeEnum.WorkSheet]
        self._hidden = {tab.name for tab in tabs if tab.visible != SheetVisibleEnum.Visible}
        self._facts = {tab.name: facts.get(tab.name, SheetFacts()) for tab in tabs}
        sheets = (book.get_sheet_by_name(name, load_merged_cells=of.has_merges) for name, of in self._facts.items())
        self._hold(sheets)

    def _hold(self, sheets: Iterable[Any]) -> None:
        self._sheets = {sheet.name: sheet for sheet in sheets if sheet.height}
        names = sorted(self._sheets, key=self._promise, reverse=True)
        first = self._values_sheet(names[0]) if names else None
        self.names = tuple(sorted(names, key=lambda name: name != first))

    def _values_sheet(self, largest: str) -> str:
        peers = [name for name in self._sheets if self._promise(name)[:3] == self._promise(largest)[:3]]
        if len(peers) == 1:
            return largest
        heads = {name: self._sheets[name].to_python(nrows=HEAD_ROWS) for name in peers}
        return values_sheet(largest, heads, {name: self._promise(name)[3] for name in peers})

    def _promise(self, name: str) -> tuple[bool, bool, bool, int]:
        rows, columns = self.shape(name)
        return min(rows, columns) > 1, name not in self._hidden, name.lower() == "data", rows * columns

    def shape(self, name: str) -> tuple[int, int]:
        return self._sheets[name].height, self._sheets[name].width

    def read(self, name: str, decimal: str | None = None) -> tuple[Grid, tuple[Finding, ...]]:
        sheet, facts, duration_columns = self._sheets[name], self._facts[name], set[int]()
        grid = stack(_pieces(sheet, duration_columns))
        merged = tuple(sheet.merged_cell_ranges or ()) if facts.has_merges else facts.merged
        fill_down(grid.codes, merged)
        durations = durations_in_days([f"column {column_letters(column + 1)}" for column in sorted(duration_columns)])
        grid = replace(grid, words=_with_local_percents(grid.words, decimal), merged=merged)
        return grid, (*facts.findings, *durations)


def _with_local_percents(words: Words, decimal: str | None) -> Words:
    """Percent cells take the decimal mark of the numbers typed as text, which they would otherwise outvote."""
    is_percent = matches(words.text, r"-?\d+\.\d+(e[-+]\d+)?%")
    if not is_percent.any() or (decimal or guess_decimal(words.text.filter(~is_percent)).mark) == ".":
        return words
    return replace(words, text=pc.if_else(is_percent, pc.replace_substring(words.text, ".", ","), words.text))


def _pieces(sheet: CalamineSheet, duration_columns: set[int]) -> Iterator[Piece]:
    """Adds to `duration_columns` those that it meets."""
    rows = iter(sheet.to_python(skip_empty_area=False))
    while batch := list(islice(rows, SLAB_CELLS // sheet.width + 1)):
        cells = np.fromiter(chain.from_iterable(batch), object)
        types = np.fromiter(map(type, cells), object, len(cells))
        is_duration = np.equal(types, np.array(dt.timedelta))
        cells[is_duration] = [duration / _DAY for duration in cells[is_duration]]
        duration_columns.update((np.flatnonzero(is_duration) % len(batch[0])).tolist())
        is_number = np.equal(types, np.array(float)) | is_duration
        text_codes, texts = encode(pa.array(map(_as_text, cells[~is_number]), TEXT))
        codes = np.empty(len(cells), np.int32)
        codes[~is_number] = text_codes
        codes[is_number] = len(texts) + np.arange(is_number.sum())
        words = joined_words([text_words(texts), number_words(cells[is_number].astype(float))])
        yield Piece(codes, np.array([len(row) for row in batch]), words)


def _as_text(cell: object) -> str:
    if isinstance(cell, dt.datetime):
        return str(cell).removesuffix(" 00:00:00")
    return str(cell).upper() if isinstance(cell, bool) else str(cell)
