"""A DataFrame from elsewhere, read by the rules for a file's cells."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mcf.errors import InputError
from mcf.findings import Finding
from mcf.tables.cells import classify, guess_decimal
from mcf.tables.code_meanings import without_gap_codes
from mcf.tables.column import described, descriptions, is_described
from mcf.tables.column_types import TypedTable, type_table
from mcf.tables.columns import distinct_texts
from mcf.tables.grid import joined_words, text_words
from mcf.tables.names import names_a_code
from mcf.tables.wording import listed

# Someone who turns this few whole numbers into text means them as labels.
MAX_CODED_LEVELS = 12


def read_frame(table: pd.DataFrame) -> tuple[pd.DataFrame, tuple[Finding, ...]]:
    """The table with its columns described, and what that changed. What the reader has described stays as it is."""
    table = table.set_axis(table.columns.map(str), axis="columns").infer_objects()
    if repeated := list(table.columns[table.columns.duplicated()].unique()):
        raise InputError(f"Several columns are named {listed(repeated)}. Give each column a name of its own.")
    typed = TypedTable(table, descriptions(table), ())
    texts = [name for name in table.select_dtypes(["str", "string", object]) if name not in typed.columns]
    if names := [name for name in texts if _may_hold_numbers(table[name])]:
        typed = _with_text_read(typed, names)
    elif is_described(table):
        return table, ()
    typed = typed if is_described(table) else without_gap_codes(typed)
    return described(typed.table, typed.columns.values()), typed.findings


def _may_hold_numbers(column: pd.Series) -> bool:
    words = pd.Series(column.dropna().iloc[:5000].unique()).astype("str")
    are_labels = len(words) <= MAX_CODED_LEVELS and words.str.fullmatch(r"\d+(\.0)?").all()
    return bool(words.str.match(r"\W*\d").any()) and not are_labels and not names_a_code(str(column.name))


def _with_text_read(typed: TypedTable, names: list[str]) -> TypedTable:
    positions, texts = zip(*(distinct_texts(typed.table[name]) for name in names), strict=True)
    starts = np.cumsum([0, *map(len, texts[:-1])])
    words = joined_words(map(text_words, texts))
    decimal = guess_decimal(words.text)
    read = type_table(names, np.column_stack(positions) + starts, classify(words, decimal), decimal)
    table = pd.concat([typed.table.drop(columns=names), read.table.set_axis(typed.table.index)], axis="columns")
    table.attrs = read.table.attrs | typed.table.attrs
    return replace(read, table=table, columns=typed.columns | read.columns)
