"""Files that wait on the Data screen. They belong to the project, so another table starts with none."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from typing import Any

from mcf.errors import InputError
from mcf.project.dataset import Dataset, read_aside
from mcf.project.reading import read_file, read_log
from mcf.project.source import BUILT_TABLE, Events, Log, Source, unused_name
from mcf.tables import EventSettings, Reading, ReadOptions
from mcf.tables.companions import value_options
from mcf.ui.workspace import Workspace


@dataclass(eq=False)
class LogDraft:
    """`logs` has each file's chosen columns, and `readings` each file's table, or why it was refused."""

    files: Mapping[str, bytes] = field(default_factory=dict)
    logs: dict[str, dict[str, Any]] = field(default_factory=dict)
    patients: str | None = None
    options: ReadOptions = field(default_factory=ReadOptions)
    settings: dict[str, Any] = field(default_factory=dict)
    readings: Mapping[str, Reading | str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        names = [*self.logs, *filter(None, [self.patients])]
        self.files = {name: self.files[name] for name in names if name in self.files}
        self.readings = {name: self.readings.get(name) or self._read(name) for name in names}

    def _read(self, name: str) -> Reading | str:
        options = self.options if name in self.logs else value_options(self.options)
        try:
            file = {name: self.files[name]} if name in self.files else {}
            return read_aside(partial(read_log if name in self.logs else read_file, name, options), file)
        except InputError as error:
            return f"{name} was not opened. {error}"

    @classmethod
    def of(cls, dataset: Dataset | None) -> "LogDraft":
        """What this table was built from, if it was built."""
        if dataset is None or (events := dataset.source.events) is None:
            return cls()
        logs = {log.file: asdict(log) for log in events.logs}
        return cls(dataset.files, logs, events.patients, dataset.source.options, asdict(events.settings))

    def with_file(self, name: str, content: bytes, is_log: bool) -> "LogDraft":
        others = self if is_log else replace(self, patients=None)
        name = unused_name(name, others.readings)
        added: dict[str, Any] = {"logs": self.logs | {name: {}}} if is_log else {"patients": name}
        return replace(others, files={**self.files, name: content}, **added)

    def without(self, name: str) -> "LogDraft":
        logs = {other: roles for other, roles in self.logs.items() if other != name}
        return replace(self, logs=logs, patients=None if self.patients == name else self.patients)

    def build(self, logs: tuple[Log, ...], settings: Mapping[str, Any]) -> Dataset:
        if not settings["outcome"] or not all(log.patient and log.time for log in logs):
            raise InputError("Choose the outcome, and each log's patient and time columns.")
        events = Events(logs, EventSettings(**settings, guess_gaps=self.options.guess_gaps), self.patients)
        return Dataset.read(Source(BUILT_TABLE, self.options, events=events), self.files)


@dataclass(frozen=True)
class Drafts:
    """`joining` is a file's name and content. `refused` is a file's source and content, and the reason."""

    logs: LogDraft | None = None
    joining: tuple[str, bytes] | None = None
    refused: tuple[Source, bytes, str] | None = None


def waiting(workspace: Workspace) -> Drafts:
    return workspace.project.drafts or Drafts()


def hold(workspace: Workspace, **changes: Any) -> None:
    workspace.project.hold("drafts", replace(waiting(workspace), **changes))
