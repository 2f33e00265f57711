"""Which sheet of a workbook holds the values, where a larger one only describes them."""

import re
from collections.abc import Mapping, Sequence
from typing import TypeAlias

Head: TypeAlias = Sequence[Sequence[object]]
HEAD_ROWS, HEAD_COLUMNS = 80, 300
_NUMBER = re.compile(r"-?\d[\d.,]*")


def values_sheet(largest: str, heads: Mapping[str, Head], areas: Mapping[str, int]) -> str:
    """`heads` has the first rows of each sheet. Of versions of one table, the first is taken: raw values lead."""
    sizes = {name: _share_measured(head) * areas[name] for name, head in heads.items()}
    best = next(name for name, size in sizes.items() if size >= 0.9 * max(sizes.values()))
    if sizes[best] <= 1.5 * sizes[largest]:
        return largest
    is_prose = not sizes[largest] and _share_filled(heads[largest]) < 0.25
    return best if is_prose or _describes(heads[largest], heads[best]) else largest


def _share_measured(head: Head) -> float:
    """The share of columns that hold varied numbers, as flags and codes do not."""
    varied = 0
    for column in zip(*(row[:HEAD_COLUMNS] for row in head), strict=True):
        numbers = [cell for cell in column if type(cell) in (int, float) or _NUMBER.fullmatch(str(cell))]
        varied += len(set(numbers)) > max(2, len(numbers) / 4)
    return varied / len(head[0][:HEAD_COLUMNS])


def _share_filled(head: Head) -> float:
    return sum(cell != "" for row in head for cell in row) / (len(head) * len(head[0]))


def _describes(sheet: Head, values: Head) -> bool:
    """Whether one of the sheet's columns lists the samples or the features of the other."""
    names = {cell for at, row in enumerate(values) for cell in (row if at < 20 else row[:5])}
    for column in zip(*(row[:20] for row in sheet), strict=True):
        filled = [cell for cell in column if cell != ""]
        shared = names.intersection(filled)
        is_key = any(isinstance(cell, str) for cell in shared) and len(set(filled)) > 0.8 * len(filled)
        if is_key and len(shared) >= max(3, len(filled) / 2):
            return True
    return False
