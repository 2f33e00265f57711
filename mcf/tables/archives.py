"""Unpacking gzip, bzip2, xz and zip files, within the limit on unpacked bytes."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
from pathlib import PurePosixPath

from mcf.errors import InputError
from mcf.tables import limits

_TABLE_SUFFIXES = re.compile(r"\.([ct]sv|tab|xls[xmb]?|ods|rd[as]|rdata|parquet|z?sav|dta|sas7bdat|xpt|data|gz|bz2|xz)")
_PLAIN_SUFFIXES = (".txt", ".dat", "")
_COMPRESSIONS = {"gzip": rb"\x1f\x8b", "bzip2": rb"BZh\d(1AY&SY|\x17rE8P)", "xz": rb"\xfd7zXZ"}


def compression_of(content: bytes) -> str | None:
    return next((name for name, start in _COMPRESSIONS.items() if re.match(start, content)), None)


def decompress(content: bytes, compression: str) -> bytes:
    # A stated size cannot be trusted, so count first and keep nothing.
    with {"gzip": gzip, "bzip2": bz2, "xz": lzma}[compression].open(io.BytesIO(content)) as stream:
        while stream.read(1 << 22):
            limits.check_unpacked(stream.tell())
        size = stream.tell()
        stream.seek(0)
        return stream.read(size)


def unzip(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if member.flag_bits & 1:
        raise InputError("The zip file is encrypted. Unpack it with its password and open the table inside.")
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError("The zip file uses an unusual compression. Unpack it and open the table inside.")
    limits.check_unpacked(member.file_size)
    with archive.open(member) as stream:
        return stream.read(member.file_size + 1)


def table_members(archive: zipfile.ZipFile) -> tuple[str, ...]:
    """The members that may be tables, the likeliest first."""
    promise = {}
    for member in archive.infolist():
        path = PurePosixPath(member.filename)
        is_litter = "__MACOSX" in path.parts or path.name.startswith((".", "~$"))
        suffix = path.suffix.lower()
        if member.file_size and not is_litter and (suffix in _PLAIN_SUFFIXES or _TABLE_SUFFIXES.fullmatch(suffix)):
            is_prose = path.stem.lower() in ("readme", "license", "licence")
            promise[member.filename] = (not is_prose, member.file_size * (1 if suffix in _PLAIN_SUFFIXES else 10))
    return tuple(sorted(promise, key=promise.__getitem__, reverse=True))
