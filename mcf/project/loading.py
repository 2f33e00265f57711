"""From a command's options to a cohort."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from mcf.cohort.building import build_cohort
from mcf.cohort.question import Question
from mcf.project.provenance import Provenance
from mcf.project.reading import read_source
from mcf.project.source import Source


def load(source: Source, question: Question) -> Provenance:
    reading = read_source(source)
    cohort = build_cohort(reading.table, question)
    return Provenance(
        cohort, source.settled(reading.options), file_digests(source.files), reading.description, reading.findings
    )


def file_digests(names: Iterable[str]) -> dict[str, str]:
    return {name: _digest(name) for name in names}


def _digest(name: str) -> str:
    with Path(name).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
