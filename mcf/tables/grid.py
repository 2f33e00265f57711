"""The cells of any file, before anything is known about them.

A grid is a matrix of small codes into a list of words. Every rule then runs once a word rather than once
a cell, on all columns at once, and turning the table on its side costs nothing. A long column of distinct
stored numbers gains nothing by that, so it lies whole behind the words, with no text, and is used where it lies.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mcf.arrays import Flags, Floats, Ints

Codes: TypeAlias = NDArray[np.integer[Any]]
# A merged cell's first and last corner, each as a row and a column.
Merge: TypeAlias = tuple[tuple[int, int], tuple[int, int]]

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

TEXT = pa.large_string()
BLANK = 0
LARGEST_EXACT_INTEGER = 2**53
# Work is done on this many cells at a time, so that what is computed from them stays in the processor's cache.
SLAB_CELLS = 1 << 17
_TRIAL_CELLS = 2048
_MAX_THREADS = 8
# Threads share this many pieces at a time, so that few wait in memory.
BATCHES_AT_ONCE = 16
_ASCII_SPACES, _OTHER_SPACES = " \t\r\n\x1a", "\xa0\u2009\u200b\u202f\u3000\ufeff"
_POWERS_OF_TEN = np.array([float(10**power) for power in range(23)])


@dataclass(frozen=True)
class Words:
    """Cell contents. One that the file stores as a number has that in `stored`, and "" in `text`.

    `stored` may run on past the end of `text`, with whole columns of numbers.
    """

    text: pa.Array
    stored: Floats

    def take(self, codes: Codes) -> "Words":
        in_text = codes if len(self.text) == len(self.stored) else np.where(codes < len(self.text), codes, BLANK)
        return Words(self.text.take(in_text), self.stored[codes])

    def written(self) -> pa.Array:
        """Every word that was taken, as text."""
        is_text = np.isnan(self.stored)
        return self.text if is_text.all() else pc.if_else(is_text, self.text, number_text(self.stored))

    def at(self, codes: Codes) -> list[str]:
        return self.take(codes).written().to_pylist()


@dataclass(frozen=True)
class Grid:
    """Rows by columns of positions in `words`. Position 0 is the blank; other words may repeat."""

    codes: Codes
    words: Words
    # How many cells each row had, unless the file stores columns.
    field_counts: Ints | None = None
    # Those that run down are filled. One that runs across is a heading, unless the samples are in columns.
    merged: tuple[Merge, ...] = ()


@dataclass(frozen=True)
class Piece:
    """Some rows of a grid, with words of their own: `codes` runs through the rows, of `lengths` cells each."""

    codes: Codes
    lengths: Ints
    words: Words


def in_threads(work: Callable[[_Item], _Result], items: Sequence[_Item]) -> list[_Result]:
    """For work that Arrow and NumPy do, which lets other threads run."""
    if len(items) < 2:
        return list(map(work, items))
    with ThreadPoolExecutor(min(pa.cpu_count(), _MAX_THREADS)) as pool:
        return list(pool.map(work, items))


def flags(mask: pa.Array) -> Flags:
    return mask.to_numpy(zero_copy_only=False)


def matches(text: pa.Array, pattern: str) -> Flags:
    """Which texts match as a whole, in any letter case."""
    if not len(text):
        # Compiling a pattern can take longer than matching it against a whole table.
        return np.zeros(0, bool)
    return flags(pc.match_substring_regex(text, f"^(?:{pattern})$", ignore_case=True))


def narrowed(at: Ints, text: pa.Array, kept: Flags) -> tuple[Ints, pa.Array]:
    """Some of the words that stand at those positions."""
    return (at, text) if kept.all() else (at[kept], text.filter(kept))


def number_text(numbers: Floats) -> pa.Array:
    """Numbers as people write them: 1.0 is "1", and a long ID has no exponent."""
    whole = (numbers == np.rint(numbers)) & (np.abs(numbers) < 2.0**63)
    integers = pa.array(np.where(whole, numbers, 0).astype(np.int64))
    return pc.if_else(whole, integers.cast(TEXT), pa.array(numbers).cast(TEXT))


def text_words(text: pa.Array) -> Words:
    filled = text.cast(TEXT).fill_null("") if text.null_count else text.cast(TEXT)
    data = np.frombuffer(filled.buffers()[2] or b"", np.uint8)
    if data.max(initial=0) > 127:
        filled = pc.utf8_normalize(pc.utf8_trim(filled, _ASCII_SPACES + _OTHER_SPACES), "NFC")
    elif not len(data) or data.min() <= ord(" "):
        filled = pc.ascii_trim(filled, _ASCII_SPACES)
    return Words(filled, _no_numbers(len(text)))


def _no_numbers(count: int) -> Floats:
    """NaNs that take no memory."""
    return np.broadcast_to(np.nan, count)


def number_words(numbers: Floats) -> Words:
    return Words(pa.repeat(pa.scalar("", TEXT), len(numbers)), numbers)


def cut(data: bytes | bytearray | np.ndarray, offsets: Ints) -> pa.Array:
    """The texts between offsets, without a copy."""
    return pa.Array.from_buffers(TEXT, len(offsets) - 1, [None, pa.py_buffer(offsets), pa.py_buffer(data)])


def bounds_of(text: pa.Array) -> Ints:
    return np.frombuffer(text.buffers()[1], np.int64)[text.offset :][: len(text) + 1]


def joined_words(parts: Iterable[Words]) -> Words:
    """Each part is copied as it comes, so that a large file's text is never held twice."""
    data, offsets, stored = bytearray(), bytearray(8), []
    for part in parts:
        bounds = bounds_of(part.text)
        offsets += (bounds[1:] + (len(data) - bounds[0])).data
        data += memoryview(part.text.buffers()[2])[bounds[0] : bounds[-1]]
        stored.append(part.stored)
    text = cut(data, np.frombuffer(offsets, np.int64))
    return Words(
        text, _no_numbers(len(text)) if all(np.isnan(numbers).all() for numbers in stored) else np.concatenate(stored)
    )


def spread(cells: pa.Array, most: int) -> pa.Array:
    """A sample that is the same each time. Even steps could land in one column of every row."""
    return cells if len(cells) <= most else cells.take(np.random.default_rng(0).choice(len(cells), most, replace=False))


def encode(cells: pa.Array) -> tuple[Codes, pa.Array]:
    """A list of words, and each cell's position in it. Equal cells share a word, unless few are equal."""
    if len(cells) > 4 * _TRIAL_CELLS and len(pc.unique(spread(cells, _TRIAL_CELLS))) > 0.9 * _TRIAL_CELLS:
        return np.arange(len(cells), dtype=np.min_scalar_type(len(cells))), cells
    encoded = pc.dictionary_encode(cells, null_encoding="encode")
    return encoded.indices.to_numpy().astype(np.min_scalar_type(len(encoded.dictionary))), encoded.dictionary


def piece_of(cells: pa.Array, lengths: Iterable[int]) -> Piece:
    """Rows of text, which may come with a dictionary, or rows of numbers."""
    if pa.types.is_dictionary(cells.type):
        codes, distinct = _used_words(cells)
    else:
        codes, distinct = encode(cells)
    if pa.types.is_floating(cells.type):
        words = number_words(widened(distinct.to_numpy(zero_copy_only=False)))
    else:
        words = text_words(distinct)
    return Piece(codes, np.fromiter(lengths, np.int64), words)


def _used_words(cells: pa.DictionaryArray) -> tuple[Codes, pa.Array]:
    words = pa.concat_arrays([cells.dictionary, pa.nulls(1, cells.dictionary.type)])
    codes = cells.indices.fill_null(len(words) - 1).to_numpy()
    is_used = np.zeros(len(words), bool)
    is_used[codes] = True
    return (is_used.cumsum() - 1).astype(np.min_scalar_type(len(words))).take(codes), words.filter(is_used)


def widened(numbers: NDArray[np.floating[Any]]) -> Floats:
    """Each number as the shortest decimal that stands for it: 99.9 in single precision is not 99.90000153."""
    wide = numbers.astype(np.float64, copy=False)
    if wide is numbers:
        return wide
    at = np.flatnonzero(np.isfinite(wide) & (wide != 0))
    decimals = np.finfo(numbers.dtype).precision - 1 - np.floor(np.log10(np.abs(wide[at]))).astype(int)
    # Rounding to more and more decimals is many times quicker than printing, and exact with these powers of ten.
    is_quick = (decimals >= 0) & (decimals < len(_POWERS_OF_TEN) - 3)
    is_quick &= np.abs(wide[at]) >= np.finfo(numbers.dtype).smallest_normal
    wide[at[~is_quick]] = numbers[at[~is_quick]].astype(str).astype(np.float64)
    at, scale = at[is_quick], _POWERS_OF_TEN[decimals[is_quick]]
    for _ in range(4):
        rounded = np.rint(wide[at] * scale) / scale
        fits = rounded.astype(numbers.dtype) == numbers[at]
        found, left = np.flatnonzero(fits), np.flatnonzero(~fits)
        wide[at[found]] = rounded[found]
        at, scale = at[left], scale[left] * 10
    return wide


def stack(pieces: Iterable[Piece], last_words: Sequence[str] = ()) -> Grid:
    """The pieces one under another, with short rows filled out by blanks."""
    runs: list[tuple[Codes, Ints, Flags]] = []

    def all_words() -> Iterator[Words]:
        yield text_words(pa.array([""]))
        for piece in pieces:
            is_blank = (pc.binary_length(piece.words.text).to_numpy() == 0) & np.isnan(piece.words.stored)
            runs.append((piece.codes, piece.lengths, is_blank))
            yield piece.words
        yield text_words(pa.array(last_words, TEXT))

    words = joined_words(all_words())
    field_counts = np.concatenate([np.zeros(0, np.int64), *(lengths for _, lengths, _ in runs)])
    codes = np.zeros((len(field_counts), field_counts.max(initial=0)), np.min_scalar_type(len(words.stored)))
    row, first_word = 0, 1
    for run_codes, lengths, is_blank in runs:
        positions = np.arange(first_word, first_word + len(is_blank), dtype=codes.dtype)
        positions[is_blank] = BLANK
        _fill(codes[row : row + len(lengths)], positions.take(run_codes), lengths)
        row, first_word = row + len(lengths), first_word + len(positions)
    return Grid(codes, words, field_counts)


def _fill(rows: Codes, cells: Codes, lengths: Ints) -> None:
    if cells.size == rows.size:
        rows[:] = cells.reshape(rows.shape)
    else:
        rows[np.arange(rows.shape[1]) < lengths[:, None]] = cells


def fill_down(codes: Codes, merged: Iterable[Merge]) -> None:
    """Give a merged cell's value to each of its rows that holds anything else: a tall title stays one row."""
    is_used = np.count_nonzero(codes, axis=1) > 0
    for (top, column), (bottom, _) in merged:
        if top < min(bottom, len(codes)) and column < codes.shape[1]:
            cells = codes[top : bottom + 1, column]
            cells[is_used[top : bottom + 1] & (cells == BLANK)] = cells[0]


def slabs(codes: NDArray[Any]) -> Iterator[slice]:
    """Runs of rows of about SLAB_CELLS cells."""
    step = max(SLAB_CELLS // max(codes.shape[1], 1), 16)
    return (slice(start, start + step) for start in range(0, len(codes), step))


def pick(codes: Codes, positions: Ints, axis: int) -> Codes:
    """Rows or columns in ascending order; a view where they are neighbours."""
    if len(positions) and positions[-1] - positions[0] + 1 == len(positions):
        run = slice(positions[0], positions[-1] + 1)
        return codes[:, run] if axis else codes[run]
    return codes.take(positions, axis)


def both_ends(positions: range, count: int) -> list[int]:
    """The first and last few, each once."""
    return sorted({*positions[:count], *positions[-count:]})
