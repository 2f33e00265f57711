"""Files that are used together are read alike: a joined file, or logs and their patients."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from mcf.findings import Finding
from mcf.tables.column import columns_of, described, descriptions
from mcf.tables.columns import as_numbers
from mcf.tables.reading import Reading, ReadOptions
from mcf.tables.wording import quoted

# For each option, the finding by which the reader says that a file leaves it open.
_DOUBTS = {"day_first": "ambiguous-date", "decimal": "ambiguous-number"}
_MEANINGS: dict[Any, str] = {
    True: "the day before the month",
    False: "the month before the day",
    ".": "decimal points",
    ",": "decimal commas",
}


@dataclass(frozen=True, eq=False)
class OpenFile:
    """A file as read on its own, and the way to read it again. A table with no file has none."""

    reading: Reading
    options: ReadOptions = field(default_factory=ReadOptions)
    read: Callable[[ReadOptions], Reading] | None = None

    @classmethod
    def of(cls, read: Callable[[ReadOptions], Reading], options: ReadOptions) -> "OpenFile":
        return cls(read(options), options, read)


def value_options(options: ReadOptions) -> ReadOptions:
    """Those that say what a cell means. The rest describe one file's layout."""
    return ReadOptions(
        decimal=options.decimal, day_first=options.day_first, gaps=options.gaps, guess_gaps=options.guess_gaps
    )


def read_together(files: Sequence[OpenFile], as_written: Sequence[Collection[str]] = ()) -> list[Reading]:
    """What one file leaves open is settled by the others. `as_written` has the first files' columns to keep as text."""
    texts = [*as_written, *[()] * (len(files) - len(as_written))]
    return [_read_again(file, _settled_by(files, file), names) for file, names in zip(files, texts, strict=True)]


def _settled_by(files: Sequence[OpenFile], file: OpenFile) -> dict[str, Any]:
    doubts = [option for option in _DOUBTS if _doubts(file.reading, option)]
    shown = {option: {_shown(other.reading, option) for other in files} - {None} for option in doubts}
    return {option: answers.pop() for option, answers in shown.items() if len(answers) == 1}


def _doubts(reading: Reading, option: str) -> bool:
    return any(finding.code == _DOUBTS[option] for finding in reading.findings)


def _shown(reading: Reading, option: str) -> Any:
    """The file's own answer, or None. Whole numbers, and those of a workbook, show no decimal mark."""
    answer = None if _doubts(reading, option) else getattr(reading.options, option)
    if answer != ".":
        return answer
    columns = (column for _, column in reading.table.iloc[:1000, :200].items() if column.dtype.kind in "fO")
    has_fractions = reading.options.separator and any((as_numbers(column) % 1 > 0).any() for column in columns)
    return answer if has_fractions else None


def _read_again(file: OpenFile, settled: dict[str, Any], texts: Collection[str]) -> Reading:
    if file.read is None or not (settled or texts):
        return file.reading
    options = replace(file.options, **settled, text_columns=(*file.options.text_columns, *texts))
    reading = file.read(options)
    # Text that is turned into numbers later needs the file's rules.
    known, decimal = columns_of(reading.table[list(texts)]), reading.options.decimal or "."
    written = {name: replace(column, decimal=decimal) for name, column in known.items()}
    remarks = (
        Finding("read-alike", None, f"{quoted(reading.name)} was read with {_MEANINGS[answer]}, like the other file.")
        for answer in settled.values()
    )
    doubts = [found for found in file.reading.findings if found.code == _DOUBTS["decimal"] and found.column in texts]
    table = described(reading.table, (descriptions(reading.table) | written).values())
    return replace(
        reading, table=table, findings=(*reading.findings, *remarks, *([] if "decimal" in settled else doubts))
    )
