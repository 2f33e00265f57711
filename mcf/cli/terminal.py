"""Text for the terminal."""

import re
from collections.abc import Iterable

from mcf.findings import Finding


def say(text: str) -> None:
    """Print text that may come from a file, without the control codes that a terminal would obey."""
    print(re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", text))


def say_findings(findings: Iterable[Finding]) -> None:
    for finding in findings:
        say(f"[{finding.code}] {finding.message}")
