"""Where a command may write, and writing a study's files there."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mcf.errors import InputError
from mcf.project.options import from_options
from mcf.project.record import digest, read_record
from mcf.report.submission import CONTENTS, WORD, printed_earlier
from mcf.saving import write_files
from mcf.settings.commands import Printing

if TYPE_CHECKING:
    from mcf.report.studies import Run

RECORD = "run.json"
# What lies beside a record that does not list its files: one of version 1.
_TABLES = {
    "select": ("features",),
    "imbalance": ("features", "timing", "calibration", "changes", "class_counts"),
    "simulate": ("aucs",),
    "fit": ("features", "choices", "subgroups", "sites", "shuffles"),
}
USUAL_FILES = {
    command: ("report.html", *(f"{name}.csv" for name in ("summary", "predictions", *more)))
    for command, more in _TABLES.items()
}
# The files of one study are written within this many seconds of each other.
TOGETHER = 5


@dataclass(frozen=True)
class Destination:
    """A folder for a study's files, and a file for its model. `inputs` are never replaced or removed."""

    folder: Path | None
    model: Path | None
    inputs: Sequence[str]
    printing: Printing

    @classmethod
    def of(cls, command: str, options: Mapping[str, Any], inputs: Sequence[str]) -> "Destination":
        folder, model = (options.get("report"), options.get("out")) if command == "fit" else (options.get("out"), None)
        return cls.checked(command, folder, model, inputs, from_options(Printing, options))

    @classmethod
    def checked(cls, command: str, folder: Any, model: Any, inputs: Sequence[str], printing: Printing) -> "Destination":
        """A bad destination is refused here, before the work."""
        found = cls(
            None if folder is None else writable(folder, folder=True),
            None if model is None else writable(model),
            inputs,
            printing,
        )
        paths = [writable(found.folder / name) for name in (RECORD, *USUAL_FILES[command])] if found.folder else []
        paths += print_paths(found.folder, printing) if found.folder else []
        if found.model and any(path.resolve().is_relative_to(found.model.resolve()) for path in paths):
            raise InputError(f"{model} is needed for the report. Give another path for the model.")
        require_apart(filter(None, [*paths, found.model]), inputs)
        return found

    def write(self, run: "Run") -> list[str]:
        """Gives the names written to the folder, from which an earlier study's other files are removed."""
        contents, files, earlier = run.files(self.printing) if self.folder else {}, {}, []
        if self.model:
            files[self.model.resolve()] = run.result.model.to_json()
        if self.folder:
            folder = self.folder.resolve()
            if self.model and self.model.resolve().is_relative_to(folder):
                # A model that was asked for by name is the user's to keep.
                record = read_record(contents[RECORD])
                listed = {name: found for name, found in (record.files or {}).items() if folder / name not in files}
                contents[RECORD] = replace(record, files=listed).to_json()
            files |= {folder / name: content for name, content in contents.items()}
            earlier = [path for path in (*_written_earlier(folder), *printed_earlier(folder)) if path not in files]
        require_apart(files, self.inputs)
        write_files(files)
        if self.folder:
            remove(set(earlier) - {Path(name).resolve() for name in self.inputs}, folder)
        return list(dict.fromkeys("".join(name.partition("/")[:2]) for name in contents))


def print_paths(folder: Path, printing: Printing) -> list[Path]:
    """Where the files for print go. Refuses a place that cannot take them."""
    if not printing.wanted:
        return []
    return [writable(folder / WORD), writable(folder / CONTENTS), writable(folder / "figures", folder=True)]


def remove(paths: Iterable[Path], folder: Path) -> None:
    """With the folders inside `folder` that this leaves empty."""
    for path in paths:
        path.unlink(missing_ok=True)
        for parent in path.parents[: len(path.relative_to(folder).parts) - 1]:
            if not any(parent.iterdir()):
                parent.rmdir()


def _written_earlier(folder: Path) -> list[Path]:
    """The files that the folder's record vouches for. One that was edited since is the user's."""
    try:
        record, written = read_record((folder / RECORD).read_bytes()), (folder / RECORD).stat().st_mtime
    except (OSError, InputError):
        return []
    names = USUAL_FILES[record.command] if record.files is None else record.files
    paths = {name: folder / name for name in names if (folder / name).is_file()}
    inside = {name: path for name, path in paths.items() if path.resolve() == path and folder in path.parents}
    if record.files is None:
        return [path for path in inside.values() if abs(path.stat().st_mtime - written) <= TOGETHER]
    return [path for name, path in inside.items() if digest(path.read_bytes()) == record.files[name]]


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
