"""Text for the terminal."""

import re
from collections.abc import Iterable

from mcf.findings import Finding

MOST_OF_A_KIND = 10


def say(text: str) -> None:
    """Print text that may come from a file, without the control codes that a terminal would obey."""
    print(re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", text))


def say_findings(findings: Iterable[Finding], most: int | None = MOST_OF_A_KIND) -> None:
    by_code: dict[str, list[str]] = {}
    for finding in findings:
        by_code.setdefault(finding.code, []).append(finding.message)
    for code, messages in by_code.items():
        for message in messages[:most]:
            say(f"[{code}] {message}")
        if most and len(messages) > most:
            say(f"[{code}] And {len(messages) - most:,} more, which 'mcf inspect' lists.")
