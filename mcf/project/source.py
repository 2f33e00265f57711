"""Where a table comes from, in enough detail to read it again."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from mcf.cohort.examples import EXAMPLES, shared_sample
from mcf.errors import InputError
from mcf.tables import Reading, ReadOptions, join, read_path
from mcf.tables.column import Column
from mcf.tables.companions import OpenFile, read_together, value_options
from mcf.tables.reader import table_with_warnings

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
    if source.example is None:
        first = OpenFile.of(partial(read, source.table), source.options)
    else:
        first = OpenFile(read_example(source.example))
    if source.join is None:
        return first.reading
    second = OpenFile.of(partial(read, source.join), replace(value_options(source.options), sheet=source.join_sheet))
    left, right = read_together([first, second])
    return join(left, right, source.on, source.join_on)


def read_joined(
    table: str | os.PathLike[str],
    join: str | os.PathLike[str],
    *,
    on: str | None = None,
    join_on: str | None = None,
    join_sheet: str | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Read two files alike and join them, as `--join` does. `options` are those of `read_table`."""
    source = Source(os.fspath(table), ReadOptions(**options), os.fspath(join), join_sheet, on, join_on)
    return table_with_warnings(read_source(source))


def read_example(key: str) -> Reading:
    if key not in EXAMPLES:
        raise InputError(f"There is no example '{key}'. Choose from {', '.join(EXAMPLES)}.")
    return Reading(shared_sample(key).table.copy(deep=False), EXAMPLES[key].label, EXAMPLES[key].description)
