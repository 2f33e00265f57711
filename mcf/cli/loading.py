"""From a command's options to a cohort, and text for the terminal."""

import hashlib
import os
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TextIO

from mcf.cohort.cohort import build_cohort
from mcf.cohort.question import Question
from mcf.cohort.source import Source, read_source
from mcf.errors import InputError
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


def writable(name: str, folder: bool = False) -> Path:
    """Refuse a bad destination before the work, not after it."""
    path = Path(name)
    if path.exists() and path.is_dir() != folder:
        raise InputError(f"{name} is {'a file' if folder else 'a folder'}. Give another path for the output.")
    nearest = next(own for own in (path.absolute(), *path.absolute().parents) if own.exists())
    if not os.access(nearest, os.W_OK) or (nearest != path.absolute() and not nearest.is_dir()):
        raise InputError(f"Cannot write to {name}. Give another path for the output.")
    return path


def require_apart(out: Path, *inputs: str | None) -> None:
    if out.exists() and any(Path(name).exists() and out.samefile(name) for name in inputs if name):
        raise InputError(f"{out} is an input, and would be overwritten. Give another path for the output.")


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
