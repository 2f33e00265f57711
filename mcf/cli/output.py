"""Where a command may write."""

import os
from collections.abc import Iterable
from pathlib import Path

from mcf.errors import InputError


def writable(name: str, folder: bool = False) -> Path:
    """Refuse a bad destination before the work, not after it."""
    path = Path(name)
    if path.exists() and path.is_dir() != folder:
        raise InputError(f"{name} is {'a file' if folder else 'a folder'}. Give another path for the output.")
    nearest = next(own for own in (path.absolute(), *path.absolute().parents) if own.exists())
    if not os.access(nearest, os.W_OK) or (nearest != path.absolute() and not nearest.is_dir()):
        raise InputError(f"Cannot write to {name}. Give another path for the output.")
    return path


def require_apart(outputs: Iterable[Path], inputs: Iterable[str | None]) -> None:
    read = [name for name in inputs if name and Path(name).exists()]
    for out in outputs:
        if out.exists() and any(map(out.samefile, read)):
            raise InputError(f"{out} is an input, and would be overwritten. Give another path for the output.")
