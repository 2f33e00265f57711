"""The zip around a project: a header, a JSON tree, and the bytes of its arrays. It is made and read in memory."""

import io
import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from mcf import __version__
from mcf.errors import InputError
from mcf.memory import MB
from mcf.project.file.codec import Decoder, Encoder, Unknown
from mcf.tables import limits

FORMAT_VERSION = 1
HEADER, TREE, ARRAYS = "mcf-project.json", "contents.json", "arrays.bin"
MAX_HEADER_BYTES = 10_000
# A table at the limit, the cohort made from it, and the results.
MAX_UNPACKED_BYTES = 4 * limits.MAX_UNPACKED_BYTES
# What Python takes for a value of parsed JSON, about.
VALUE_BYTES = 80
# Where a zip has the name of its first member.
_NAME_OFFSET = 30

Reserve = Callable[[int], None]


def is_project(content: bytes) -> bool:
    """From the first bytes or the last, so that a file that is damaged at one end is still known for what it is."""
    name = HEADER.encode()
    return content.startswith(name, _NAME_OFFSET) or (content.startswith(b"PK") and name in content[-500:])


def pack(value: Any, types: Mapping[str, type]) -> bytes:
    output = io.BytesIO()
    with ZipFile(output, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(HEADER, json.dumps({"format_version": FORMAT_VERSION, "mcf": __version__}))
        with archive.open(ARRAYS, "w", force_zip64=True) as arrays:
            tree = Encoder(types, arrays).encode(value)
        archive.writestr(TREE, json.dumps(tree, separators=(",", ":"), allow_nan=False))
        unpacked = sum(member.file_size for member in archive.infolist())
    if unpacked > MAX_UNPACKED_BYTES or output.tell() > limits.MAX_BYTES:
        raise InputError("This project would be too large to open again. Save it without the patients' data.")
    return output.getvalue()


def unpack(content: bytes, types: Mapping[str, type], reserve: Reserve) -> Any:
    """`reserve` is given the bytes needed so far, before they are taken, and raises InputError if they are too many."""
    needed = 0

    def spend(size: int) -> None:
        nonlocal needed
        if (needed := needed + size) > MAX_UNPACKED_BYTES:
            raise InputError(f"The project unpacks to more than the limit of {MAX_UNPACKED_BYTES / MB:,.0f} MB.")
        if size:
            reserve(needed)

    limits.check_bytes(len(content))
    with refusing_damage(), _archive(content) as archive:
        _require_version(archive)
        tree, arrays = _member(archive, TREE), _member(archive, ARRAYS)
        spend(2 * tree.file_size + arrays.file_size)
        text = _read(archive, tree)
        spend(VALUE_BYTES * sum(map(text.count, b",[{")))
        with archive.open(arrays) as stream:
            decoder = Decoder(types, stream, arrays.file_size, spend)
            value = decoder.decode(json.loads(text))
            # The checksum is tested on reaching the end.
            if decoder.unread or stream.read(1):
                raise ValueError("its arrays do not match its contents")
        return value


@contextmanager
def refusing_damage() -> Iterator[None]:
    """A damaged file can fail in any way: in the zip, the JSON, or the constructor of what it describes."""
    try:
        yield
    except InputError:
        raise
    except Unknown as unknown:
        raise InputError(f"The project holds '{unknown}', from a newer mcf. Upgrade to open it.") from None
    except RecursionError:
        raise _damaged("its contents are nested too deeply") from None
    except Exception as error:
        raise _damaged(str(error)[:200] or "it ends too soon") from None


def _damaged(cause: str) -> InputError:
    return InputError(f"The project file is damaged: {cause.rstrip('.')}. Use another copy, or save it again.")


def _archive(content: bytes) -> ZipFile:
    try:
        return ZipFile(io.BytesIO(content))
    except BadZipFile:
        raise _damaged("its end is missing or unreadable, as after a download that was cut short") from None


def _require_version(archive: ZipFile) -> None:
    if (header := _member(archive, HEADER)).file_size > MAX_HEADER_BYTES:
        raise ValueError("its header is too long")
    match json.loads(_read(archive, header)):
        case {"format_version": int(found)} if found > FORMAT_VERSION:
            raise InputError(f"This project has format {found}, from a newer mcf. Upgrade to open it.")
        case {"format_version": int(found)} if found > 0:
            return
    raise ValueError("its header gives no format version")


def _member(archive: ZipFile, name: str) -> ZipInfo:
    if name not in archive.namelist():
        raise ValueError(f"{name} is missing from it")
    member = archive.getinfo(name)
    # Other compressions unpack without a bound on memory.
    if member.flag_bits & 1 or member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise ValueError("it is encrypted, or compressed in an unusual way")
    return member


def _read(archive: ZipFile, member: ZipInfo) -> bytes:
    """No more than its stated size, whatever it would unpack to."""
    with archive.open(member) as stream:
        return stream.read(member.file_size + 1)
