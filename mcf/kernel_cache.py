"""Where compiled kernels are kept. They are loaded as code, so only a folder that is this user's alone will do."""

import atexit
import hashlib
import os
import re
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from platformdirs import user_cache_dir

PACKAGE = Path(__file__).parent
# A kernel takes in the code of those that it calls, so a change to any of these files outdates them all.
DECORATED = re.compile(rb"^@(inner|kernel|brief_kernel)\b", re.MULTILINE)
ALSO_COMPILED = (PACKAGE / "compiled.py", PACKAGE / "stats" / "splines.py")


def sources() -> list[Path]:
    return [
        path for path in sorted(PACKAGE.rglob("*.py")) if path in ALSO_COMPILED or DECORATED.search(path.read_bytes())
    ]


@cache
def folder() -> Path | None:
    """For this installation and this version of the kernels. None if nothing can be written anywhere."""
    from numba import __version__

    installation = f"mcf-{_digest(os.fsencode(PACKAGE), os.fsencode(sys.prefix))}"
    version = _digest(f"{sys.version} {__version__}".encode(), *(path.read_bytes() for path in sources()))
    with suppress(OSError):
        for place in _places():
            with suppress(OSError):
                return _prepare(place.resolve() / installation / version)
    return None


def claim(work: str) -> bool:
    """True for the first process that asks, which is then to compile it for all."""
    with suppress(OSError):
        if kept := folder():
            (kept / work).touch(exist_ok=False)
            return True
    return False


def is_unclaimed(work: str) -> bool:
    return (kept := folder()) is not None and not (kept / work).exists()


def _digest(*parts: bytes) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:12]


def _places() -> Iterator[Path]:
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        yield Path(chosen)
    # Windows' modes do not tell who may write, but a user's profile is private.
    if sys.platform != "win32":
        yield PACKAGE / "__pycache__"
    if (personal := Path(user_cache_dir("mcf", appauthor=False))).is_absolute():
        yield personal
    # For as long as this process lasts. Its workers inherit it, and so compile nothing twice.
    os.environ["NUMBA_CACHE_DIR"] = passing = tempfile.mkdtemp(prefix="mcf-")
    atexit.register(shutil.rmtree, passing, ignore_errors=True)
    yield Path(passing)


def _prepare(kept: Path) -> Path:
    for step in [*reversed(kept.parents), kept]:
        if not step.is_dir():
            step.mkdir(mode=0o700, exist_ok=True)
        if _others_may_change(step, is_private=step == kept.parent):
            raise PermissionError(step)
    tempfile.TemporaryFile(dir=kept).close()
    for outdated in set(kept.parent.iterdir()) - {kept}:
        shutil.rmtree(outdated, ignore_errors=True)
    return kept


def _others_may_change(path: Path, is_private: bool) -> bool:
    if sys.platform == "win32":
        return False
    status = path.lstat()
    if is_private:
        return status.st_uid != os.geteuid() or bool(status.st_mode & (stat.S_IRWXG | stat.S_IRWXO))
    # Many systems give each user a group of their own, and let it write. In a sticky folder, none can move another's.
    writers = stat.S_IWOTH | (0 if status.st_gid == os.getegid() == os.geteuid() else stat.S_IWGRP)
    is_open = status.st_mode & writers and not status.st_mode & stat.S_ISVTX
    return bool(is_open) or status.st_uid not in (0, os.geteuid())
