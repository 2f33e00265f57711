"""Warnings as data, shown alike by the dashboard, the command and the report."""

from dataclasses import dataclass
from typing import Self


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
