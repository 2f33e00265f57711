"""A long, even text table of finely measured numbers, which Arrow converts without making words of them.

This only saves time. Whatever is out of the ordinary is declined, and the file is then cut into words.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from mcf.arrays import Ints
from mcf.tables import limits
from mcf.tables.cells import DecimalMark, Kind, classify, guess_decimal
from mcf.tables.delimited import after_mark, cell_words, line_starts, split
from mcf.tables.grid import (
    BLANK,
    MIN_WHOLE_ROWS,
    TEXT,
    TRIAL_ROWS,
    Codes,
    Grid,
    Piece,
    column_pieces,
    cut,
    encode,
    from_columns,
    is_measured_finely,
    matches,
    slabs,
    stack,
    text_words,
)

_POINT = DecimalMark(".", settled=True)
_BLOCK_BYTES = 1 << 22
_MAX_COLUMNS, _MAX_TRIAL_BYTES = 5000, 1 << 25
_VOTERS = 2000


class _IrregularError(Exception):
    """The file needs a look at each word."""


@dataclass(frozen=True)
class _Spelling:
    """Finds how the file writes the numbers of its whole `columns`, whose positions start at `first`."""

    lines: pa.Array
    separator: str
    columns: Ints
    first: int

    def __call__(self, codes: Codes) -> pa.Array:
        column, row = np.divmod(codes.astype(np.int64) - self.first, len(self.lines))
        rows, line = np.unique(row, return_inverse=True)
        cells = pc.split_pattern(self.lines.take(rows), self.separator)
        return text_words(cells.values.take(cells.offsets.to_numpy()[line] + self.columns[column])).text


def read_long_text(text: bytes, separator: str) -> Grid | None:
    if separator in ",;\t|":
        with suppress(_IrregularError, pa.ArrowInvalid):
            return _read(text, separator)
    return None


def _require(holds: object) -> None:
    if not holds:
        raise _IrregularError


def _read(text: bytes, separator: str) -> Grid:
    names, fine, voters, start = _trial(text, separator)
    starts = line_starts(text, start)
    rows = len(starts) - 1
    _require(rows >= MIN_WHOLE_ROWS and text.count(separator.encode(), starts[-2]) == len(names) - 1)
    limits.check_shape(rows + 1, len(names))
    columns = _converted(pa.py_buffer(text)[start:], separator, len(names), fine)
    _require(len(columns[0]) == rows)
    whole = {j: columns[j] for j in fine}
    others = (column.combine_chunks() for j, column in enumerate(columns) if j not in whole)
    grid = from_columns(names, column_pieces(others, rows, _piece), whole, rows, voters)
    grid.codes[0, np.array(names, object) == ""] = BLANK
    spelling = _Spelling(cut(text, starts), separator, np.array(fine), len(grid.words.text))
    grid = Grid(grid.codes, replace(grid.words, spell=spelling), np.full(rows + 1, len(names)))
    _check_plain(grid, sum(column.null_count for column in whole.values()))
    return grid


def _trial(text: bytes, separator: str) -> tuple[list[str], list[int], list[str], int]:
    """From the top: the names, the columns to convert, some numbers to show the decimal mark, and the body's start."""
    ends = [after_mark(text)]
    for _ in range(MIN_WHOLE_ROWS):
        ends.append(text.find(b"\n", ends[-1]) + 1)
        _require(ends[-1])
    _require(text.count(separator.encode(), 0, ends[1]) < _MAX_COLUMNS and ends[TRIAL_ROWS + 1] < _MAX_TRIAL_BYTES)
    piece = split(memoryview(text)[ends[0] : ends[TRIAL_ROWS + 1]], separator)
    if piece is None or np.ptp(piece.lengths):
        raise _IrregularError
    head = stack([piece])
    cells, body = classify(head.words, _POINT), head.codes[1:]
    kinds = cells.kinds[body]
    is_decimal = ((kinds & Kind.FRACTION > 0).mean(axis=0) > 0.5) & ((kinds & Kind.NUMBER > 0) | (body == BLANK)).all(0)
    values = cells.values[body.T]
    fine = [j for j in np.flatnonzero(is_decimal).tolist() if is_measured_finely(pa.array(values[j], from_pandas=True))]
    _require(len(fine) >= body.shape[1] / 4 and body[0, fine].any())
    voters = head.words.take(body[:, fine].ravel()[:_VOTERS]).text
    _require(guess_decimal(voters, separator) == _POINT)
    return head.words.at(head.codes[0]), fine, voters.to_pylist(), ends[1]


def _converted(body: pa.Buffer, separator: str, width: int, fine: Sequence[int]) -> list[pa.ChunkedArray]:
    """Cut at every separator, as `split` does, so that quotation marks follow one rule."""
    types = dict.fromkeys(map(str, range(width)), TEXT) | dict.fromkeys(map(str, fine), pa.float64())
    return pyarrow.csv.read_csv(
        pa.BufferReader(body),
        pyarrow.csv.ReadOptions(column_names=list(types), block_size=_BLOCK_BYTES),
        pyarrow.csv.ParseOptions(delimiter=separator, quote_char=False, ignore_empty_lines=False),
        pyarrow.csv.ConvertOptions(column_types=types, null_values=[""], check_utf8=False),
    ).columns


def _piece(cells: pa.Array, lengths: Ints) -> Piece:
    codes, distinct = encode(cells)
    if (words := cell_words(distinct)) is None:
        raise _IrregularError
    return Piece(codes, lengths, words)


def _check_plain(grid: Grid, blanks: int) -> None:
    """Nothing could change the decimal mark, and no number says more than its value, as 007 and "nan" do."""
    text, numbers = grid.words.text, grid.words.stored[len(grid.words.text) :]
    _require(not matches(text.filter(pc.match_substring(text, ",")), r"(?s).*(\d,|,\d).*").any())
    _require(np.count_nonzero(np.isnan(numbers)) == blanks)
    runs = slabs(numbers[:, None])
    integers = np.concatenate([run.start + np.flatnonzero(numbers[run] == np.rint(numbers[run])) for run in runs])
    kinds = classify(grid.words.take(len(text) + integers), _POINT).kinds
    _require((kinds & (Kind.NUMBER | Kind.PADDED | Kind.LONG) == Kind.NUMBER).all())
