"""Which encoding a text file is in, and its text in UTF-8."""

import codecs
import re
from itertools import islice

import chardet
import numpy as np
import pyarrow as pa

from mcf.errors import InputError
from mcf.findings import Finding
from mcf.tables.grid import cut

# Those that exports are written in, by the names that people know.
ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "gb18030": "GBK",
    "big5hkscs": "Big5",
    "cp932": "Shift-JIS",
    "cp949": "EUC-KR",
    **{f"cp{page}": f"Windows-{page}" for page in (*range(1250, 1259), 874)},
}
_SAMPLE_BYTES = 1 << 21
# Up to the end of the cell. Right after such a byte, a bar may be the second half of a character.
_BEYOND_ASCII = re.compile(rb'(?:[\x80-\xff]\|?[^\x80-\xff\t\n\r,;<>"|]*)+')
_SURE = 0.5


def guess_encoding(content: bytes) -> tuple[str, tuple[Finding, ...]]:
    found = chardet.detect(
        _telling_part(content), encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True, compat_names=False
    )
    if not found["encoding"]:
        raise InputError("The file is not a table in a known format or text encoding. Save it as CSV in UTF-8.")
    encoding = found["encoding"].removesuffix("-sig")
    doubt = (
        f"The text's encoding is a guess: {encoding_name(encoding)}. "
        "If names or labels look garbled, choose another encoding, or save the file as CSV in UTF-8."
    )
    is_sure = found["confidence"] >= _SURE or encoding == "utf-8"
    return encoding, () if is_sure else (Finding("guessed-encoding", None, doubt),)


def _telling_part(content: bytes) -> bytes:
    """The cells that go beyond ASCII, which a table's digits would drown. UTF-16 shows in any part of a file."""
    if b"\0" in content[:_SAMPLE_BYTES]:
        return content[:_SAMPLE_BYTES]
    ends = () if content.isascii() else islice(_BEYOND_ASCII.finditer(content), 5_000)
    cells = (re.split(rb"[^A-Za-z ]", content[max(end.start() - 20, 0) : end.start()])[-1] + end[0] for end in ends)
    return b" ".join(dict.fromkeys(cells))


def encoding_name(encoding: str) -> str:
    return {**ENCODINGS, "shift_jis_2004": "Shift-JIS"}.get(encoding, encoding.upper())


def as_utf8(content: bytes, encoding: str) -> bytes:
    """The text in UTF-8, with a line feed in every line end. A file that is so already is not copied."""
    try:
        if codecs.lookup(encoding).name == "utf-8":
            cut(content, np.array([0, len(content)])).validate(full=True)
        else:
            content = content.decode(encoding).encode()
    except (UnicodeError, pa.ArrowInvalid, LookupError):
        raise InputError(
            f"The file cannot be read as {encoding!r}. Choose another encoding, such as cp1252 or gbk."
        ) from None
    if b"\0" in content:
        raise InputError("The file holds binary data, not a table. Save it again as CSV or Excel.")
    return re.sub(rb"\r(?!\n)", b"\n", content) if b"\r" in content else content
