"""Whether a table has its samples in columns, as omics tools save them."""

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from mcf.arrays import Flags, distinct_counts
from mcf.tables.cells import Cells, Kind
from mcf.tables.grid import Codes, Grid, both_ends, matches
from mcf.tables.labels import count_wanted
from mcf.tables.matrix import FEATURE
from mcf.tables.names import is_in_series, names_an_id, shapes, sounds_like
from mcf.tables.reading import ReadOptions
from mcf.tables.units import UNIT_PATTERN

_OUTCOME = r"(class|label|group|outcome|status|diagnosis|phenotype|condition|disease|response|target|sex|gender)s?|分组"
_SAMPLE = re.compile(r"(sample|patient|subject|gsm|srr|tcga)[\W_]?\w*\d.*|tcga-.*", re.IGNORECASE)
_UNIT = re.compile(rf"[(\[].*[)\]]|%|.*\w/[mdµμ]?l|{UNIT_PATTERN}", re.IGNORECASE)
_LOOK = 150
_TITLE_ROWS, _SIDE_COLUMNS = 20, 8
_MIN_SAMPLES = 4


def around_names(grid: Grid, wanted: Collection[str], options: ReadOptions) -> ReadOptions:
    """The header's row, or that the table is turned, from where the wanted names stand. The user's word holds."""

    def hits(line: Codes) -> int:
        return count_wanted(grid.words.at(line), wanted)

    rows = list(map(hits, grid.codes[:_TITLE_ROWS]))
    across = max(rows, default=0)
    sides = [] if across > 1 else [*grid.codes.T[:_SIDE_COLUMNS], grid.codes.T[-1]]
    down = max(map(hits, sides), default=0)
    if options.samples_in_columns is not None or not max(across, down):
        return options
    if down > across:
        return replace(options, samples_in_columns=True)
    if down == across and rows.index(across) > 0:
        return options
    header_row = rows.index(across) + 1 if options.header_row is None else options.header_row
    return replace(options, samples_in_columns=False, header_row=header_row)


def with_names_first(block: Codes, cells: Cells) -> Codes:
    """The block as it would be turned: the last column goes first, if it alone could name the rows."""
    if _could_name_rows(block[:, -1], cells) and not _could_name_rows(block[:, 0], cells):
        return np.roll(block, 1, axis=1)
    return block


def _could_name_rows(column: Codes, cells: Cells) -> bool:
    head = column[:_LOOK]
    names = cells.words.at(head)
    # Features may be numbered, as masses are, but an outcome's row has a name.
    are_words = (cells.kinds[head] == Kind.TEXT).mean() >= 0.8 or matches(cells.words.take(head).text, _OUTCOME).any()
    return bool(are_words and len(set(names)) >= 0.8 * len(names))


def lacks_row_names(block: Codes, cells: Cells) -> bool:
    """Whether the first column is one more sample: numbers, and in a row of labels one of those labels."""
    if _could_name_rows(block[:, 0], cells):
        return False
    rows = block[1:_LOOK][cells.kinds[block[1:_LOOK, 0]] == Kind.TEXT]
    return any(first in others for first, *others in map(cells.words.at, rows))


def _sample_columns(block: Codes, cells: Cells) -> tuple[int, int]:
    """Where the samples would start and stop: after the names, and between any columns of text about them."""
    kinds = cells.kinds[block[:_LOOK]]
    is_text = (np.count_nonzero(kinds == Kind.TEXT, axis=0) > len(kinds) / 2) & ~(kinds[1:] & Kind.NUMERIC).any(axis=0)
    is_text |= matches(cells.words.take(block[0]).text, "description")
    others = np.flatnonzero(~is_text[1:]) + 1
    return (int(others[0]), int(others[-1]) + 1) if len(others) else (1, block.shape[1])


def has_row_of_labels(block: Codes, cells: Cells) -> bool:
    """Whether a row, under a name of its own, sorts the columns into classes."""
    names, rest = _sample(block, cells)
    if rest.shape[1] < _MIN_SAMPLES or len(names) < 3 or len(set(names)) < 0.5 * len(names):
        return False
    is_number, is_text = cells.kinds[rest] & Kind.NUMBER > 0, cells.kinds[rest] == Kind.TEXT
    by_row, by_column = (_impurity(is_number[1:], is_text[1:], axis) for axis in (1, 0))
    if by_row > max(by_column, 0.02 * rest.size):
        return False
    is_named = [bool(re.fullmatch(_OUTCOME, name, re.IGNORECASE)) and names.count(name) == 1 for name in names]
    rows = [*np.flatnonzero(is_named), *(_wordy_rows(names, is_number, is_text) if by_row < by_column else ())]
    return any(names[row] and _are_classes(cells.words.at(rest[row])) for row in rows) or (
        _has_binary_row(cells.values[rest[1:]]) and _is_plain_matrix(block, cells)
    )


def has_features_down_the_side(block: Codes, cells: Cells) -> bool:
    """Whether a matrix with no outcome has the names of features on its rows, and of samples on top."""
    if not _is_plain_matrix(block, cells):
        return False
    (corner, *down), rest = _sample(block, cells)
    across = cells.words.at(rest[0])
    if sounds_like(FEATURE, corner) or all(map(_SAMPLE.fullmatch, across)):
        return not all(map(_SAMPLE.fullmatch, down))
    are_serial = len(across) >= 8 and len(shapes(across)) <= 2 and all(re.search(r"\d", name) for name in across)
    are_varied = len(shapes(down)) > len(down) / 2 and len(set(map(len, down))) > 5
    return are_serial and are_varied and not names_an_id(corner) and "name" not in corner.lower()


def _sample(block: Codes, cells: Cells) -> tuple[list[str], Codes]:
    """The first cells of some rows (both ends, and any named like an outcome) and a spread of their others."""
    is_text, wanted = cells.kinds[block[:, 0]] == Kind.TEXT, np.zeros(len(block), bool)
    wanted[is_text] = matches(cells.words.take(block[is_text, 0]).text, _OUTCOME)
    wanted &= np.cumsum(wanted) <= _LOOK
    wanted[:_LOOK] = wanted[-_LOOK:] = True
    start, stop = _sample_columns(block, cells)
    return cells.words.at(block[wanted, 0]), block[:, start : stop : (stop - start) // (2 * _LOOK) + 1][wanted]


def _wordy_rows(names: list[str], is_number: Flags, is_text: Flags) -> list[int]:
    is_wordy = (is_text.mean(axis=1) >= 0.25) & (is_number.sum(axis=1) <= is_text.sum(axis=1) / 10)
    rows = (np.flatnonzero(is_wordy[1:]) + 1).tolist()
    # A patient whose results all say "pending" is still named like the other patients.
    are_patients = len(rows) <= 2 and all(is_in_series(names[row], names[1:row] + names[row + 1 :]) for row in rows)
    return [] if are_patients else rows


def _impurity(is_number: Flags, is_text: Flags, axis: int) -> int:
    return int(np.minimum(is_number.sum(axis), is_text.sum(axis)).sum())


def _are_classes(labels: list[str]) -> bool:
    levels = {label.lower() for label in labels if label}
    are_units = sum(bool(_UNIT.fullmatch(level)) for level in levels - {"y", "g"}) > len(levels) / 3
    return 2 <= len(levels) <= max(2, len(labels) / 2) and not are_units


def _is_plain_matrix(block: Codes, cells: Cells) -> bool:
    """Distinct names down the side of nothing but numbers, with no column that could be an outcome."""
    names, rest = _sample(block, cells)
    if rest.shape[1] < _MIN_SAMPLES or len(names) < 4 or len(set(names)) < 0.8 * len(names):
        return False
    head = block[1:_LOOK]
    if (cells.kinds[head[:, 0]] == Kind.TEXT).mean() < 0.8 or (cells.kinds[rest[1:]] == Kind.TEXT).mean() > 0.01:
        return False
    start, stop = _sample_columns(block, cells)
    notes = (column[cells.kinds[column] == Kind.TEXT] for column in (*head.T[1:start], *head.T[stop:]))
    if any(0 < len(set(cells.words.at(note))) <= len(note) / 2 for note in notes):
        return False
    # The ends of the table are where an outcome sits, and where a rare one may be missed by a sample of rows.
    ends = block[1:, both_ends(range(start, stop), 10)]
    spread = block[1 :: len(block) // _LOOK + 1]
    return not any((_level_counts(cells.values[part].T) == 2).any() for part in (ends, spread))


def _has_binary_row(values: np.ndarray) -> bool:
    levels = _level_counts(values)
    is_binary = (levels == 2) & (np.isin(values, (-1, 0, 1, 2)) | np.isnan(values)).all(axis=1)
    return bool(values.shape[1] >= 6 and is_binary.any() and np.median(levels) > min(values.shape[1] / 2, 20))


def _level_counts(values: np.ndarray) -> np.ndarray:
    return distinct_counts(np.sort(values, axis=1).T)
