"""Following a recipe: from a source's files to its table."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import Any

import pandas as pd

from mcf.cohort.examples import EXAMPLES, shared_sample
from mcf.errors import InputError
from mcf.fields import options_of, require_known
from mcf.findings import Finding
from mcf.project.source import EXAMPLE_PREFIX, Events, Log, Source
from mcf.settings.commands import READING
from mcf.settings.reading import LogOptions
from mcf.tables import (
    EventLog,
    EventSettings,
    Reading,
    ReadOptions,
    build_patient_table,
    join,
    read_path,
    simulated_log,
    suggest_log_columns,
)
from mcf.tables.column import Column
from mcf.tables.columns import require_columns
from mcf.tables.companions import OpenFile, read_together, value_options
from mcf.tables.events.log import log_name, written_columns
from mcf.tables.events.values import unit_column
from mcf.tables.exports.redcap_dictionary import DICTIONARY, with_dictionary
from mcf.tables.reader import table_with_warnings

Read = Callable[[str, ReadOptions], Reading]
Paths = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]
SIMULATED_LOG, SIMULATED_PATIENTS = EXAMPLE_PREFIX + "log", EXAMPLE_PREFIX + "patients"


def read_source(source: Source, read: Read | None = None, known: Sequence[Column] = ()) -> Reading:
    """`read` gets a file by its name: from disk, unless another way is given."""
    read = read or partial(read_path, known=known)
    alike = value_options(source.options)
    others = [open_file(joined.file, replace(alike, sheet=joined.sheet), read) for joined in source.joins]
    for at, other in enumerate(others):
        if other.reading.options.read_as == DICTIONARY:
            rest = replace(source, joins=source.joins[:at] + source.joins[at + 1 :])
            return read_source(rest, partial(_read_with_dictionary, read, other.reading))
    if source.events:
        first = OpenFile(_build(source.events, source.options, read))
    else:
        first = open_file(source.table, source.options, read)
    if others and first.reading.options.read_as == DICTIONARY:
        raise InputError("The first file is a REDCap dictionary. Open the data first, and add the dictionary to it.")
    table, *readings = read_together([first, *others]) if others else [first.reading]
    for joined, reading in zip(source.joins, readings, strict=True):
        table = join(table, reading, joined.on, joined.join_on)
    return table


def _read_with_dictionary(read: Read, dictionary: Reading, name: str, options: ReadOptions) -> Reading:
    """A dictionary has no rows to join: it describes the other files."""
    return with_dictionary(read(name, replace(options, guess_gaps=False)), dictionary, options)


def read_log(name: str, options: ReadOptions, read: Read) -> Reading:
    """A REDCap export holds both the patients and their log. A log keeps its row for each test."""
    options = replace(options, long_test="")
    reading = read_file(name, options, read)
    holds_both = options.read_as is None and reading.options.read_as == "redcap"
    return read(name, replace(options, read_as="redcap-log")) if holds_both else reading


def open_file(name: str, options: ReadOptions, read: Read) -> OpenFile:
    if name == SIMULATED_LOG:
        return OpenFile(Reading(simulated_log()[0].table, "Simulated log", "A made-up lupus clinic's events."))
    if name == SIMULATED_PATIENTS:
        return OpenFile(Reading(simulated_log()[1], "Simulated patients", "Their outcomes and dates."))
    if name.startswith(EXAMPLE_PREFIX):
        return OpenFile(read_example(name.removeprefix(EXAMPLE_PREFIX)))
    return OpenFile.of(partial(read, name), options)


def read_file(name: str, options: ReadOptions, read: Read) -> Reading:
    return open_file(name, options, read).reading


def read_example(key: str) -> Reading:
    if key not in EXAMPLES:
        raise InputError(f"There is no example '{key}'. Choose from {', '.join(EXAMPLES)}.")
    return Reading(shared_sample(key).table.copy(deep=False), EXAMPLES[key].label, EXAMPLES[key].description)


def _build(events: Events, options: ReadOptions, read: Read) -> Reading:
    files = [open_file(log.file, options, partial(read_log, read=read)) for log in events.logs]
    roles = [_roles(log, file.reading) for log, file in zip(events.logs, files, strict=True)]
    if events.patients:
        files.append(open_file(events.patients, value_options(options), read))
    readings = read_together(files, list(map(written_columns, roles)))
    logs = [
        EventLog(reading.table, **columns, name=log_name(reading.name), tests=events.tests)
        for reading, columns in zip(readings, roles, strict=False)
    ]
    if not logs:
        raise InputError("There is no log. Add at least one file of events or visits.")
    settings = replace(events.settings, patient=events.settings.patient or logs[0].patient)
    built = build_patient_table(logs, readings[-1].table if events.patients else None, settings)
    read_findings = (finding for reading in readings for finding in reading.findings)
    return replace(built, findings=(*read_findings, *built.findings, *map(_columns_used, logs, readings)))


def _roles(log: Log, reading: Reading) -> dict[str, Any]:
    columns = asdict(suggest_log_columns(reading.table))
    columns |= {role: given or None for role in columns if (given := getattr(log, role)) is not None}
    if not columns["time"]:
        raise InputError(f"Cannot tell which column of {reading.name} is the time. Name it with --time.")
    if not columns["code"] and log.value is None:
        columns["value"] = None
    require_columns(reading.table, filter(None, [*columns.values(), log.unit]), "The log")
    return columns | {"unit": log.unit}


def _columns_used(log: EventLog, reading: Reading) -> Finding:
    used = {role: getattr(log, role) for role in ("patient", "time", "code", "value")}
    used["unit"] = log.value and unit_column(log)
    roles = ", ".join(f"{role} '{name}'" for role, name in used.items() if name)
    visits = "" if log.code else ", and a column for each test"
    return Finding("log-columns", None, f"{reading.name}: {reading.description} Using {roles}{visits}.")


def read_joined(table: str | os.PathLike[str], join: Paths, **options: Any) -> pd.DataFrame:
    """Read files alike and join them, as `--join` does. `join` is a file, or a list of them.

    `on`, `join_on` and `join_sheet` take one value for all, or a list with one for each. The other options are
    those of `read_table`.
    """
    return table_with_warnings(read_source(_source({"table": table, "join": join}, options, READING)))


def read_events(logs: Paths, outcome: str, **options: Any) -> pd.DataFrame:
    """A row for each patient from time-stamped logs. `options` are those of `mcf events`."""
    return table_with_warnings(
        read_source(_source({"logs": logs, "outcome": outcome}, options, (LogOptions, EventSettings, *READING)))
    )


def _source(files: Mapping[str, Any], options: Mapping[str, Any], kinds: Sequence[type]) -> Source:
    require_known(options, [option.name for kind in kinds for option in options_of(kind)], "See docs/reference.md.")
    return Source.from_options({**files, **options})
