"""Find the table in a grid: its header, its last row, and which way it runs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mcf.arrays import Ints
from mcf.errors import InputError
from mcf.findings import Finding, private
from mcf.tables import described_header, headers, matrix, orientation
from mcf.tables.cells import Cells, Kind
from mcf.tables.grid import BLANK, Codes, Grid, fill_down, pick, slabs
from mcf.tables.names import shapes
from mcf.tables.reading import ReadOptions
from mcf.tables.summary_rows import summary_rows
from mcf.tables.turned import turn
from mcf.tables.wording import counted, listed

_MAX_NOTE_ROWS = 30
_NO_HEADER = Finding(
    "no-header", None, "The first row looks like data, so the columns were numbered. Set the header row if it is not."
)
_TURNED = Finding(
    "samples-in-columns",
    None,
    "The rows look like features, so each column was read as a sample. Turn that off if not.",
)
_WHICH_WAY = Finding(
    "which-way",
    None,
    "Is each row a patient? It was read so, but the first headings speak of features. "
    "If the samples are in columns, turn that on.",
)
_PROSE = re.compile(r"^[#*†!(`注]|:$|[：，。]")
_SUMMARY = re.compile(
    r"((grand )?totals?|sum|summe|mean|average|avg|median|sd|std\.? ?dev|min|max|count|合计|总计|平均值?):?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Layout:
    """The names as written over one row per sample, and the options that would find them again."""

    names: list[str]
    codes: Codes
    options: ReadOptions
    findings: tuple[Finding, ...]
    # One for each name, or none at all.
    labels: Sequence[str] = ()
    units: Sequence[str] = ()


def find_layout(grid: Grid, cells: Cells, options: ReadOptions) -> Layout:
    if layout := _described_matrix(grid, cells, options):
        return layout
    rows, notes = _table_rows(grid, cells, options)
    findings = _left_out("note-rows", "under the table, as notes or totals", grid, cells, notes)
    block = _without_empty_columns(pick(grid.codes, rows, axis=0))
    has_header = headers.is_header(block, cells) if options.header_row is None else options.header_row > 0
    if grid.field_counts is not None:
        findings += _check_field_counts(grid.codes, rows, grid.field_counts[rows], has_header)
        block = _with_header_over_its_columns(block, grid.field_counts[rows]) if has_header else block
    turnable = orientation.with_names_first(block, cells)
    sideways, doubts = _is_sideways(turnable, cells, options.samples_in_columns)
    last_row = int(rows[-1]) + 1 if len(notes) else options.last_row or 0
    found = replace(options, header_row=int(rows[0]) + 1, last_row=last_row, samples_in_columns=sideways)
    if sideways:
        layout = _turned(_with_merges_across(grid, rows, cells) if grid.merged else turnable, cells, found)
    elif has_header:
        layout, body = _under_header(block, cells, found, grid, rows)
    else:
        guessed = (_NO_HEADER,) if options.header_row is None else ()
        layout = Layout(_numbered(grid.codes, rows), block, replace(found, header_row=0), guessed)
        body = rows
    if options.last_row != 0 and not sideways:
        layout = _without_summaries(layout, grid, cells, body)
    return replace(layout, findings=(*findings, *doubts, *layout.findings))


def _described_matrix(grid: Grid, cells: Cells, options: ReadOptions) -> Layout | None:
    """Features in rows, told by the headings of the columns that describe them."""
    if options.samples_in_columns is False or options.header_row == 0:
        return None
    head = np.flatnonzero(grid.codes[: max(matrix.HEAD_ROWS, options.header_row or 0)].any(axis=1))
    if options.header_row is None:
        header = matrix.feature_header(grid.codes[head], cells)
    else:
        header = next(iter(np.flatnonzero(head == options.header_row - 1).tolist()), None)
    if header is None:
        return None
    above = matrix.rows_above(grid.codes[head], cells, header)[0]
    header_row = int(head[header]) + 1
    if not options.samples_in_columns:
        # Most tables are turned down on their first rows alone.
        first = _without_empty_columns(grid.codes[head[header - above] :][: 5 * matrix.HEAD_ROWS])
        first = first[first.any(axis=1)]
        found = matrix.find_matrix(
            first, cells, above, matrix.rows_above(first, cells, above)[1], options.sample_columns
        )
        if not matrix.speaks_of_features(first, cells, found) or not matrix.are_alike(first, cells, found):
            return None
    elif not above and options.header_row is not None:
        return None
    body, notes = _table_rows(grid, cells, replace(options, header_row=header_row))
    findings = _left_out("note-rows", "under the table, as notes or totals", grid, cells, notes)
    rows = np.append(head[header - above : header], body)
    block = _with_merges_across(grid, rows, cells) if grid.merged else pick(grid.codes, rows, axis=0)
    block = _without_empty_columns(block)
    if grid.field_counts is not None:
        findings += _check_field_counts(grid.codes, body, grid.field_counts[body], True)
        block = block if above else _with_header_over_its_columns(block, grid.field_counts[body])
    last_row = int(rows[-1]) + 1 if len(notes) else options.last_row or 0
    settled = replace(options, header_row=header_row, last_row=last_row, samples_in_columns=True)
    layout = _turned(block if above else orientation.with_names_first(block, cells), cells, settled, above)
    said = () if options.samples_in_columns else (_TURNED,)
    return replace(layout, findings=(*findings, *layout.findings, *said))


def _without_summaries(layout: Layout, grid: Grid, cells: Cells, rows: Ints) -> Layout:
    summaries = summary_rows(layout.codes, cells)
    if not len(summaries):
        return layout
    kept = np.delete(np.arange(len(rows)), summaries)
    findings = _left_out("summary-rows", "as totals or averages of other rows", grid, cells, rows[summaries])
    # A last row of 0 would keep them.
    options = replace(layout.options, last_row=layout.options.last_row or int(rows[-1]) + 1)
    codes = pick(layout.codes, kept, axis=0)
    return replace(layout, codes=codes, options=options, findings=(*layout.findings, *findings))


def _with_merges_across(grid: Grid, rows: Ints, cells: Cells) -> Codes:
    """Where samples are in columns, a class merged over several holds for each."""
    codes = grid.codes.copy()
    fill_down(codes.T, ((first[::-1], last[::-1]) for first, last in grid.merged))
    return orientation.with_names_first(_without_empty_columns(pick(codes, rows, axis=0)), cells)


def _table_rows(grid: Grid, cells: Cells, options: ReadOptions) -> tuple[Ints, Ints]:
    """The rows of the table that are not empty, header included, and the rows of notes under it."""
    codes = grid.codes
    filled = np.concatenate([np.count_nonzero(codes[rows], axis=1) for rows in slabs(codes)])
    rows = np.flatnonzero(filled[: options.last_row or None])
    _require(len(rows) > 0)
    rows = rows[rows >= _first_row(codes, cells, rows, options.header_row)]
    # A file that stores columns has no place for notes.
    may_have_notes = options.last_row is None and grid.field_counts is not None
    notes = _note_rows(codes, cells, rows, filled) if may_have_notes else rows[:0]
    return rows[: len(rows) - len(notes)], notes


def _under_header(block: Codes, cells: Cells, options: ReadOptions, grid: Grid, rows: Ints) -> tuple[Layout, Ints]:
    """The layout, and the rows of the grid that it keeps."""
    depth = options.header_depth or headers.header_depth(block, cells)
    is_extra = headers.repeats_header(block, cells)
    is_extra[1:depth] = True
    is_rule = headers.is_rule(block, cells) & ~is_extra
    is_rule[0] = False
    body = np.flatnonzero(~is_extra & ~is_rule)[1:]
    _require(len(body) > 0)
    above = _row_above(grid, rows)
    # Rows that describe the columns never name them.
    names = headers.header_names(block[: 1 if described_header.describing_rows(block, cells) else depth], cells, above)
    labels, units = described_header.labels_in(above, block[0], cells), described_header.units_in(block[1:depth], cells)
    findings = _left_out("header-rows", "as more of the header", grid, cells, rows[is_extra])
    findings += _left_out("dash-rows", "of dashes alone", grid, cells, rows[is_rule])
    settled = replace(options, header_depth=depth)
    return Layout(names, pick(block, body, axis=0), settled, tuple(findings), labels, units), rows[body]


def _require(has_rows: bool) -> None:
    if not has_rows:
        raise InputError("The table has no rows of data. Check the file, the sheet and the header row.")


def _first_row(codes: Codes, cells: Cells, rows: Ints, header_row: int | None) -> int:
    if not header_row:
        head = rows[: headers.ROWS_TO_JUDGE]
        return int(head[headers.title_rows(codes[head], cells)])
    if header_row - 1 not in rows:
        raise InputError(f"Row {header_row:,} is empty, so it cannot be the header. Choose another row.")
    return header_row - 1


def _row_above(grid: Grid, rows: Ints) -> Codes | None:
    """The row over the header, in the table's columns, if the header has blanks that it might fill."""
    if rows[0] == 0 or grid.codes[rows[0]].all():
        return None
    return grid.codes[rows[0] - 1, pick(grid.codes, rows, axis=0).any(axis=0)]


def _numbered(codes: Codes, rows: Ints) -> list[str]:
    """Names by position, counting any empty column on the way, so that the 113th stays the 113th."""
    used = np.flatnonzero(pick(codes, rows, axis=0).any(axis=0))
    return [f"column_{position}" for position in used - used[0] + 1]


def _without_empty_columns(block: Codes) -> Codes:
    return block if block[0].all() else pick(block, np.flatnonzero(block.any(axis=0)), axis=1)


def _note_rows(codes: Codes, cells: Cells, rows: Ints, filled: Ints) -> Ints:
    """The rows at the end that are prose, totals, or a small block of text set off by an empty row."""
    width = filled[rows[: headers.ROWS_TO_JUDGE]].max()
    end, earliest = len(rows), max(2, len(rows) - _MAX_NOTE_ROWS)
    for at in range(earliest, len(rows)):
        is_set_off = rows[at] - rows[at - 1] > 1 and rows[at - 1] - rows[at - 2] == 1
        if is_set_off and filled[rows[at:]].max() <= width / 2 and _stands_out(codes, cells, rows[:at], rows[at]):
            end = at
            break
    while end > earliest and _is_note(codes, cells, rows[: end - 1], rows[end - 1], width):
        end -= 1
    return rows[end:]


def _first_cell(codes: Codes, cells: Cells, above: Ints, row: int) -> tuple[str, list[str]]:
    """A row's first cell if it is text ("" otherwise), and the cells above that in its column."""
    column = int(np.argmax(codes[row] != BLANK))
    first, *others = cells.words.at(codes[np.append(row, above[1:][-headers.ROWS_TO_JUDGE :]), column])
    return first if cells.kinds[codes[row, column]] == Kind.TEXT else "", others


def _stands_out(codes: Codes, cells: Cells, above: Ints, row: int) -> bool:
    first, others = _first_cell(codes, cells, above, row)
    return bool(first) and not shapes([first]) <= shapes(others)


def _is_note(codes: Codes, cells: Cells, above: Ints, row: int, width: int) -> bool:
    first, others = _first_cell(codes, cells, above, row)
    if width < 2 or not _stands_out(codes, cells, above, row):
        return False
    if _SUMMARY.fullmatch(first):
        could_be_a_name = first.lower() in ("min", "max") and others[-1].isalpha()
        return not could_be_a_name or bool(_SUMMARY.fullmatch(others[-1]))
    kinds = cells.kinds[codes[row][codes[row] != BLANK]]
    is_prose = bool(_PROSE.search(first)) or first.count(" ") > max(other.count(" ") for other in others)
    if len(kinds) == 1:
        return is_prose or len(first) > 2 * max(map(len, others))
    # A sentence that was cut at its commas.
    is_few_words = len(kinds) < width and not (kinds & Kind.NUMERIC).any()
    return is_prose and (is_few_words or len(kinds) <= width / 4)


def _left_out(code: str, why: str, grid: Grid, cells: Cells, rows: Ints) -> list[Finding]:
    if not len(rows):
        return []
    starts = cells.words.at(grid.codes[rows, np.argmax(grid.codes[rows] != BLANK, axis=1)])
    message = f"Left out {counted(len(rows), 'row')} {why}, from row {rows[0] + 1:,}"
    return [Finding.of(code, None, message + private(f": {listed(starts)}") + ".")]


def _check_field_counts(codes: Codes, rows: Ints, counts: Ints, has_header: bool) -> list[Finding]:
    """Refuse rows whose cells may have slid into the wrong column."""
    usual = int(np.bincount(counts).argmax())
    if has_header:
        usual = int(counts[0]) + _is_header_one_short(counts)
    is_long = codes[rows, usual:].any(axis=1)
    if is_long.any():
        at = int(is_long.argmax())
        raise InputError(
            f"Row {rows[at] + 1:,} has {counts[at]:,} cells where the table has {usual:,}. "
            "Put quotes around any cell that holds the separator, or set the separator and header row."
        )
    needed = min(usual, int(np.flatnonzero(codes[rows[0]])[-1]) + 1) if has_header else usual
    short = rows[1:][counts[1:] < needed]
    if len(short) == 1 and short[0] == rows[-1] and len(rows) > 2:
        raise InputError(
            f"The last row ({short[0] + 1:,}) has {counts[-1]:,} of {usual:,} cells, so the file seems cut short. "
            f"Save or download it again, or set the last row to {short[0]}."
        )
    if not len(short):
        return []
    message = (
        f"Fewer cells than the header in {counted(len(short), 'row')}, first in row {short[0] + 1:,}. "
        "The last columns were taken to be empty there; check that no separator is missing."
    )
    return [Finding("short-rows", None, message)]


def _is_header_one_short(counts: Ints) -> bool:
    """R writes no name over its row names."""
    return len(counts) > 1 and bool((counts[1:] == counts[0] + 1).all())


def _with_header_over_its_columns(block: Codes, counts: Ints) -> Codes:
    if _is_header_one_short(counts) and block[0, -1] == BLANK:
        block[0] = np.roll(block[0], 1)
    return block


def _is_sideways(block: Codes, cells: Cells, given: bool | None) -> tuple[bool, list[Finding]]:
    if given is not None:
        return given, []
    if described_header.describes_measurements(block, cells):
        return False, []
    if orientation.has_row_of_labels(block, cells):
        return True, []
    if orientation.has_features_down_the_side(block, cells):
        return True, [_TURNED]
    if matrix.feature_header(block[:1], cells) is None:
        return False, []
    return False, [_WHICH_WAY] if matrix.speaks_of_features(block, cells, matrix.find_matrix(block, cells)) else []


def _turned(block: Codes, cells: Cells, options: ReadOptions, header: int = 0) -> Layout:
    if not header and orientation.lacks_row_names(block, cells):
        raise InputError("The samples seem to be in columns, but no column names the rows. Add one, on the left.")
    stub = matrix.rows_above(block, cells, header)[1]
    found = matrix.find_matrix(block, cells, header, stub, options.sample_columns)
    turned = turn(block, cells, found, options.names_column)
    return Layout(turned.names, turned.codes, options, turned.findings, turned.labels, turned.units)
