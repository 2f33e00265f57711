"""Where a command may write, and writing a study's files there."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mcf.errors import InputError
from mcf.project.options import from_options
from mcf.project.record import read_record
from mcf.report.submission import CONTENTS, WORD, printed_earlier
from mcf.saving import files_inside, remove, require_apart, unedited, writable, write_files
from mcf.settings.commands import COMMANDS, Printing

if TYPE_CHECKING:
    from mcf.report.studies import Run

RECORD = "run.json"
# A record of version 1 does not list its files, so these stand in. A new study needs no line here.
_VERSION_1_TABLES = {
    "select": ("features",),
    "imbalance": ("features", "timing", "calibration", "changes", "class_counts"),
    "simulate": ("aucs",),
    "fit": ("features", "choices", "subgroups", "sites", "shuffles"),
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
        folder, model = options.get("out"), None
        if "report" in COMMANDS[command].options:
            folder, model = options.get("report"), options.get("out")
        return cls.checked(command, folder, model, inputs, from_options(Printing, options))

    @classmethod
    def checked(cls, command: str, folder: Any, model: Any, inputs: Sequence[str], printing: Printing) -> "Destination":
        """A bad destination is refused here, before the work. `write` checks the files that were not foreseen."""
        found = cls(
            None if folder is None else writable(folder, folder=True),
            None if model is None else writable(model),
            inputs,
            printing,
        )
        paths = [writable(found.folder / name) for name in (RECORD, *_foreseen(command))] if found.folder else []
        paths += print_paths(found.folder, printing) if found.folder else []
        if found.model and any(path.resolve().is_relative_to(found.model.resolve()) for path in paths):
            raise _needed_for_report(found.model)
        require_apart(filter(None, [*paths, found.model]), inputs)
        return found

    def write(self, run: "Run") -> list[str]:
        """Gives the names written to the folder, from which an earlier study's other files are removed."""
        model = {self.model.resolve(): run.result.model.to_json()} if self.model else {}
        if self.folder is None:
            write_files(model)
            return []
        folder, contents = self.folder.resolve(), run.files(self.printing)
        if asked_for := [name for name in contents if folder / name in model]:
            contents[RECORD] = _disowning(contents[RECORD], asked_for)
        files = {folder / name: content for name, content in contents.items()}
        if any(files.get(path, content) != content for path, content in model.items()):
            raise _needed_for_report(self.model)
        files |= model
        earlier = {*_written_earlier(folder), *printed_earlier(folder)} - set(files)
        require_apart(map(writable, files), self.inputs)
        write_files(files)
        remove(earlier - {Path(name).resolve() for name in self.inputs}, folder)
        return list(dict.fromkeys("".join(name.partition("/")[:2]) for name in contents))


def _disowning(content: bytes, names: Sequence[str]) -> bytes:
    """A record that does not list these files: a model that was asked for by name is the user's to keep."""
    record = read_record(content)
    return replace(
        record, files={name: was for name, was in (record.files or {}).items() if name not in names}
    ).to_json()


def _needed_for_report(model: Path | None) -> InputError:
    return InputError(f"{model} is needed for the report. Give another path for the model.")


def print_paths(folder: Path, printing: Printing) -> list[Path]:
    """Where the files for print go. Refuses a place that cannot take them."""
    if not printing.wanted:
        return []
    return [writable(folder / WORD), writable(folder / CONTENTS), writable(folder / "figures", folder=True)]


def _foreseen(command: str) -> list[str]:
    tables = "summary", "predictions", *_VERSION_1_TABLES.get(command, ())
    return ["report.html", *(f"{name}.csv" for name in tables)]


def _written_earlier(folder: Path) -> list[Path]:
    """The files that the folder's record vouches for."""
    try:
        record, written = read_record((folder / RECORD).read_bytes()), (folder / RECORD).stat().st_mtime
    except (OSError, InputError):
        return []
    if record.files is not None:
        return unedited(folder, record.files)
    beside = files_inside(folder, _foreseen(record.command)).values()
    return [path for path in beside if abs(path.stat().st_mtime - written) <= TOGETHER]
