"""The section that says how to get a report again."""

from collections.abc import Mapping

from mcf.project.record import software
from mcf.project.shells import windows_forms
from mcf.views.sections import Section, Text, Verbatim, texts


def reproducing(command: str, sha256: Mapping[str, str] | None) -> Section:
    """`sha256` has a digest for each file that was read, and is None where there is no table."""
    versions = ", ".join(f"{name} {version}" for name, version in software().items())
    files = [f"SHA-256 of {name}: {own}" for name, own in (sha256 or {}).items()]
    lines: list[Text | Verbatim] = [Verbatim(command)]
    for shell, form in windows_forms(command).items():
        lines += [*texts(f"In {shell}:"), Verbatim(form)]
    return Section("Reproducing this", (*lines, *texts(f"Software: {versions}.", *files)), "18f (part)")
