"""A GEO series matrix: `!Sample_` lines about the samples, then a row for each probe."""

from collections import defaultdict

import numpy as np

from mcf.errors import InputError
from mcf.findings import Finding
from mcf.tables.exports.export import first_cell, tidied, under_names, with_words
from mcf.tables.formats import Contents
from mcf.tables.grid import BLANK, Codes, Words
from mcf.tables.wording import counted, listed

_BEGIN, _END, _SAMPLE = "!series_matrix_table_begin", "!series_matrix_table_end", "!Sample_"
_ID = "geo_accession"
# The other lines are protocols, contacts and dates of submission.
_ABOUT_PATIENTS = (_ID, "title", "source_name", "characteristics", "description")


def read_geo(contents: Contents, keeps_all: bool = False) -> Contents | None:
    if not first_cell(contents).startswith(("!Series_", _SAMPLE, _BEGIN)):
        return None
    codes, words = contents.grid.codes, contents.grid.words
    starts = words.at(codes[:, 0])
    if _BEGIN not in starts or _END not in starts:
        raise InputError(f"The series matrix has no line {_END}, so it seems cut short. Download it again.")
    begin, end = starts.index(_BEGIN), starts.index(_END)
    lines = [(starts[row].removeprefix(_SAMPLE), row) for row in range(begin) if starts[row].startswith(_SAMPLE)]
    header = dict(lines).get(_ID, begin + 1)
    width = np.count_nonzero(codes[header])
    samples = words.at(codes[header, 1:width])
    if end > begin + 1 and words.at(codes[begin + 1, 1:width]) != samples:
        raise InputError("The series matrix lists other samples over its values than in its head. Download it again.")
    kept = [(name, row) for name, row in lines if keeps_all or name.startswith(_ABOUT_PATIENTS)]
    about = {_ID: samples} | _sample_columns(kept, codes[:, 1:width], words)
    probes = begin + 2 + np.flatnonzero(codes[begin + 2 : end, 0] != BLANK)
    words, cells = with_words(words, [cell for column in about.values() for cell in column])
    body = np.vstack([cells.reshape(len(about), -1), codes[probes, 1:width]]).T
    grid = under_names([*about, *(starts[row] for row in probes)], body, words)
    left_out = [name for name, row in lines if (name, row) not in kept]
    return tidied(contents, grid, findings=_remarks(left_out, len(probes)))


def _sample_columns(lines: list[tuple[str, int]], codes: Codes, words: Words) -> dict[str, list[str]]:
    """A characteristic goes by its key, not its line: GEO moves a sample's up where it lacks one."""
    found: dict[str, list[list[str]]] = defaultdict(lambda: [[] for _ in range(codes.shape[1])])
    for line, row in lines:
        for sample, cell in enumerate(words.at(codes[row])):
            name, value = _characteristic(line, cell) if line.startswith("characteristics") else (line, cell)
            if value:
                found[name][sample].append(value)
    return {name: ["; ".join(values) for values in column] for name, column in found.items()}


def _characteristic(line: str, cell: str) -> tuple[str, str]:
    key, colon, value = cell.partition(": " if ": " in cell else ":")
    if not colon or not key.strip():
        return line, cell
    channel = line.rpartition("_")[2]
    return key.strip() + ("" if channel in ("ch1", line) else f" {channel}"), value.strip()


def _remarks(left_out: list[str], probes: int) -> list[Finding]:
    said = []
    if left_out:
        said.append(
            f"Left out {counted(len(left_out), 'line')} about the submission: {listed(left_out, 3)}. "
            "To keep them, read it as a GEO series matrix with every line."
        )
    if not probes:
        said.append("This series matrix describes its samples but holds no values. Join the series' file of counts.")
    return [Finding("geo", None, message) for message in said]
