"""From a command's options to a cohort, and text for the terminal."""

import hashlib
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TextIO

from mcf.cohort.cohort import build_cohort
from mcf.cohort.question import Question
from mcf.cohort.source import Source, read_source
from mcf.findings import Finding
from mcf.report.studies import Provenance

MOST_OF_A_KIND = 10


def load(source: Source, question: Question) -> Provenance:
    reading = read_source(source)
    cohort = build_cohort(reading.table, question, reading.display_names)
    files = [name for name in (None if source.example else source.table, source.join) if name]
    return Provenance(cohort, source, {name: _digest(name) for name in files}, reading.description, reading.findings)


def _digest(name: str) -> str:
    with Path(name).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def say(text: str, stream: TextIO | None = None) -> None:
    """Print text that may come from a file, without the control codes that a terminal would obey."""
    stream = stream or sys.stdout
    shown = re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", text)
    print(shown.encode(stream.encoding or "utf-8", "backslashreplace").decode(stream.encoding or "utf-8"), file=stream)


def say_findings(findings: Iterable[Finding], most: int | None = MOST_OF_A_KIND) -> None:
    by_code: dict[str, list[str]] = {}
    for finding in findings:
        by_code.setdefault(finding.code, []).append(finding.message)
    for code, messages in by_code.items():
        for message in messages[:most]:
            say(f"[{code}] {message}")
        if most and len(messages) > most:
            say(f"[{code}] And {len(messages) - most:,} more, which 'mcf inspect' lists.")
