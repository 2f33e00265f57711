"""From a command's options to a cohort."""

import hashlib
from pathlib import Path

from mcf.cohort.cohort import build_cohort
from mcf.cohort.question import Question
from mcf.project.provenance import Provenance
from mcf.project.reading import read_source
from mcf.project.source import Source


def load(source: Source, question: Question) -> Provenance:
    reading = read_source(source)
    cohort = build_cohort(reading.table, question)
    digests = {name: _digest(name) for name in source.files}
    return Provenance(cohort, source, digests, reading.description, reading.findings)


def _digest(name: str) -> str:
    with Path(name).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
