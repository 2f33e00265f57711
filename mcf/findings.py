"""Warnings as data, shown alike by the dashboard, the command and the report."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

MOST_OF_A_KIND = 10


@dataclass(frozen=True)
class Wording:
    """Text in two versions: `full` may cite patients' cells, and `public` never does. Join parts with `+`."""

    full: str
    public: str

    @classmethod
    def of(cls, text: "str | Wording") -> "Wording":
        return cls(text, text) if isinstance(text, str) else text

    def __add__(self, other: "str | Wording") -> "Wording":
        after = Wording.of(other)
        return Wording(self.full + after.full, self.public + after.public)

    def __radd__(self, other: str) -> "Wording":
        return Wording.of(other) + self

    def __format__(self, spec: str) -> str:
        raise TypeError("An f-string would turn cell values into plain wording. Join a Wording with +.")


def private(text: str, instead: str = "") -> Wording:
    """The part of a sentence that cites cells, and what stands for it in a file that travels."""
    return Wording(text, instead)


@dataclass(frozen=True)
class Finding:
    """Something that the user should know about their table.

    `code` is stable, for programs. `message` is for the screen and the terminal. `public` is for files that
    travel: it may hold column names, units, class names and counts, but no cell. One that cites cells is made by `of`.
    """

    code: str
    column: str | None
    message: str
    public: str = ""

    def __post_init__(self) -> None:
        object.__setattr__(self, "public", self.public or self.message)

    @classmethod
    def of(cls, code: str, column: str | None, text: str | Wording) -> Self:
        said = Wording.of(text)
        return cls(code, column, said.full, said.public)


def abridged(
    findings: Iterable[Finding], most: int = MOST_OF_A_KIND, rest: str = "which 'mcf inspect' lists"
) -> list[Finding]:
    """The first few of each kind, so that none crowds out another. `rest` says where the others are."""
    kinds: dict[tuple[str, bool], list[Finding]] = {}
    for finding in findings:
        # One with no column may sum up many, so it is counted apart.
        kinds.setdefault((finding.code, finding.column is None), []).append(finding)
    kept = []
    for (code, _), alike in kinds.items():
        kept += alike[:most]
        if len(alike) > most:
            kept.append(Finding(code, None, f"And {len(alike) - most:,} more, {rest}."))
    return kept
