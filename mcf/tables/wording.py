"""Phrases that messages about a table share."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence

from mcf.findings import Finding, Wording, private

MAX_FINDINGS_OF_A_KIND = 10
BARE_CLASS = re.compile(r"[-+\d., ]+( or [-+\d.]+)?|yes|no|y|n|true|false", re.IGNORECASE)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def quoted(text: object) -> str:
    """The user's text, on one short line."""
    line = " ".join(str(text)[:200].split())
    return f"'{line if len(line) <= 60 else line[:59] + '…'}'"


def class_name(outcome: str, label: str) -> str:
    """A class such as 1 or "yes" means nothing without its outcome: death = 1."""
    return f"{outcome} = {label}" if BARE_CLASS.fullmatch(label) else quoted(label)


def listed(texts: Iterable[object], most: int = 5) -> str:
    distinct = list(dict.fromkeys(texts))
    shown = ", ".join(map(quoted, distinct[:most]))
    return shown if len(distinct) <= most else f"{shown} and {len(distinct) - most:,} more"


def cited(count: int, texts: Iterable[object]) -> Wording:
    """So many cells, with the first few of them in brackets."""
    return counted(count, "cell") + private(f" ({listed(texts)})")


def column_findings(
    code: str, names: Sequence[str], columns: Iterable[int], message: Callable[[int], str | Wording]
) -> list[Finding]:
    """A finding for each of the first few columns and one for the rest, so a wide table cannot flood."""
    positions = list(columns)
    first, rest = positions[:MAX_FINDINGS_OF_A_KIND], positions[MAX_FINDINGS_OF_A_KIND:]
    findings = [Finding.of(code, names[j], f"{quoted(names[j])} " + message(j)) for j in first]
    if rest:
        others = f"{counted(len(rest), 'more column')}: {listed(names[j] for j in rest)}"
        findings.append(Finding(code, None, f"What is said of {quoted(names[first[-1]])} also affects {others}."))
    return findings


def findings_of_columns(code: str, messages: Mapping[str, str | Wording]) -> list[Finding]:
    """The same, from what to say after each column's name."""
    names = list(messages)
    return column_findings(code, names, range(len(names)), lambda at: messages[names[at]])
