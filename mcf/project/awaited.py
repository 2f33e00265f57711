"""A project or a run record that is being opened, and the files of its table that have arrived."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from mcf.errors import InputError
from mcf.project.dataset import Dataset, example_dataset
from mcf.project.file import SavedProject, is_project, read_project
from mcf.project.file.container import Reserve
from mcf.project.record import Input, read_record
from mcf.project.source import Source
from mcf.saving import digest

MAX_RECORD_BYTES = 10_000_000


@dataclass(frozen=True)
class Recorded:
    """What a run.json asks for."""

    study: str
    settings: Any
    input: Input


@dataclass(frozen=True, eq=False)
class Awaited:
    """Files are known by their digests, so one that was renamed still fits."""

    name: str
    saved: SavedProject | Recorded
    files: Mapping[str, bytes] = field(default_factory=dict)

    @classmethod
    def recognise(cls, name: str, content: bytes, reserve: Reserve) -> "Awaited | None":
        """By its content. None for any other file, such as a table."""
        if is_project(content):
            saved = read_project(content, reserve)
            return cls(name, saved).given(*saved.files.values())
        return cls(name, _recorded(content)) if _is_record(content) else None

    @property
    def _table(self) -> SavedProject | Input:
        return self.saved.input if isinstance(self.saved, Recorded) else self.saved

    @property
    def missing(self) -> list[str]:
        return [name for name in self._table.source.files if name not in self.files]

    def given(self, *contents: bytes) -> "Awaited":
        """With those of these files that it needs."""
        known = {digest(content): content for content in contents}
        found = {name: known[wanted] for name, wanted in self._table.sha256.items() if wanted in known}
        return replace(self, files={**self.files, **found})

    def dataset(self) -> Dataset:
        source = self._table.source
        if source.example and source == Source(source.table):
            return example_dataset(source.example)
        return Dataset.read(source, self.files)


def _is_record(content: bytes) -> bool:
    return content[:100].lstrip().startswith(b"{") and b'"format_version"' in content and b'"command"' in content


def _recorded(content: bytes) -> Recorded:
    if len(content) > MAX_RECORD_BYTES:
        raise InputError("This is too large to be a run record. Use a run.json from mcf.")
    record = read_record(content)
    if record.input is None:
        raise InputError("This run record names no table. If it is of a simulation, run it with mcf replay.")
    return Recorded(record.command, record.study_settings(), record.input)
