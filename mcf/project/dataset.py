"""A table with its recipe and the bytes that it was read from, so that it can be read again another way."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache, cached_property, partial
from threading import Lock

import pandas as pd

from mcf.cohort.building import build_cohort, pose
from mcf.cohort.examples import EXAMPLES
from mcf.cohort.question import Question, class_counts, resolve_outcome
from mcf.errors import InputError
from mcf.execution.aside import aside, goes_aside
from mcf.memory import MB, size_of
from mcf.project.provenance import Provenance
from mcf.project.reading import Read, read_example, read_source
from mcf.project.source import EXAMPLE_PREFIX, Source, base_name
from mcf.saving import digest
from mcf.tables import Reading, ReadOptions, read_bytes
from mcf.tables.column import Column
from mcf.tables.columns import require_columns
from mcf.tables.wording import listed

# Reading takes several times a file's size for a moment, so large files take turns.
_LARGE_READ, LARGE_BYTES = Lock(), 10 * MB


@dataclass(frozen=True, eq=False)
class Dataset:
    source: Source
    files: Mapping[str, bytes]
    reading: Reading

    @classmethod
    def read(cls, source: Source, files: Mapping[str, bytes], known: Sequence[Column] = ()) -> "Dataset":
        """`files` has the content under each of the source's names. Any others are let go."""
        if missing := [name for name in source.files if name not in files]:
            raise InputError(f"This table also needs {listed(missing)}.")
        used = {name: files[name] for name in source.files}
        return cls(source, used, read_aside(partial(read_source, source), used, known))

    @property
    def is_public(self) -> bool:
        """Whether this is a built-in example itself, with nothing of a visitor's in it."""
        return self.source.example in EXAMPLES and not self.source.joins

    @cached_property
    def sha256(self) -> dict[str, str]:
        return {name: digest(content) for name, content in self.files.items()}

    @cached_property
    def key(self) -> str:
        """The same for the same recipe and files, in any process."""
        return self._digest(self.source)

    @cached_property
    def origin(self) -> str:
        """What makes it another table: another first file, or another build. Joins and reading options do not."""
        return self._digest(replace(self.source, joins=()) if self.source.events else Source(self.source.table))

    def shares_patients(self, other: "Dataset") -> bool:
        """Whether both come from the same first file, under whichever name."""
        firsts = [[each.sha256[name] for name in each.source.files[:1]] for each in (self, other)]
        return self.origin == other.origin or firsts[0] == firsts[1] != []

    def _digest(self, source: Source) -> str:
        recipe = json.dumps([asdict(source), [self.sha256[name] for name in source.files]], sort_keys=True)
        return digest(recipe.encode())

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
        if goes_aside(self.size):
            # Every page asks again while a question is refused, and that should not cost a copy of the table.
            pose(reading.table, question)
        cohort = aside(partial(build_cohort, reading.table, question), self.size)
        source = self.source.settled(reading.options)
        return Provenance(cohort, source, self.sha256, reading.description, reading.findings)


def read_aside(recipe: Callable[[Read], Reading], files: Mapping[str, bytes], known: Sequence[Column] = ()) -> Reading:
    size = sum(map(len, files.values()))
    with _LARGE_READ if size > LARGE_BYTES else Lock():
        return aside(partial(recipe, partial(_read_file, files, known)), size)


def _read_file(files: Mapping[str, bytes], known: Sequence[Column], name: str, options: ReadOptions) -> Reading:
    return read_bytes(files[name], base_name(name), options, known)


@cache
def example_dataset(key: str) -> Dataset:
    return Dataset(Source(EXAMPLE_PREFIX + key), {}, read_example(key))
