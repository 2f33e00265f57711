"""Turn a table whose samples are in columns."""

import re
from dataclasses import dataclass

import numpy as np

from mcf.errors import InputError
from mcf.findings import Finding
from mcf.tables.cells import Cells
from mcf.tables.grid import Codes, pick
from mcf.tables.matrix import FEATURE, SampleColumns, describe_features
from mcf.tables.names import sounds_like
from mcf.tables.wording import counted, listed, quoted


@dataclass(frozen=True)
class Turned:
    """A name, a label and a unit for each column of `codes`, which has a row for each sample."""

    names: list[str]
    labels: list[str]
    units: list[str]
    codes: Codes
    findings: tuple[Finding, ...]


def turn(block: Codes, cells: Cells, matrix: SampleColumns, names_column: str | None) -> Turned:
    if not len(matrix.samples):
        raise InputError("No column holds a sample's values. Say which are the sample columns, or that each is a row.")
    header, first = matrix.header, max(int(matrix.samples[0]), 1)
    others = np.delete(np.arange(block.shape[1]), matrix.samples)
    described = others[(others < first) | (others >= block.shape[1] - 20)]
    names, labels, units, key = describe_features(block[header:, described], cells, names_column)
    above = [next(filter(None, cells.words.at(row[:first])[::-1]), "") for row in block[: header + 1]]
    above[header] = _header_name(block, cells, matrix, key, above[header])
    rest = [heading for heading in cells.words.at(block[header, others]) if heading != key]
    blank = [""] * len(above)
    codes = pick(block, matrix.samples, axis=1).T
    return Turned(above + names, blank + labels, blank + units, codes, _findings(matrix, key, rest))


def _header_name(block: Codes, cells: Cells, matrix: SampleColumns, key: str, corner: str) -> str:
    """The header names the samples, unless a row above does and it sorts them into groups."""
    headings = cells.words.at(block[matrix.header, matrix.samples])
    if matrix.header and len(set(headings)) < len(headings):
        # One cell may head both its row and its column, with a wide space between the two.
        parts = re.split(r"\s{2,}", corner)
        return parts[0] if len(parts) > 1 else "group"
    is_alone = matrix.samples[0] == 1 and not matrix.header
    return key if key and is_alone and not sounds_like(FEATURE, key) else "sample"


def _findings(matrix: SampleColumns, key: str, rest: list[str]) -> tuple[Finding, ...]:
    left_out = (
        f"The features are named by {quoted(key)}. Left out {counted(len(rest), 'column')} taken for no sample: "
        f"{listed(rest, 12)}. Set the names column or the sample columns to change that."
    )
    rivals = (
        f"Each sample has several columns. Is {quoted(matrix.measure)} the one to read? "
        f"If not, set the sample columns to one of {listed(f'*{name.strip()}*' for name in matrix.rivals)}."
    )
    return (
        *([Finding("annotation-columns", None, left_out)] if rest else []),
        *([Finding("other-measures", None, rivals)] if matrix.rivals else []),
    )
