"""The cells of any file, before anything is known about them.

A grid is a matrix of small codes into a list of words. Every rule then runs once a word rather than once
a cell, on all columns at once, and turning the table on its side costs nothing.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mcf.arrays import Flags, Floats, Ints

Codes: TypeAlias = NDArray[np.integer[Any]]

TEXT = pa.large_string()
BLANK = 0
LARGEST_EXACT_INTEGER = 2**53
_SLAB_CELLS = 1 << 18


@dataclass(frozen=True)
class Words:
    """Cell contents. One that the file stores as a number has that in `stored`, and "" in `text`."""

    text: pa.Array
    stored: Floats

    def take(self, codes: Codes) -> "Words":
        return Words(self.text.take(codes), self.stored[codes])

    def written(self) -> pa.Array:
        """Every word as text."""
        is_text = np.isnan(self.stored)
        return self.text if is_text.all() else pc.if_else(is_text, self.text, number_text(self.stored))

    def at(self, codes: Codes) -> list[str]:
        return self.take(codes).written().to_pylist()


@dataclass(frozen=True)
class Grid:
    """Rows by columns of positions in `words`. Position 0 is the blank; other words may repeat."""

    codes: Codes
    words: Words
    # For delimited text, how many fields each row had.
    field_counts: Ints | None = None


@dataclass(frozen=True)
class Piece:
    """Some rows of a grid, with words of their own: `codes` runs through the rows, of `lengths` cells each."""

    codes: Codes
    lengths: Ints
    words: Words


def flags(mask: pa.Array) -> Flags:
    return mask.to_numpy(zero_copy_only=False)


def matches(text: pa.Array, pattern: str) -> Flags:
    """Which texts match as a whole, in any letter case."""
    return flags(pc.match_substring_regex(text, f"^(?:{pattern})$", ignore_case=True))


def number_text(numbers: Floats) -> pa.Array:
    """Numbers as people write them: 1.0 is "1", and a long ID has no exponent."""
    whole = (numbers == np.rint(numbers)) & (np.abs(numbers) < 2.0**63)
    integers = pa.array(np.where(whole, numbers, 0).astype(np.int64))
    return pc.if_else(whole, integers.cast(TEXT), pa.array(numbers).cast(TEXT))


def text_words(text: pa.Array) -> Words:
    trimmed = pc.utf8_trim(text.cast(TEXT).fill_null(""), " \t\r\n\x1a\xa0\u2009\u200b\u202f\u3000\ufeff")
    if not pc.all(pc.string_is_ascii(trimmed)).as_py():
        trimmed = pc.utf8_normalize(trimmed, "NFC")
    return Words(trimmed, np.full(len(text), np.nan))


def number_words(numbers: Floats) -> Words:
    return Words(pa.repeat(pa.scalar("", TEXT), len(numbers)), numbers)


def joined_words(parts: Sequence[Words]) -> Words:
    return Words(pa.concat_arrays([part.text for part in parts]), np.concatenate([part.stored for part in parts]))


def encode(cells: pa.Array) -> tuple[Codes, pa.Array]:
    """The distinct cells, and each cell's position among them."""
    encoded = pc.dictionary_encode(cells, null_encoding="encode")
    return encoded.indices.to_numpy().astype(np.min_scalar_type(len(encoded.dictionary))), encoded.dictionary


def piece_of(cells: pa.Array, lengths: Iterable[int]) -> Piece:
    """Rows of text, or rows of numbers."""
    codes, distinct = encode(cells)
    if pa.types.is_floating(cells.type):
        words = number_words(distinct.cast(pa.float64()).to_numpy(zero_copy_only=False))
    else:
        words = text_words(distinct)
    return Piece(codes, np.fromiter(lengths, np.int64), words)


def stack(pieces: Sequence[Piece]) -> Grid:
    """The pieces one under another, with short rows filled out by blanks."""
    words = joined_words([text_words(pa.array([""])), *(piece.words for piece in pieces)])
    lengths = np.concatenate([piece.lengths for piece in pieces])
    positions = np.arange(len(words.stored), dtype=np.min_scalar_type(len(words.stored)))
    positions[flags(pc.equal(words.text, "")) & np.isnan(words.stored)] = BLANK
    codes = np.zeros((len(lengths), lengths.max(initial=0)), positions.dtype)
    row, first_word = 0, 1
    for piece in pieces:
        _fill(codes[row : row + len(piece.lengths)], positions[first_word:].take(piece.codes), piece.lengths)
        row, first_word = row + len(piece.lengths), first_word + len(piece.words.stored)
    return Grid(codes, words)


def _fill(rows: Codes, cells: Codes, lengths: Ints) -> None:
    if cells.size == rows.size:
        rows[:] = cells.reshape(rows.shape)
    else:
        rows[np.arange(rows.shape[1]) < lengths[:, None]] = cells


def under_header(names: Sequence[str], grid: Grid) -> Grid:
    words = joined_words([grid.words, text_words(pa.array(names, TEXT))])
    total = len(words.stored)
    header = np.arange(total - len(names), total, dtype=np.min_scalar_type(total))
    return replace(grid, codes=np.vstack([header, grid.codes]), words=words)


def slabs(codes: Codes) -> Iterator[slice]:
    """Runs of rows small enough that what is computed from them stays in the processor's cache."""
    step = max(_SLAB_CELLS // max(codes.shape[1], 1), 16)
    return (slice(start, start + step) for start in range(0, len(codes), step))


def pick(codes: Codes, positions: Ints, axis: int) -> Codes:
    """Rows or columns in ascending order; a view where they are neighbours."""
    if len(positions) and positions[-1] - positions[0] + 1 == len(positions):
        run = slice(positions[0], positions[-1] + 1)
        return codes[:, run] if axis else codes[run]
    return codes.take(positions, axis)
