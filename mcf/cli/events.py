"""`mcf events`: time-stamped logs to a patient table."""

from collections.abc import Mapping
from typing import Any

from mcf.cli.terminal import say, say_findings
from mcf.errors import InputError
from mcf.project.reading import read_source
from mcf.project.source import Source
from mcf.report.files import csv_bytes, parquet_bytes
from mcf.saving import require_apart, writable, write_files

WRITERS = {".csv": csv_bytes, ".parquet": parquet_bytes}


def events(options: Mapping[str, Any]) -> None:
    out = writable(options["out"])
    if out.suffix not in WRITERS:
        raise InputError(f"The table is written as {' or '.join(WRITERS)}. End --out with one of those.")
    source = Source.from_options(options)
    require_apart([out], source.files)
    built = read_source(source)
    write_files({out: WRITERS[out.suffix](built.table)})
    say_findings(built.findings)
    say(f"{built.description}\nWrote {out}.")
