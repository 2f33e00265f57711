"""What goes into the reader, and what comes out."""

from dataclasses import dataclass, field

import pandas as pd

from mcf.findings import Finding
from mcf.settings.reading import ReadOptions


@dataclass(frozen=True, eq=False)
class Reading:
    """A typed table, one row per sample, with the story of how it was read."""

    table: pd.DataFrame
    name: str
    description: str
    options: ReadOptions = field(default_factory=ReadOptions)
    sheets: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()
