"""Delimited text to a grid."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mcf.errors import InputError
from mcf.tables import limits
from mcf.tables.grid import (
    BATCHES_AT_ONCE,
    TEXT,
    Grid,
    Piece,
    Words,
    cut,
    encode,
    in_threads,
    matches,
    piece_of,
    stack,
    text_words,
)

# In order of preference: where two fit, the later one is more likely to be part of the cells.
SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", " ": "spaces"}

_CHUNK_BYTES = 1 << 20
_SAMPLE_BYTES = 1 << 21
_SAMPLE_LINES = 200


def guess_separator(text: bytes) -> str:
    """The separator that splits the most lines into one and the same number of fields."""
    lines = text[:_SAMPLE_BYTES].decode("utf_8_sig", errors="ignore").split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES]
    lines = [line for line in lines if line.strip()]
    if lines and (declared := re.fullmatch(r'"?sep=([\t;,|])"?\r?', lines[0])):
        return declared[1]
    if lines and sum("\t" in line.strip() for line in lines) >= 0.9 * len(lines):
        return "\t"
    fits = {separator: _even_lines(lines, separator) for separator in SEPARATORS}
    top = lines[0].strip() if lines else ""
    if fits[" "] < 0.8 * (len(lines) - 1) or top.count(" ") < max(top.count(",") + top.count(";"), 1):
        del fits[" "]
    return max(fits, key=fits.__getitem__) if any(fits.values()) else ","


def _even_lines(lines: list[str], separator: str) -> int:
    widths: Counter[int] = Counter()
    with suppress(csv.Error):
        if any(separator in line for line in lines):
            rows = csv.reader((line.strip(" \r") for line in lines), delimiter=separator, skipinitialspace=True)
            widths.update(len(row) for row in rows if len(row) > 1)
    return max(widths.values(), default=0)


def read_delimited(text: bytes, separator: str) -> Grid:
    _check_size(text, separator)
    return stack(_pieces(text, separator))


def _pieces(text: bytes, separator: str) -> Iterator[Piece]:
    rows = width = 0
    stream = io.BytesIO(text)
    stream.seek(len(codecs.BOM_UTF8) if text.startswith(codecs.BOM_UTF8) else 0)
    at_once = BATCHES_AT_ONCE
    while chunks := list(islice(_chunks(text, stream.tell(), separator), at_once)):
        at_once = BATCHES_AT_ONCE
        for chunk, ready in zip(chunks, in_threads(partial(_split, separator=separator), chunks), strict=True):
            end = stream.seek(len(chunk), io.SEEK_CUR)
            piece = ready or _parse(bytes(chunk), stream, separator, rows)
            rows, width = rows + len(piece.lengths), max(width, int(piece.lengths.max()))
            limits.check_shape(rows, width)
            yield piece
            if stream.tell() > end:
                # A quoted cell ran on, so the later chunks were cut at the wrong places.
                at_once = 1
                break


def _chunks(text: bytes, start: int, separator: str) -> Iterator[memoryview]:
    """Runs of whole lines."""
    while start < len(text):
        end = text.find(b"\n", start + _CHUNK_BYTES) + 1 or len(text)
        limits.check_shape(1, text.count(separator.encode(), start + _CHUNK_BYTES, end) if separator != " " else 1)
        yield memoryview(text)[start:end]
        start = end


def _check_size(text: bytes, separator: str) -> None:
    """Refuse early, by counting bytes, where the file is long enough to be over a limit."""
    rows = _count(text, "\n")
    limits.check_shape(rows, 1)
    if len(text) > limits.MAX_CELLS and separator != " ":
        limits.check_shape(rows, _count(text, separator) // max(rows, 1) + 1)


def _count(text: bytes, character: str) -> int:
    data = np.frombuffer(text, np.uint8)
    starts = range(0, len(data), _CHUNK_BYTES)
    return sum(int(np.count_nonzero(data[at : at + _CHUNK_BYTES] == ord(character))) for at in starts)


def _split(chunk: memoryview, separator: str) -> Piece | None:
    """Cut at every separator, without copying. None if that would cut through a quoted cell."""
    if separator == " ":
        return None
    data = np.frombuffer(chunk if chunk[-1:] == b"\n" else bytes(chunk) + b"\n", np.uint8)
    is_line_end = data == ord("\n")
    offsets = np.flatnonzero(np.concatenate([[True], is_line_end | (data == ord(separator))]))
    codes, distinct = encode(cut(data, offsets))
    if (words := _cell_words(pc.ascii_rtrim(distinct, separator + "\n"))) is None:
        return None
    lengths = np.diff(np.flatnonzero(is_line_end[offsets[1:] - 1]), prepend=-1)
    return Piece(codes, lengths, words)


def _cell_words(cells: pa.Array) -> Words | None:
    """What stood between separators, without its quotation marks. None if any is only a part of a quoted cell."""
    words = text_words(cells)
    if not (np.frombuffer(words.text.buffers()[2] or b"", np.uint8) == ord('"')).any():
        return words
    is_quoted = pc.or_(pc.starts_with(words.text, '"'), pc.starts_with(words.text, '="'))
    quoted = words.text.filter(is_quoted)
    if not matches(quoted, '=?"([^"]|"")*"').all():
        return None
    return replace(words, text=pc.replace_with_mask(words.text, is_quoted, _unquoted(quoted)))


def _unquoted(quoted: pa.Array) -> pa.Array:
    """The text inside "…", or inside the ="…" by which exports protect leading zeros."""
    inner = pc.utf8_slice_codeunits(pc.ascii_ltrim(quoted, "="), 1, -1)
    return text_words(pc.replace_substring(inner, '""', '"')).text


def _parse(chunk: bytes, rest: io.BytesIO, separator: str, rows_before: int) -> Piece:
    rows = list(_records(chunk.splitlines(keepends=True), rest, separator, rows_before))
    return piece_of(pa.array(chain.from_iterable(rows), TEXT), map(len, rows))


def _records(lines: list[bytes], rest: io.BytesIO, separator: str, rows_before: int) -> Iterator[list[str]]:
    """The rows that start in `lines`. The last may run on into `rest`."""
    decoded: Iterator[str] = map(bytes.decode, chain(lines, rest, [b"\n"]))
    if separator == " ":
        decoded = (line.strip() + "\n" for line in decoded)
    reader = csv.reader(decoded, delimiter=separator, skipinitialspace=True, strict=True)
    row = rows_before
    while (line := reader.line_num) < len(lines):
        row += 1
        try:
            yield next(reader)
        except csv.Error as error:
            if reader.line_num > line + 1 or "field limit" in str(error):
                raise InputError(
                    f"A quotation mark in row {row:,} is not closed, so the file is cut short or damaged. "
                    "Mend that row, or save the file again."
                ) from None
            # Text after a closing quote is untidy, but cannot swallow other rows.
            yield from islice(csv.reader([lines[line].decode()], delimiter=separator, skipinitialspace=True), 1)
