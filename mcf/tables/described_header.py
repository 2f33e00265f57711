"""Rows around the header that describe each column: its longer name, its unit, its class or its limits."""

import re

import numpy as np

from mcf.tables.cells import Cells, Kind
from mcf.tables.grid import BLANK, Codes
from mcf.tables.names import names_a_record, names_a_unit, shapes, sounds_like
from mcf.tables.units import UNIT_PATTERN

# What is said of a measurement, and never of a sample.
_OF_MEASUREMENTS = re.compile(
    r"units?|([lu]?lo[dq]|(detection|quantification)limit|limitof(detection|quantification))((calc|op|\d|[uµμnmp][mg])\w*)?"
    r"|success(rate)?|occurrences|(reference|normal)range|missing(data)?freq(uency)?"
)
_OF_EITHER = re.compile(r"(sub|super)?(group|class|pathway)|category|panel|method|hmdb(id)?|kegg|uniprot(id)?|cas")
_UNIT = re.compile(rf"%|{UNIT_PATTERN}|[µμun]m|(10\S+|fl|pg)/\w+", re.IGNORECASE)
_MAX_ROWS, _LOOK = 25, 200


def names_row(head: Codes, cells: Cells, first: int) -> int:
    """The header, where `first` is a row of longer names that leaves the ID's column to the next."""
    if first + 2 >= len(head):
        return first
    top, under = head[first], head[first + 1]
    fills_in = cells.words.at(under[(top == BLANK) & (under != BLANK)][:5])
    is_full = (cells.kinds[under] == Kind.TEXT).sum() >= 0.8 * np.count_nonzero(top)
    is_names = is_full and not (cells.kinds[under] & Kind.NUMERIC).any()
    return first + bool(is_names and any(map(names_a_record, fills_in)))


def describing_rows(block: Codes, cells: Cells) -> list[str]:
    """What each row right under the header says of the columns, as far as such rows go."""
    stubs, count = [], 0
    for at, row in enumerate(block[1 : min(_MAX_ROWS, len(block) - 2)], 1):
        column = int(np.argmax(row != BLANK))
        stub, *below = cells.words.at(block[at : at + _LOOK, column])
        if cells.kinds[row[column]] != Kind.TEXT or stub in below:
            break
        later = [name for name in below[len(below) // 2 :] if name]
        is_known = sounds_like(_OF_MEASUREMENTS, stub) or sounds_like(_OF_EITHER, stub)
        is_odd = not any(map(str.isdigit, stub)) and all("9" in shape for shape in shapes(later))
        if not is_known and not is_odd:
            break
        stubs.append(stub)
        count = at if is_known else count
    return stubs[:count]


def describes_measurements(block: Codes, cells: Cells) -> bool:
    """Whether the rows under the header show that the columns are no samples."""
    return any(sounds_like(_OF_MEASUREMENTS, stub) for stub in describing_rows(block, cells))


def units_in(rows: Codes, cells: Cells) -> list[str]:
    """Each column's unit, from the first of these rows that is one of units. Empty if none is."""
    for row in rows:
        texts = [re.sub(r"^[(\[](.*)[)\]]$", r"\1", text) for text in cells.words.at(row)]
        texts = [text if kind == Kind.TEXT else "" for text, kind in zip(texts, cells.kinds[row], strict=True)]
        filled = list(filter(None, texts))
        if filled and names_a_unit(filled[0]):
            return ["" if names_a_unit(text) else text for text in texts]
        if sum(bool(_UNIT.fullmatch(text)) for text in filled) > max(len(filled) / 2, len(row) / 10):
            return [text if _UNIT.fullmatch(text) else "" for text in texts]
    return []


def labels_in(above: Codes | None, header: Codes, cells: Cells) -> list[str]:
    """Each column's longer name, from a row over the header that has one for most of them."""
    if above is None or (cells.kinds[above] == Kind.TEXT).mean() < 0.7:
        return []
    labels = cells.words.at(np.where(header == BLANK, BLANK, above))
    filled = list(filter(None, labels))
    return labels if len(filled) > 2 and len(set(filled)) > 0.8 * len(filled) and above[-1] != BLANK else []
