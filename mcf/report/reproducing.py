"""The section that ends every report."""

from collections.abc import Mapping

from mcf.project.record import software
from mcf.views.sections import Section, Verbatim, texts

UNKNOWABLE = (
    "The table cannot tell the study's setting, dates, eligibility, treatments, ethical approval or funding. "
    "Add those yourself."
)


def reproducing(command: str, sha256: Mapping[str, str] | None) -> Section:
    """`sha256` has a digest for each file that was read, and is None where there is no table."""
    versions = ", ".join(f"{name} {version}" for name, version in software().items())
    files = [] if sha256 is None else [*(f"SHA-256 of {name}: {own}" for name, own in sha256.items()), UNKNOWABLE]
    return Section("Reproducing this", (Verbatim(command), *texts(f"Software: {versions}.", *files)), "18f")
