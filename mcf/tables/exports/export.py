"""What a reader of exports is, and the plain table that it gives."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from mcf.findings import Finding
from mcf.tables.formats import Contents
from mcf.tables.grid import BLANK, TEXT, Codes, Grid, Words, joined_words, matches, text_words


@dataclass(frozen=True)
class Export:
    """`read` gives None unless the file has its marks, and must be quick to say so: it sees every file.

    Otherwise it gives `tidied` contents. `contents.options.read_as` is set where the user chose this reader.
    """

    # As it stands in the menu, and after "Read as".
    name: str
    read: Callable[[Contents], Contents | None]
    # False for another reading of the same format, such as one that leaves nothing out.
    is_guessed: bool = True


def tidied(
    contents: Contents,
    grid: Grid,
    labels: Mapping[str, str] | None = None,
    units: Mapping[str, str] | None = None,
    findings: Iterable[Finding] = (),
) -> Contents:
    """The file as `grid`, which has one row of names and then a row for each sample."""
    return replace(
        contents,
        grid=grid,
        display_names={**contents.display_names, **(labels or {})},
        units={**contents.units, **(units or {})},
        findings=(*contents.findings, *findings),
    )


def with_words(words: Words, texts: Sequence[str]) -> tuple[Words, Codes]:
    """The words with some more, and the codes of those. No code that was in use changes."""
    added, first = text_words(pa.array(texts, TEXT)), len(words.stored)
    if len(words.text) < first:
        words = words.take(np.arange(first))
    codes = np.arange(first, first + len(texts), dtype=np.min_scalar_type(first + len(texts)))
    codes[np.array([not text.strip() for text in texts], bool)] = BLANK
    return joined_words([words, added]), codes


def under_names(names: Sequence[str], body: Codes, words: Words) -> Grid:
    words, header = with_words(words, names)
    return Grid(np.vstack([header, body]), words)


def first_cell(contents: Contents) -> str:
    codes = contents.grid.codes
    return contents.grid.words.at(codes[0, :1])[0] if codes.size else ""


def body_rows(codes: Codes) -> Codes:
    """The rows under the first that are not empty."""
    return codes[1:][codes[1:].any(axis=1)]


def without_words(block: Codes, words: Words, pattern: str) -> tuple[Codes, int]:
    """The block with blanks for the cells that match, and how many those are."""
    is_gap = matches(words.take(block.ravel()).written(), pattern).reshape(block.shape)
    return np.where(is_gap, BLANK, block), int(is_gap.sum())


def distinct_labels(names: Sequence[str], labels: Sequence[str]) -> dict[str, str]:
    """Each name's label, if it has one. Features that share a label are told apart by their names."""
    counts = Counter(labels)
    pairs = zip(names, labels, strict=True)
    return {name: label if counts[label] == 1 else f"{label} ({name})" for name, label in pairs if label}
