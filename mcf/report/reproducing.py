"""The section that says how to get a report again."""

from collections.abc import Mapping

from mcf.project.record import software
from mcf.project.shells import windows_forms
from mcf.project.source import base_names
from mcf.views.sections import Section, Text, Verbatim, texts


def reproducing(command: str, sha256: Mapping[str, str]) -> Section:
    """`sha256` has a digest for each file that was read."""
    versions = ", ".join(f"{name} {version}" for name, version in software().items())
    files = [f"SHA-256 of {name}: {sha256[path]}" for path, name in base_names(sha256).items()]
    lines: list[Text | Verbatim] = [Verbatim(command)]
    for shell, form in windows_forms(command).items():
        lines += [*texts(f"In {shell}:"), Verbatim(form)]
    return Section("Reproducing this", (*lines, *texts(f"Software: {versions}.", *files)), "18f (part)")
