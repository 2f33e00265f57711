"""From a command's options to a cohort."""

import hashlib
from pathlib import Path

from mcf.cohort.cohort import build_cohort
from mcf.cohort.question import Question
from mcf.project.provenance import Provenance
from mcf.project.source import Source, read_source


def load(source: Source, question: Question) -> Provenance:
    reading = read_source(source)
    cohort = build_cohort(reading.table, question)
    files = [name for name in (None if source.example else source.table, source.join) if name]
    return Provenance(cohort, source, {name: _digest(name) for name in files}, reading.description, reading.findings)


def _digest(name: str) -> str:
    with Path(name).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
