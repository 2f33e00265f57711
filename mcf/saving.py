"""Files that are written whole or not at all, and never over the user's own."""

import hashlib
import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from mcf.errors import InputError


def writable(name: str | Path, folder: bool = False) -> Path:
    """Refuse a bad destination before the work, not after it."""
    path = Path(name)
    if path.exists() and path.is_dir() != folder:
        raise InputError(f"{name} is {'a file' if folder else 'a folder'}. Give another path for the output.")
    nearest = next(each for each in (path.absolute(), *path.absolute().parents) if each.exists())
    if not os.access(nearest, os.W_OK) or (nearest != path.absolute() and not nearest.is_dir()):
        raise InputError(f"Cannot write to {name}. Give another path for the output.")
    return path


def require_apart(outputs: Iterable[Path], inputs: Iterable[str | None]) -> None:
    read = [name for name in inputs if name and Path(name).exists()]
    for out in outputs:
        if out.exists() and any(map(out.samefile, read)):
            raise InputError(f"{out} is an input, and would be overwritten. Give another path for the output.")


def write_files(files: Mapping[Path, bytes]) -> None:
    """Each file takes its name only once all are on disk."""
    drafts = {path: path.with_name(f".{path.name}.part") for path in files}
    try:
        for path, content in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            with drafts[path].open("wb") as draft_file:
                draft_file.write(content)
                draft_file.flush()
                os.fsync(draft_file.fileno())
        for path, draft in drafts.items():
            draft.replace(path)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def remove(paths: Iterable[Path], folder: Path) -> None:
    """With the folders inside `folder` that this leaves empty."""
    for path in paths:
        path.unlink(missing_ok=True)
        for parent in path.parents[: len(path.relative_to(folder).parts) - 1]:
            if not any(parent.iterdir()):
                parent.rmdir()


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def files_inside(folder: Path, names: Iterable[str]) -> dict[str, Path]:
    """Those of the names that are files in the folder. A list of them may lead outside, as by a link."""
    paths = {name: folder / name for name in names}
    return {
        name: path
        for name, path in paths.items()
        if path.is_file() and path.resolve() == path and folder in path.parents
    }


def unedited(folder: Path, digests: Mapping[str, str]) -> list[Path]:
    """The files that are still as they were written. One that was edited since is the user's."""
    return [path for name, path in files_inside(folder, digests).items() if digest(path.read_bytes()) == digests[name]]
