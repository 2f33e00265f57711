"""The table that a visitor works on, with the bytes that it was read from, so that a guess can be overridden."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from threading import Lock

import pandas as pd

from mcf.cohort.cohort import build_cohort
from mcf.cohort.examples import EXAMPLES
from mcf.cohort.question import Question, class_counts, resolve_outcome
from mcf.errors import InputError
from mcf.memory import MB, size_of
from mcf.project.provenance import Provenance
from mcf.project.source import EXAMPLE_PREFIX, Source, read_example, read_source
from mcf.tables import Reading, read_bytes
from mcf.tables.column import Column
from mcf.tables.columns import require_columns

# Reading takes several times a file's size for a moment, so large files take turns.
_LARGE_READ, LARGE_BYTES = Lock(), 10 * MB

BUILT_TABLE = "patient-table.csv"


@dataclass(frozen=True, eq=False)
class Dataset:
    source: Source
    files: Mapping[str, bytes]
    reading: Reading
    # Tells apart the tables built from events, which have no file of their own.
    build: str = ""

    @classmethod
    def read(cls, source: Source, files: Mapping[str, bytes], known: Sequence[Column] = ()) -> "Dataset":
        with _LARGE_READ if sum(map(len, files.values())) > LARGE_BYTES else Lock():
            return cls(
                source, files, read_source(source, lambda name, options: read_bytes(files[name], name, options, known))
            )

    @property
    def is_public(self) -> bool:
        """Whether this is a built-in example itself, with nothing of a visitor's in it."""
        return not self.files and self.source.example is not None

    @cached_property
    def sha256(self) -> dict[str, str]:
        return {name: hashlib.sha256(content).hexdigest() for name, content in self.files.items()}

    @property
    def key(self) -> tuple:
        return (self.source, self.build, *self.sha256.values())

    @cached_property
    def size(self) -> int:
        return 0 if self.is_public else size_of(self.reading.table) + sum(map(len, self.files.values()))

    @cached_property
    def column_names(self) -> list[str]:
        return self.reading.table.columns.tolist()

    @cached_property
    def has_times(self) -> bool:
        return any(dtype.kind in "Mm" for dtype in set(self.reading.table.dtypes))

    def cells(self, column: str) -> pd.Series:
        require_columns(self.reading.table, [column])
        return self.reading.table[column]

    def classes(self, column: str) -> pd.Series:
        return class_counts(self.cells(column))

    def sides(self, question: Question) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The positive and the negative classes that a cohort would use, or those asked for if it cannot."""
        try:
            outcome = resolve_outcome(self.reading.table, question)
        except InputError:
            return question.positive, question.negative
        return outcome.positives, outcome.negatives

    def ask(self, question: Question) -> Provenance:
        usual = self.is_public and question == EXAMPLES[str(self.source.example)].question
        return self._usual_answer if usual else self._answer(question)

    @cached_property
    def _usual_answer(self) -> Provenance:
        """A whole class asks an example's own question."""
        return self._answer(EXAMPLES[str(self.source.example)].question)

    def _answer(self, question: Question) -> Provenance:
        reading = self.reading
        cohort = build_cohort(reading.table, question)
        return Provenance(cohort, self.source, self.sha256, reading.description, reading.findings)


@cache
def example_dataset(key: str) -> Dataset:
    return Dataset(Source(EXAMPLE_PREFIX + key), {}, read_example(key))
