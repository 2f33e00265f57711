"""Bytes to a typed table: the one reader behind the dashboard, the command and the library."""

import os
import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from itertools import zip_longest
from pathlib import Path
from typing import Any, BinaryIO

import pandas as pd

from mcf.errors import InputError
from mcf.fields import options_of, require_known
from mcf.findings import Finding
from mcf.tables import limits
from mcf.tables.cells import DecimalMark, classify, guess_decimal
from mcf.tables.code_meanings import with_value_labels, without_gap_codes
from mcf.tables.column import Column, described, descriptions
from mcf.tables.column_types import TypedTable, type_table
from mcf.tables.exports import EXPORTS, PLAIN, read_export
from mcf.tables.exports.long import lay_out
from mcf.tables.exports.redcap_dictionary import read_dictionary, with_dictionary
from mcf.tables.formats import Contents, open_contents
from mcf.tables.known import name_keys
from mcf.tables.labels import label_key
from mcf.tables.names import look_up_names, unique_names
from mcf.tables.reading import Reading, ReadOptions
from mcf.tables.sample_sheets import with_sample_sheets
from mcf.tables.unit_columns import with_unit_columns
from mcf.tables.wording import counted, listed, quoted

_GUESS = ReadOptions()
_MAX_LOOKUP_COLUMNS, _MAX_SAMPLE_COLUMNS = 50, 300
_DICTIONARY_NAME = re.compile("dict|metadata|codebook", re.IGNORECASE)
_TIDY: dict[str, Any] = {"header_row": 1, "header_depth": 1, "last_row": 0, "samples_in_columns": False}


class ReadingWarning(UserWarning):
    """`read_table` changed a value, left something out, or met something ambiguous."""


def read_table(source: str | os.PathLike[str] | BinaryIO, known: Sequence[Column] = (), **options: Any) -> pd.DataFrame:
    """Read a CSV, Excel, OpenDocument, Parquet, R, SPSS, Stata or SAS file as a typed table, one row per sample.

    `source` is a path or a file opened in binary mode. `options` are the fields of `ReadOptions`, each of
    which overrides a guess. Whatever was changed or is ambiguous is issued as a `ReadingWarning`, and a file
    that cannot be read raises `InputError`. For new patients, `known` takes a model's `columns`.
    """
    require_known(options, [option.name for option in options_of(ReadOptions)], "See docs/files.md.")
    if isinstance(source, str | os.PathLike):
        reading = read_path(source, ReadOptions(**options), known)
    elif isinstance(content := source.read(limits.MAX_BYTES + 1), bytes):
        reading = read_bytes(content, "table", ReadOptions(**options), known)
    else:
        raise InputError("The file was opened as text. Open it in binary mode, or give its path.")
    return table_with_warnings(reading)


def table_with_warnings(reading: Reading) -> pd.DataFrame:
    for finding in reading.findings:
        warnings.warn(finding.message, ReadingWarning, stacklevel=3)
    return reading.table


def read_path(path: str | os.PathLike[str], options: ReadOptions = _GUESS, known: Sequence[Column] = ()) -> Reading:
    file = Path(path).expanduser()
    try:
        size = file.stat().st_size
        limits.check_bytes(size)
        with file.open("rb") as stream:
            # A pipe has no size.
            content = stream.read(size or limits.MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot open {file}: {error.strerror}. Check the path.") from None
    return read_bytes(content, file.name, options, known)


def read_bytes(content: bytes, name: str, options: ReadOptions = _GUESS, known: Sequence[Column] = ()) -> Reading:
    """Read a file held in memory. Its format is told from the content; `name` is only for show.

    `known` columns, which a model will read, show where the names are, and are kept as written.
    """
    limits.check_bytes(len(content))
    contents = open_contents(content, options)
    dictionary = _packed_dictionary(content, contents) if options.read_as != PLAIN else None
    if dictionary is None or options.sheet == dictionary.options.sheet:
        return _read_opened(contents, name, options, known)
    if contents.options.sheet == dictionary.options.sheet:
        data = next(sheet for sheet in contents.sheets if sheet != dictionary.options.sheet)
        contents = open_contents(content, replace(options, sheet=data))
    used = (*contents.used_sheets, dictionary.options.sheet or "")
    contents = replace(contents, options=replace(contents.options, guess_gaps=False), used_sheets=used)
    fields = _read_export(dictionary, used[-1], ())
    return with_dictionary(_read_opened(contents, name, options, known), fields, options)


def _packed_dictionary(content: bytes, contents: Contents) -> Contents | None:
    """A REDCap dictionary that is one of a zip's files, or of a workbook's sheets."""
    for sheet in filter(_DICTIONARY_NAME.search, contents.sheets if len(contents.sheets) > 1 else ()):
        with suppress(InputError):
            if found := read_dictionary(open_contents(content, ReadOptions(sheet=sheet))):
                return found
    return None


def _read_opened(contents: Contents, name: str, options: ReadOptions, known: Sequence[Column]) -> Reading:
    if export := read_export(contents, options, name_keys(known)):
        contents, reading = export, _read_export(export, name, known)
    else:
        reading = _read_contents(contents, name, known)
    read_sheet = cache(partial(_read_sheet, contents, known))
    names_sheet, looked_up = _display_names(contents, list(reading.table.columns), read_sheet)
    if contents.workbook and not export:
        sheets = _sheets_of_samples(contents, names_sheet)
        reading, joined = with_sample_sheets(reading, sheets, read_sheet, options.samples_sheet, name_keys(known))
        contents = replace(contents, used_sheets=(*contents.used_sheets, *joined))
    settled = replace(reading.options, names_sheet=names_sheet, text_columns=options.text_columns)
    columns = _with_descriptions(descriptions(reading.table), looked_up)
    for column, label in contents.display_names.items():
        columns[column] = replace(columns.get(column, Column(column)), label=label)
    for column, unit in contents.units.items():
        columns[column] = replace(columns.get(column, Column(column)), unit=unit)
    return replace(
        reading,
        table=described(reading.table, columns.values()),
        description=_describe(contents, settled, reading.table),
        options=settled,
        findings=(*reading.findings, *(_rival_sheets(contents, names_sheet) if options.sheet is None else ())),
    )


def _read_export(contents: Contents, name: str, known: Sequence[Column]) -> Reading:
    """Its reader has laid the table out, so no row of the file is the header or the last."""
    reading = _read_contents(replace(contents, options=replace(contents.options, **_TIDY)), name, known)
    unplaced: dict[str, Any] = dict.fromkeys(_TIDY)
    return replace(reading, options=replace(reading.options, **unplaced))


def _read_sheet(contents: Contents, known: Sequence[Column], sheet: str) -> Reading:
    """Another sheet of the workbook. A model's columns may be there too."""
    assert contents.workbook
    given = ReadOptions(samples_in_columns=False, gaps=contents.options.gaps, guess_gaps=contents.options.guess_gaps)
    grid, findings = contents.workbook.read(sheet)
    return _read_contents(Contents(grid, "", given, findings=findings), sheet, known)


def _sheets_of_samples(contents: Contents, names_sheet: str) -> list[str]:
    """Those that could be. One of the very same shape is another version of the values."""
    book = contents.workbook
    assert book
    others = [sheet for sheet in book.names if sheet not in (contents.tab, *contents.used_sheets)]
    if contents.options.samples_sheet:
        return others
    shapes = {sheet: book.shape(sheet) for sheet in others if sheet != names_sheet}
    return [
        sheet
        for sheet, shape in shapes.items()
        if shape != book.shape(contents.tab) and shape[1] <= _MAX_SAMPLE_COLUMNS
    ]


def _with_descriptions(columns: dict[str, Column], said: Iterable[Column]) -> dict[str, Column]:
    """A unit in a column's own cells stands."""
    for about in said:
        known_column = columns.get(about.name, about)
        label, values_in = about.label or known_column.label, about.values_in or known_column.values_in
        columns[about.name] = replace(
            known_column, label=label, unit=known_column.unit or about.unit, values_in=values_in
        )
    return columns


def _read_contents(contents: Contents, name: str, known: Sequence[Column] = ()) -> Reading:
    options, words = contents.options, contents.grid.words
    decimal = (
        DecimalMark(options.decimal, settled=True, strict=True)
        if options.decimal
        else guess_decimal(words.text, options.separator)
    )
    cells = classify(words, decimal, options.gaps)
    wanted = name_keys(known)
    laid = lay_out(contents.grid, cells, decimal, options, known)
    layout, cells = laid.layout, laid.cells
    limits.check_shape(*layout.codes.shape)
    names = unique_names(layout.names)
    if unknown := set(options.text_columns).difference(names):
        raise InputError(f"There is no column {listed(sorted(unknown))} to keep as text. Check the spelling.")
    kept = [name for name in names if label_key(name) in wanted] if wanted else []
    typed = type_table(names, layout.codes, cells, decimal, options.day_first, options.text_columns, kept)
    typed = with_value_labels(typed, contents.value_labels, contents.missing_codes)
    typed = without_gap_codes(typed) if options.guess_gaps else typed
    typed = with_unit_columns(typed, options.text_columns)
    said = zip_longest(names, layout.labels, layout.units, fillvalue="")
    about = [Column(name, label=label, unit=unit) for name, label, unit in said if label or unit]
    columns = {column.name: column for column in _with_conventions(typed, decimal.mark, options.gaps, kept)}
    about += [test for test in laid.tests if test.name in typed.table]
    table = described(typed.table, _with_descriptions(columns, about).values())
    settled = replace(layout.options, decimal=None if typed.mixes_marks else decimal.mark, day_first=typed.day_first)
    findings = (*contents.findings, *layout.findings, *_repeated_names(layout.names), *typed.findings)
    return Reading(table, name, "", settled, contents.sheets, findings)


def _with_conventions(typed: TypedTable, mark: str, gaps: tuple[str, ...], kept: Sequence[str]) -> Iterator[Column]:
    """What holds for the whole file holds for each column, wherever that goes."""
    for name in typed.table.columns.tolist() if gaps or mark != "." else typed.columns:
        column = typed.columns.get(name, Column(name, decimal=mark))
        column = replace(column, decimal=mark) if name in kept else column
        yield replace(column, gaps=(*column.gaps, *gaps))


def _repeated_names(written: Sequence[str]) -> list[Finding]:
    repeated = [name for name, count in Counter(written).items() if name and count > 1]
    message = f"Several columns share a name ({listed(repeated)}). All were kept, numbered (2), (3) and so on."
    return [Finding("repeated-names", None, message)] if repeated else []


def _display_names(
    contents: Contents, names: Sequence[str], read: Callable[[str], Reading]
) -> tuple[str, list[Column]]:
    """The lookup sheet that was used ("" if none), and its names."""
    book, wanted = contents.workbook, contents.options.names_sheet
    others = [sheet for sheet in book.names if sheet != contents.tab] if book else []
    for sheet in others:
        assert book
        if sheet == wanted or (wanted is None and 2 <= book.shape(sheet)[1] <= _MAX_LOOKUP_COLUMNS):
            try:
                lookup = read(sheet)
            except InputError:
                continue
            if found := look_up_names(names, lookup.table, least=0 if wanted else 0.3):
                return sheet, found
    if wanted:
        raise InputError(f"No sheet {quoted(wanted)} lists this table's columns beside their names. Choose another.")
    return "", []


def _rival_sheets(contents: Contents, names_sheet: str) -> list[Finding]:
    """Say so where another sheet or member could just as well be the table that was meant."""
    book = contents.workbook
    rivals = [sheet for sheet in contents.sheets if sheet not in (contents.options.sheet, *contents.used_sheets)]
    if book:
        rivals = [
            sheet
            for sheet in rivals
            if sheet not in book.names or (sheet != names_sheet and min(book.shape(sheet)) > 1)
        ]
    message = (
        f"Read {quoted(contents.options.sheet)}. The file also holds {listed(rivals)}: choose the sheet to change."
    )
    return [Finding("other-sheets", None, message)] if rivals else []


def _describe(contents: Contents, options: ReadOptions, table: pd.DataFrame) -> str:
    parts = [
        contents.kind,
        options.sheet and f"{contents.part} {quoted(options.sheet)}",
        options.read_as in EXPORTS and f"read as {EXPORTS[options.read_as or ''].name}",
        options.decimal == "," and "decimal commas",
        options.header_row == 0 and "no header",
        (options.header_row or 0) > 1 and f"header in row {options.header_row}",
        options.last_row and f"ending at row {options.last_row:,}",
        options.samples_in_columns and "samples in columns",
        options.long_test and f"a column for each {quoted(options.long_test)}",
        options.samples_sheet and f"joined to {quoted(options.samples_sheet)}",
        options.names_sheet and f"names from {quoted(options.names_sheet)}",
        contents.value_labels and "with value labels",
    ]
    how = ", ".join(str(part) for part in parts if part)
    return f"{how}: {counted(len(table), 'row')} and {counted(table.shape[1], 'column')}."
