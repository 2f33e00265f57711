"""Warnings as data, shown alike by the dashboard, the command and the report."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    """Something that the user should know about their table.

    `code` is stable, for programs. `message` is plain text that may quote the user's own.
    """

    code: str
    column: str | None
    message: str
