"""Delimited text to a grid."""

import codecs
import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from charset_normalizer import from_bytes

from mcf.errors import InputError
from mcf.tables import limits
from mcf.tables.grid import TEXT, Grid, Piece, encode, matches, piece_of, stack, text_words

ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "gb2312", "cp1252", "gb18030"]
# In order of preference: where two fit, the later one is more likely to be part of the cells.
SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", " ": "spaces"}

_CHUNK_BYTES = 1 << 19
_SAMPLE_BYTES = 1 << 21
_SAMPLE_LINES = 200
_ENCODING_SAMPLE_BYTES = 100_000_000


def guess_encoding(content: bytes) -> str:
    # Each encoding that is tried makes a copy, so a huge file is judged by whole lines from its start.
    line_end = re.compile(rb"\n\x00?").search(content, _ENCODING_SAMPLE_BYTES)
    sample = content[: line_end.end() // 2 * 2] if line_end else content
    readable = from_bytes(sample, cp_isolation=ENCODINGS, threshold=1.0, preemptive_behaviour=False)
    if not readable:
        raise InputError("The file is not a table in a known format or text encoding. Save it as CSV in UTF-8.")
    # A table has too little prose to be ranked by language, and bytes are not valid UTF-8 by chance.
    return min(readable, key=lambda m: (m.encoding != "utf_8", m.chaos, ENCODINGS.index(m.encoding))).encoding


def as_utf8(content: bytes, encoding: str) -> bytes:
    """The text in UTF-8, with a line feed in every line end. A file that is so already is not copied."""
    try:
        if encoding == "utf_8":
            deque(codecs.iterdecode(iter(partial(io.BytesIO(content).read, _CHUNK_BYTES), b""), encoding), maxlen=0)
        else:
            content = content.decode(encoding).encode()
    except (UnicodeError, LookupError):
        raise InputError(f"The file cannot be read as {encoding!r}. Choose another encoding.") from None
    if b"\0" in content:
        raise InputError("The file holds binary data, not a table. Save it again as CSV or Excel.")
    return re.sub(rb"\r(?!\n)", b"\n", content) if b"\r" in content else content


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
    pieces, rows, width = [], 0, 0
    stream = io.BytesIO(text)
    stream.seek(len(codecs.BOM_UTF8) * text.startswith(codecs.BOM_UTF8))
    while chunk := stream.read(_CHUNK_BYTES) + stream.readline():
        limits.check_shape(1, chunk.count(separator.encode(), _CHUNK_BYTES) if separator != " " else 1)
        piece = _split(chunk, separator) or _parse(chunk, stream, separator, rows)
        rows, width = rows + len(piece.lengths), max(width, int(piece.lengths.max()))
        limits.check_shape(rows, width)
        pieces.append(piece)
    return replace(stack(pieces), field_counts=np.concatenate([piece.lengths for piece in pieces]))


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


def _split(chunk: bytes, separator: str) -> Piece | None:
    """Cut at every separator, without copying. None if that would cut through a quoted cell."""
    if separator == " ":
        return None
    data = np.frombuffer(chunk if chunk.endswith(b"\n") else chunk + b"\n", np.uint8)
    is_line_end = data == ord("\n")
    offsets = np.flatnonzero(np.concatenate([[True], is_line_end | (data == ord(separator))]))
    cells = pa.Array.from_buffers(TEXT, len(offsets) - 1, [None, pa.py_buffer(offsets), pa.py_buffer(data)])
    codes, distinct = encode(cells)
    words = text_words(pc.ascii_rtrim(distinct, separator))
    if b'"' in chunk:
        is_quoted = pc.or_(pc.starts_with(words.text, '"'), pc.starts_with(words.text, '="'))
        quoted = words.text.filter(is_quoted)
        if not matches(quoted, '=?"([^"]|"")*"').all():
            return None
        words = replace(words, text=pc.replace_with_mask(words.text, is_quoted, _unquoted(quoted)))
    lengths = np.diff(np.searchsorted(offsets, np.flatnonzero(is_line_end) + 1), prepend=0)
    return Piece(codes, lengths, words)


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
