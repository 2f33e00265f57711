"""`mcf events`: time-stamped logs to a patient table."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import partial
from typing import Any

from mcf.cli.output import require_apart, writable
from mcf.cli.terminal import say, say_findings
from mcf.errors import InputError
from mcf.project.options import from_options
from mcf.report.files import csv_bytes, parquet_bytes
from mcf.saving import write_files
from mcf.tables import (
    EventLog,
    EventSettings,
    Reading,
    ReadOptions,
    build_patient_table,
    read_path,
    suggest_log_columns,
)
from mcf.tables.columns import require_columns
from mcf.tables.companions import OpenFile, read_together, value_options
from mcf.tables.events.log import log_name, written_columns
from mcf.tables.events.values import unit_column

WRITERS = {".csv": csv_bytes, ".parquet": parquet_bytes}


def events(options: Mapping[str, Any]) -> None:
    out, reading = writable(options["out"]), from_options(ReadOptions, options)
    if out.suffix not in WRITERS:
        raise InputError(f"The table is written as {' or '.join(WRITERS)}. End --out with one of those.")
    require_apart([out], [*options["logs"], options.get("patients")])
    files = [OpenFile.of(partial(read_path, path), reading) for path in options["logs"]]
    roles = [_roles(options, number, file.reading) for number, file in enumerate(files)]
    if "patients" in options:
        files.append(OpenFile.of(partial(read_path, options["patients"]), value_options(reading)))
    readings = read_together(files, list(map(written_columns, roles)))
    patients = readings.pop() if "patients" in options else None
    logs = [_log(log, columns, options.get("test", ())) for log, columns in zip(readings, roles, strict=True)]
    if patients:
        say_findings(patients.findings)
    settings = from_options(EventSettings, {"patient": logs[0].patient, **options})
    built = build_patient_table(logs, patients.table if patients else None, settings)
    write_files({out: WRITERS[out.suffix](built.table)})
    say_findings(built.findings)
    say(f"{built.description}\nWrote {out}.")


def _roles(options: Mapping[str, Any], number: int, reading: Reading) -> dict[str, Any]:
    columns = asdict(suggest_log_columns(reading.table))
    columns["patient"] = options.get("patient", columns["patient"])
    for role in ("time", "code", "value", "unit"):
        if given := options.get(role):
            if len(given) not in (1, len(options["logs"])):
                raise InputError(f"Give --{role} once for all logs, or once for each, in their order.")
            columns[role] = given[number % len(given)] or ("" if role == "unit" else None)
    if not columns["time"]:
        raise InputError(f"Cannot tell which column of {reading.name} is the time. Name it with --time.")
    if not columns["code"] and "value" not in options:
        columns["value"] = None
    require_columns(reading.table, filter(None, columns.values()), "The log")
    return columns


def _log(reading: Reading, columns: Mapping[str, Any], tests: Sequence[str]) -> EventLog:
    log = EventLog(reading.table, **columns, name=log_name(reading.name), tests=tuple(tests))
    used = {**columns, "unit": log.value and unit_column(log)}
    roles = ", ".join(f"{role} '{name}'" for role, name in used.items() if name)
    say(f"{reading.name}: {reading.description} Using {roles}{'' if log.code else ', and a column for each test'}.")
    say_findings(reading.findings)
    return log
