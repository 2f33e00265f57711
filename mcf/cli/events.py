"""`mcf events`: time-stamped logs to a patient table."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from mcf.cli.output import require_apart, writable
from mcf.cli.terminal import say, say_findings
from mcf.errors import InputError
from mcf.report.files import csv_bytes, parquet_bytes, write_files
from mcf.report.options import from_options
from mcf.tables import EventLog, EventSettings, ReadOptions, build_patient_table, read_path, suggest_log_columns
from mcf.tables.event_log import log_name

WRITERS = {".csv": csv_bytes, ".parquet": parquet_bytes}


def events(options: Mapping[str, Any]) -> None:
    out, reading = writable(options["out"]), from_options(ReadOptions, options)
    if out.suffix not in WRITERS:
        raise InputError(f"The table is written as {' or '.join(WRITERS)}. End --out with one of those.")
    require_apart([out], [*options["logs"], options.get("patients")])
    logs = [_log(options, number, reading) for number in range(len(options["logs"]))]
    patients = read_path(options["patients"]) if "patients" in options else None
    if patients:
        say_findings(patients.findings)
    settings = from_options(EventSettings, {"patient": logs[0].patient, **options})
    built = build_patient_table(logs, patients.table if patients else None, settings)
    write_files({out: WRITERS[out.suffix](built.table)})
    say_findings(built.findings)
    say(f"{built.description}\nWrote {out}.")


def _log(options: Mapping[str, Any], number: int, how: ReadOptions) -> EventLog:
    path = Path(options["logs"][number])
    reading = read_path(path, how)
    columns = asdict(suggest_log_columns(reading.table))
    columns["patient"] = options.get("patient", columns["patient"])
    for role in ("time", "code", "value"):
        if given := options.get(role):
            if len(given) not in (1, len(options["logs"])):
                raise InputError(f"Give --{role} once for all logs, or once for each, in their order.")
            columns[role] = given[number % len(given)] or None
    if not columns["time"]:
        raise InputError(f"Cannot tell which column of {path.name} is the time. Name it with --time.")
    if not columns["code"] and "value" not in options:
        columns["value"] = None
    roles = ", ".join(f"{role} '{name}'" for role, name in columns.items() if name)
    say(f"{path.name}: {reading.description} Using {roles}{'' if columns['code'] else ', and a column for each test'}.")
    say_findings(reading.findings)
    return EventLog(reading.table, **columns, name=log_name(path.name), tests=tuple(options.get("test", ())))
