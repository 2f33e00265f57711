"""Tell titles, headers and units from data. Each function gets rows that are not empty."""

import numpy as np

from mcf.arrays import Flags
from mcf.tables.cells import Cells, Kind
from mcf.tables.described_header import describing_rows, names_row
from mcf.tables.grid import BLANK, Codes
from mcf.tables.names import is_in_series, names_an_id

ROWS_TO_JUDGE = 200
_MAX_HEADER_ROWS = 3
_VALUE = Kind.NUMERIC | Kind.DATE


def title_rows(head: Codes, cells: Cells) -> int:
    """How many rows come before the table."""
    filled = np.count_nonzero(head, axis=1)
    values = np.count_nonzero(cells.kinds[head] & _VALUE, axis=1)
    first = int(np.argmax(filled > max(np.quantile(filled, 0.9), filled[:20].max() if len(head) < 20 else 0) / 2))
    # A fuller row of distinct names, with values under it, outranks a wordy title.
    for row in range(first + 1, min(first + 30, len(head) - 1)):
        follows_comment = _is_comment(head[row - 1], cells) and filled[row] >= np.median(filled)
        is_fuller = filled[row] > filled[:row].max() or follows_comment
        if is_fuller and not values[row] and values[row + 1 :].any() and _is_distinct(head[row], cells):
            first = row
    if first and not is_header(head[first:], cells):
        # With no header here, the thin rows above are data or a header that names few columns.
        while first and filled[first - 1] > 1 and not _is_comment(head[first - 1], cells):
            if not values[first - 1] and filled[first - 1] <= 2:
                break
            first -= 1
    return names_row(head, cells, first)


def _is_comment(row: Codes, cells: Cells) -> bool:
    first = cells.words.at(row[row != BLANK][:1])[0]
    return first.startswith(("# ", "##", "//")) or first.endswith(":")


def _is_distinct(row: Codes, cells: Cells) -> bool:
    names = cells.words.at(row[row != BLANK])
    return len(set(names)) > 0.8 * len(names)


def _value_columns(body: Codes, cells: Cells) -> Flags:
    kinds = cells.kinds[body[:ROWS_TO_JUDGE]]
    return np.count_nonzero(kinds & _VALUE, axis=0) > np.count_nonzero(kinds == Kind.TEXT, axis=0)


def is_header(block: Codes, cells: Cells) -> bool:
    """Whether the first row names the columns. Names may be numbers, as for masses or time points."""
    if len(block) == 1:
        return True
    top, kinds = block[0], cells.kinds[block[0]]
    holds_values = _value_columns(block[1:], cells)
    words_over_values, is_value = np.count_nonzero(holds_values & (kinds == Kind.TEXT)), kinds & _VALUE > 0
    if words_over_values and (words_over_values >= is_value.sum() / 4 or _is_distinct(top[is_value], cells)):
        return True
    strangers, regulars = _tops_of_categories(block, cells, np.flatnonzero(~holds_values)[:50])
    if not is_value.any():
        return regulars <= strangers
    if regulars > strangers:
        return False
    has_empty_corner = top[0] == BLANK and not holds_values[0] and block[1:ROWS_TO_JUDGE, 0].all()
    is_titled = (
        strangers > 0 or has_empty_corner or any(map(_names_samples, cells.words.at(top[kinds == Kind.TEXT][:50])))
    )
    return _is_a_sequence(cells.values[top[kinds & Kind.NUMBER > 0]]) or (is_titled and _is_distinct(top, cells))


def _names_samples(word: str) -> bool:
    return names_an_id(word) and not any(map(str.isdigit, word))


def _tops_of_categories(block: Codes, cells: Cells, columns: np.ndarray) -> tuple[int, int]:
    """Of the columns with few levels, how many have a top cell that is none of them, and how many one of them."""
    recurs = []
    for column in columns:
        top, *below = cells.words.at(block[:ROWS_TO_JUDGE, column])
        if top and len(set(below)) <= len(below) / 2:
            recurs.append(below.count(top) > (len(below) > 20))
    return recurs.count(False), recurs.count(True)


def _is_a_sequence(numbers: np.ndarray) -> bool:
    steps = np.diff(numbers)
    counts_up = len(numbers) >= 4 and numbers[0] in (0, 1) and (steps == 1).all()
    return bool(counts_up or (len(numbers) >= 8 and ((steps > 0).all() or (steps < 0).all())))


def header_depth(block: Codes, cells: Cells) -> int:
    """How many rows the header takes, with any units or sub-headings."""
    holds_values = _value_columns(block[_MAX_HEADER_ROWS:], cells)
    depth = 1
    while depth < min(_MAX_HEADER_ROWS, len(block)) and _is_more_header(block, depth, holds_values, cells):
        depth += 1
    return max(depth, 1 + len(describing_rows(block, cells)))


def _is_more_header(block: Codes, depth: int, holds_values: Flags, cells: Cells) -> bool:
    rows = block[depth:]
    kinds = cells.kinds[rows[0]]
    first, *others = cells.words.at(rows[:ROWS_TO_JUDGE, 0])
    if (kinds & _VALUE).any() or is_in_series(first, others):
        return False
    words = set(cells.words.at(rows[0, holds_values & (kinds == Kind.TEXT)]))
    # A first name that is merged down over the header's rows is no patient's ID.
    if kinds[0] == Kind.TEXT and rows[0, 0] == block[depth - 1, 0]:
        return bool(words) or first not in others
    return len(words) >= (2 if kinds[0] == Kind.TEXT else 1)


def header_names(header: Codes, cells: Cells, above: Codes | None) -> list[str]:
    """One name a column. A sub-heading replaces the heading of its group; a unit replaces nothing."""
    names = header[0]
    if above is not None and np.count_nonzero(above) > 1 and _could_be_names(above, cells):
        names = np.where(names == BLANK, above, names)
    for row in header[1:]:
        fills_blanks = ((names == BLANK) & (row != BLANK))[1:].any()
        if fills_blanks or (_is_distinct(row, cells) and not _is_distinct(names, cells)):
            names = np.where(row == BLANK, names, row)
    return cells.words.at(names)


def _could_be_names(row: Codes, cells: Cells) -> bool:
    return not (cells.kinds[row] & _VALUE).any() and not _is_comment(row, cells)


def is_rule(block: Codes, cells: Cells) -> Flags:
    """Which rows are dashes alone, as under a header. Where no number is due, "-" may be a negative result."""
    rows = np.arange(len(block))
    for column in block.T[:ROWS_TO_JUDGE]:
        rows = rows[(column[rows] == BLANK) | (cells.kinds[column[rows]] & Kind.DASH > 0)]
    rules = np.zeros(len(block), bool)
    if len(rows) and block.shape[1] > 1:
        is_dash = cells.kinds[block[rows]] & Kind.DASH > 0
        over_values = is_dash[:, _value_columns(block, cells)].any(axis=1)
        rules[rows] = (is_dash | (block[rows] == BLANK)).all(axis=1) & over_values
    return rules


def repeats_header(block: Codes, cells: Cells) -> Flags:
    repeats = np.zeros(len(block), bool)
    header, last = cells.words.at(block[0]), block[:, -1]
    if cells.kinds[last[0]] == Kind.TEXT and block.shape[1] > 1:
        rows = np.flatnonzero(cells.kinds[last] == Kind.TEXT)[1:]
        rows = rows[np.asarray(cells.words.take(last[rows]).text.to_pandas() == header[-1])]
        repeats[[row for row in rows if cells.words.at(block[row]) == header]] = True
    return repeats
