"""A DataFrame as plain arrays and lists, and back."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from mcf.tables import limits

Spend = Callable[[int], None]
_MASKED = (pd.arrays.IntegerArray, pd.arrays.FloatingArray, pd.arrays.BooleanArray)
# What pandas takes for a column of its own, before any cell.
COLUMN_BYTES = 200


def frame_parts(table: pd.DataFrame) -> list[Any]:
    """Columns of one NumPy type travel as one array, since a table may have 200,000."""
    alike: dict[np.dtype, list[int]] = {}
    others = []
    for position, dtype in enumerate(table.dtypes.tolist()):
        if isinstance(dtype, np.dtype) and dtype.kind != "O":
            alike.setdefault(dtype, []).append(position)
        else:
            others.append([position, _column_parts(table.iloc[:, position])])
    blocks = [[np.array(positions), table.iloc[:, positions].to_numpy()] for positions in alike.values()]
    return [_index_parts(table.index), _index_parts(table.columns), blocks, others, table.attrs]


def frame_from(parts: list[Any], spend: Spend) -> pd.DataFrame:
    rows, names, blocks, others, attributes = parts
    index, columns = _index_from(rows, spend), _index_from(names, spend)
    limits.check_shape(len(index), len(columns))
    # Pandas copies each array, and a file may name the same one many times.
    spend(COLUMN_BYTES * len(columns) + sum(values.nbytes for _, values in blocks))
    pieces = [pd.DataFrame(values, columns=positions) for positions, values in blocks]
    pieces += [_column_from(column, spend).to_frame(position) for position, column in others]
    if any(len(piece) != len(index) for piece in pieces):
        raise ValueError("a table's columns differ in length")
    table = pd.concat(pieces, axis="columns").sort_index(axis="columns") if pieces else pd.DataFrame(index=index)
    table = table.set_axis(index).set_axis(columns, axis="columns")
    table.attrs = attributes
    return table


def _index_parts(index: pd.Index) -> list[Any]:
    return [index.name, _column_parts(pd.Series(index))]


def _index_from(parts: list[Any], spend: Spend) -> pd.Index:
    name, column = parts
    return pd.Index(_column_from(column, spend), name=name)


def _column_parts(column: pd.Series) -> list[Any]:
    dtype = column.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        return ["category", column.cat.codes.to_numpy(), _index_parts(dtype.categories), dtype.ordered]
    if isinstance(dtype, pd.StringDtype):
        codes, words = pd.factorize(column)
        return ["text", codes, words.tolist()]
    if isinstance(column.array, _MASKED):
        return ["masked", column.to_numpy(column.array.dtype.numpy_dtype, na_value=0), column.isna().to_numpy()]
    return ["objects", column.tolist()] if dtype.kind == "O" else ["array", column.to_numpy()]


def _column_from(parts: list[Any], spend: Spend) -> pd.Series:
    spend(8 * len(parts[1]))
    match parts:
        case ["category", np.ndarray() as codes, categories, bool(ordered)]:
            return pd.Series(pd.Categorical.from_codes(codes, _index_from(categories, spend), ordered))
        case ["text", np.ndarray() as codes, list(words)]:
            # Each row gets its own copy of its word.
            spend(int(np.array([*map(len, words), 0])[codes].sum()))
            return pd.Series(pd.array(words, dtype="str").take(codes, allow_fill=True))
        case ["masked", np.ndarray() as values, np.ndarray() as gaps]:
            return pd.Series(pd.array(values)).mask(gaps)
        case ["objects", list(values)]:
            return pd.Series(values, dtype=object)
        case ["array", np.ndarray() as values]:
            return pd.Series(values)
    raise ValueError("a column is of no known kind")
