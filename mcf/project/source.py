"""The recipe of a table: enough to make it again from its files."""

import os
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, count
from typing import Any

from mcf.errors import InputError
from mcf.project.options import changed_options, from_options
from mcf.tables import EventSettings, ReadOptions
from mcf.tables.events.log import log_name

EXAMPLE_PREFIX = "example:"
# Stands for the file of a table that was given in Python.
DATA_FRAME = "DATAFRAME.csv"
BUILT_TABLE = "patient-table.parquet"
# Among options that are given once for each file, this leaves one file's to be guessed.
GUESS = "?"
# The option that sets each field of a join, and of a log.
JOIN_OPTIONS = {"file": "join", "on": "on", "join_on": "join_on", "sheet": "join_sheet"}
LOG_OPTIONS = {"file": "logs", "patient": "log_patient", **{role: role for role in ("time", "code", "value", "unit")}}


@dataclass(frozen=True)
class Join:
    """A further file, whose `join_on` matches the table's `on`. None means "guess"."""

    file: str
    on: str | None = None
    join_on: str | None = None
    sheet: str | None = None


@dataclass(frozen=True)
class Log:
    """A log and its columns. None means "guess", and "" that there is no such column."""

    file: str
    patient: str | None = None
    time: str | None = None
    code: str | None = None
    value: str | None = None
    unit: str | None = None


@dataclass(frozen=True)
class Events:
    """Logs, and the rules that make a table of them. With no `settings.patient`, that is the first log's."""

    logs: tuple[Log, ...]
    settings: EventSettings
    patients: str | None = None
    tests: tuple[str, ...] = ()


@dataclass(frozen=True)
class Source:
    """A file, `example:KEY`, or the name of a table that is built from `events`; then the files joined to it.

    `options` describe the file, or every log. Those that say what a cell means hold for the other files too.
    """

    table: str
    options: ReadOptions = field(default_factory=ReadOptions)
    joins: tuple[Join, ...] = ()
    events: Events | None = None

    @property
    def example(self) -> str | None:
        return self.table.removeprefix(EXAMPLE_PREFIX) if self.table.startswith(EXAMPLE_PREFIX) else None

    @property
    def files(self) -> list[str]:
        """The names of all that must be at hand, which examples always are."""
        first = [*(log.file for log in self.events.logs), self.events.patients] if self.events else [self.table]
        names = dict.fromkeys([*first, *(join.file for join in self.joins)])
        return [name for name in names if name and not name.startswith(EXAMPLE_PREFIX)]

    @classmethod
    def from_options(cls, options: Mapping[str, Any]) -> "Source":
        """From the flat options of a study's command or, if they have `logs`, of `mcf events`."""
        reading = from_options(ReadOptions, options)
        joins = tuple(Join(**given) for given in _for_each_file(options, JOIN_OPTIONS, "joined files"))
        if "logs" not in options:
            return cls(os.fspath(options["table"]), reading, joins)
        options = {"log_patient": options.get("patient"), "patient": "", **options}
        logs = tuple(Log(**given) for given in _for_each_file(options, LOG_OPTIONS, "logs"))
        patients = options.get("patients") and os.fspath(options["patients"])
        settings = replace(from_options(EventSettings, options), guess_gaps=reading.guess_gaps)
        return cls(BUILT_TABLE, reading, joins, Events(logs, settings, patients, _several(options.get("test"))))

    def to_options(self) -> dict[str, Any]:
        """The inverse of `from_options`. Each tuple stands for a repeated flag, or for the logs."""
        rest = changed_options(self.options) | _by_option(self.joins, JOIN_OPTIONS)
        if (events := self.events) is None:
            return {"table": self.table, **rest}
        given = _by_option(events.logs, LOG_OPTIONS) | {"patients": events.patients, "test": events.tests}
        given |= changed_options(events.settings)
        if given.get("log_patient") == (events.settings.patient,):
            del given["log_patient"]
        return {name: value for name, value in given.items() if value not in (None, "", ())} | rest

    def settled(self, found: ReadOptions) -> "Source":
        """With the format that the file was taken for, so that a replay does not have to guess it."""
        return replace(self, options=replace(self.options, read_as=self.options.read_as or found.read_as))

    def moved(self, table: str | None = None, joined: Sequence[str] = ()) -> "Source":
        """The same recipe, for files that are now elsewhere."""
        if table and self.events:
            raise InputError("This table was built from logs. Run the command in their folder, without --table.")
        if joined and len(joined) != len(self.joins):
            raise InputError(f"Give --join once for each file that was joined ({len(self.joins)}), in their order.")
        joins = tuple(replace(join, file=file) for join, file in zip(self.joins, joined, strict=False))
        return replace(self, table=table or self.table, joins=joins or self.joins)

    def without_folders(self) -> "Source":
        """The same recipe, for files that lie side by side."""
        names = base_names(self.files)

        def renamed(parts: tuple[Any, ...]) -> tuple[Any, ...]:
            return tuple(replace(part, file=names.get(part.file, part.file)) for part in parts)

        if events := self.events:
            events = replace(
                events, logs=renamed(events.logs), patients=names.get(events.patients or "", events.patients)
            )
        return replace(self, table=names.get(self.table, self.table), joins=renamed(self.joins), events=events)


def unused_name(name: str, taken: Collection[str]) -> str:
    """Two files of one name stay two files: labs.csv, and labs (2).csv."""
    stem = log_name(name)
    names = chain([name], (f"{stem} ({number}){name.removeprefix(stem)}" for number in count(2)))
    return next(candidate for candidate in names if candidate not in taken)


def base_name(path: str) -> str:
    """Without its folders. A record from Windows may be opened anywhere, so either slash ends one."""
    return re.split(r"[/\\]", path)[-1]


def base_names(paths: Iterable[str]) -> dict[str, str]:
    """What to call each file outside the user's computer, since a folder's name may be a person's."""
    names: dict[str, str] = {}
    for path in paths:
        names[path] = unused_name(base_name(path), names.values())
    return names


def _several(given: Any) -> tuple[str, ...]:
    values = [given] if isinstance(given, str | os.PathLike) else given or ()
    return tuple(GUESS if value is None else str(value) for value in values)


def _for_each_file(options: Mapping[str, Any], names: Mapping[str, str], files: str) -> list[dict[str, Any]]:
    total = len(_several(options.get(names["file"])))
    each: list[dict[str, Any]] = [{} for _ in range(total)]
    for name, option in names.items():
        given = _several(options.get(option)) or (GUESS,)
        if len(given) not in (1, total):
            raise InputError(
                f"Give --{option.replace('_', '-')} once for all {files}, or once for each, in their order."
            )
        for number, chosen in enumerate(each):
            value = given[number % len(given)]
            chosen[name] = None if value == GUESS and name != "file" else value
    return each


def _by_option(parts: Sequence[Join | Log], names: Mapping[str, str]) -> dict[str, tuple[str, ...]]:
    options = {}
    for name, option in names.items():
        given = _several([getattr(part, name) for part in parts])
        if set(given) - {GUESS}:
            options[option] = given if name == "file" or len(set(given)) > 1 else given[:1]
    return options
