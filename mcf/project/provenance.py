"""Where a study's patients came from."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from mcf.cohort.cohort import Cohort
from mcf.findings import Finding
from mcf.memory import size_of
from mcf.project.fingerprint import analysed_digest, fingerprint
from mcf.project.record import Input
from mcf.project.source import Source


@dataclass(frozen=True, eq=False)
class Provenance:
    """A cohort, and how it was read."""

    cohort: Cohort
    source: Source
    sha256: Mapping[str, str]
    description: str
    reading_findings: tuple[Finding, ...]
    file_order: bool = False

    def in_file_order(self) -> "Provenance":
        return replace(self, cohort=self.cohort.in_file_order(), file_order=True)

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.reading_findings + self.cohort.findings

    @cached_property
    def size(self) -> int:
        return size_of(self.cohort)

    @cached_property
    def input(self) -> Input:
        return Input(
            self.source,
            self.cohort.question,
            dict(self.sha256),
            analysed_digest(self.cohort),
            self.file_order,
            fingerprint(self.cohort),
        )
