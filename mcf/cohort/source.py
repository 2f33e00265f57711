"""Where a table comes from, in enough detail to read it again."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from mcf.cohort.examples import EXAMPLES, shared_sample
from mcf.errors import InputError
from mcf.tables import Reading, ReadOptions, join, read_path
from mcf.tables.column import Column

EXAMPLE_PREFIX = "example:"


@dataclass(frozen=True)
class Source:
    """A file or `example:KEY`, and perhaps a second file, joined where `on` equals its `join_on`."""

    table: str
    options: ReadOptions = field(default_factory=ReadOptions)
    join: str | None = None
    join_sheet: str | None = None
    on: str | None = None
    join_on: str | None = None

    @property
    def example(self) -> str | None:
        return self.table.removeprefix(EXAMPLE_PREFIX) if self.table.startswith(EXAMPLE_PREFIX) else None


def read_source(
    source: Source, read: Callable[[str, ReadOptions], Reading] | None = None, known: Sequence[Column] = ()
) -> Reading:
    """`read` gets a file by its name: from disk, unless another way is given."""
    read = read or (lambda name, options: read_path(Path(name), options, known))
    reading = read(source.table, source.options) if source.example is None else read_example(source.example)
    if source.join is None:
        return reading
    return join(reading, read(source.join, ReadOptions(sheet=source.join_sheet)), source.on, source.join_on)


def read_example(key: str) -> Reading:
    if key not in EXAMPLES:
        raise InputError(f"There is no example '{key}'. Choose from {', '.join(EXAMPLES)}.")
    return Reading(shared_sample(key).table.copy(deep=False), EXAMPLES[key].label, EXAMPLES[key].description)
