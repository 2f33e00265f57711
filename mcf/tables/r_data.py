"""The data frames and matrices in R's .rda, .RData and .rds files. Functions and the like are passed over."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
from rdata.parser import DEFAULT_ALTREP_MAP, CharFlags, RObject, RObjectType
from rdata.parser._xdr import ParserXDR

from mcf.errors import InputError
from mcf.tables import limits
from mcf.tables.grid import TEXT
from mcf.tables.typed_files import TypedFile, from_arrays
from mcf.tables.wording import quoted

_VECTORS = (RObjectType.LGL, RObjectType.INT, RObjectType.REAL, RObjectType.STR)
_SECONDS = {"secs": 1, "mins": 60, "hours": 3600, "days": 86_400, "weeks": 604_800}
_SAVE_ALONE = "In R, save the data frame alone with saveRDS(), or as CSV."


class _Parser(ParserXDR):
    """Counts before it builds: R stores 1:1e9 in a few bytes, and each text becomes several Python objects."""

    objects = sequence_cells = 0

    def _parse_vector_value(self, reference_list: Any, bytecode_rep_list: Any = None) -> list[RObject]:
        length = max(self.parse_int(), 0)
        self.objects += length
        limits.check_r_texts(self.objects)
        return [self.parse_R_object(reference_list, bytecode_rep_list) for _ in range(length)]

    def expand_altrep_to_object(self, info: RObject, state: RObject) -> Any:
        form = _symbol(info.value[0])
        if form not in DEFAULT_ALTREP_MAP:
            raise NotImplementedError
        if form.startswith(b"compact"):
            self.sequence_cells += abs(int(state.value[0]))
            limits.check_cells(self.sequence_cells, limits.MAX_SHEET_CELLS)
        # Numbers that R has yet to turn into text can stay numbers, with their gaps.
        return DEFAULT_ALTREP_MAP[b"wrap_real" if form == b"deferred_string" else form](state)


class RFile:
    """The tables of an unpacked file, in the order saved, data frames before matrices."""

    def __init__(self, content: bytes, encoding: str | None) -> None:
        is_workspace = content.startswith(b"RD")
        body = memoryview(content)[len(b"RDX3\nX\n" if is_workspace else b"X\n") :]
        try:
            parsed = _Parser(body, expand_altrep=True, altrep_constructor_dict=DEFAULT_ALTREP_MAP).parse_all()
        except (NotImplementedError, RecursionError):
            raise InputError(f"The R file holds objects that cannot be read here. {_SAVE_ALONE}") from None
        self._encoding = encoding or parsed.extra.encoding or "utf-8"
        saved = _pairs(parsed.object) if is_workspace else {b"data": parsed.object}
        self._tables = {
            path: table for name, value in saved.items() for path, table in self._find(self._decode(name), value)
        }
        self.names = tuple(sorted(self._tables, key=lambda name: _is_vector(self._tables[name])))

    def _find(self, name: str, value: RObject) -> Iterator[tuple[str, RObject]]:
        classes = self._attribute(value, b"class")
        is_list = value.info.type is RObjectType.VEC
        if "data.frame" in classes if is_list else value.info.type in _VECTORS and len(_dimensions(value)) == 2:
            yield name, value
        elif is_list and not classes:
            names = self._attribute(value, b"names")
            for at, item in enumerate(value.value):
                yield from self._find(f"{name}${names[at] if names and names[at] else at + 1}", item)

    def read(self, name: str) -> TypedFile:
        table = self._tables[name]
        attributes = _pairs(table.attributes)
        if table.info.type is RObjectType.VEC:
            stored = list(zip(self._attribute(table, b"names"), table.value, strict=True))
            row_names = attributes.get(b"row.names")
        else:
            stored, row_names = [("", table)], attributes[b"dimnames"].value[0] if b"dimnames" in attributes else None
        for title, column in stored:
            if not _is_vector(column):
                raise InputError(f"Column {quoted(title)} holds lists or binary data. Save the table without it.")
        limits.check_cells(sum(len(column.value) for _, column in stored), limits.MAX_SHEET_CELLS)
        if row_names and row_names.info.type is RObjectType.STR and not _are_row_numbers(row_names):
            stored.insert(0, ("row name", row_names))
        columns = [part for title, column in stored for part in self._columns(title, column)]
        if len({len(values) for _, values in columns}) > 1:
            raise ValueError("columns of different lengths")
        return replace(
            from_arrays([title for title, _ in columns], [values for _, values in columns]),
            display_names={title: said[0] for title, column in stored if (said := self._attribute(column, b"label"))},
            value_labels={title: labels for title, column in stored if (labels := self._value_labels(column))},
        )

    def _columns(self, title: str, column: RObject) -> list[tuple[str, pa.Array]]:
        """A matrix, such as Surv() makes, is several columns."""
        values, shape = self._typed(column), _dimensions(column)
        if len(shape) != 2 or (title and shape[1] == 1):
            return [(title, values)]
        rows, width = shape
        limits.check_shape(rows, width)
        sides = _pairs(column.attributes).get(b"dimnames")
        names = self._texts(sides.value[1] if sides else None) or [f"V{at + 1}" for at in range(width)]
        return [(f"{title}.{name}" if title else name, values.slice(at * rows, rows)) for at, name in enumerate(names)]

    def _typed(self, column: RObject) -> pa.Array:
        classes, values = self._attribute(column, b"class"), self._plain(column)
        if "factor" in classes:
            levels = pa.array(self._attribute(column, b"levels"), TEXT)
            return pa.DictionaryArray.from_arrays(_array(column.value - 1).cast(pa.int32()), levels)
        if "integer64" in classes:
            return _array(np.ma.masked_equal(column.value.view(np.int64), np.iinfo(np.int64).min))
        if "Date" in classes:
            return _whole(values, 1).cast(pa.int32()).cast(pa.date32())
        if "POSIXct" in classes:
            return _whole(values, 1).cast(pa.timestamp("s"))
        if "difftime" in classes:
            return _whole(values, 1000 * _SECONDS[self._attribute(column, b"units")[0]]).cast(pa.duration("ms"))
        return values

    def _plain(self, vector: RObject) -> pa.Array:
        if vector.info.type is not RObjectType.STR:
            return _array(vector.value)
        return pa.array([self._decode(text.value or b"", text.info.gp) for text in vector.value], TEXT)

    def _texts(self, vector: RObject | None) -> list[str]:
        return self._plain(vector).cast(TEXT).fill_null("").to_pylist() if vector and _is_vector(vector) else []

    def _attribute(self, value: RObject, name: bytes) -> list[str]:
        return self._texts(_pairs(value.attributes).get(name))

    def _value_labels(self, column: RObject) -> dict[str, str]:
        """As haven keeps them from SPSS and Stata."""
        codes = _pairs(column.attributes).get(b"labels")
        return dict(zip(self._texts(codes), self._attribute(codes, b"names"), strict=False)) if codes else {}

    def _decode(self, text: bytes, flags: int = 0) -> str:
        encoding = "utf-8" if flags & CharFlags.UTF8 else "cp1252" if flags & CharFlags.LATIN1 else self._encoding
        try:
            return text.decode(encoding)
        except (UnicodeError, LookupError):
            raise InputError(f"The R file's text cannot be read as {encoding!r}. Choose another encoding.") from None


def _symbol(symbol: RObject) -> bytes:
    return (symbol.referenced_object or symbol).value.value


def _pairs(node: RObject | None) -> dict[bytes, RObject]:
    pairs = {}
    while node and node.tag and node.info.type is RObjectType.LIST:
        pairs[_symbol(node.tag)], node = node.value
    return pairs


def _is_vector(value: RObject) -> bool:
    return value.info.type in _VECTORS


def _dimensions(value: RObject) -> list[int]:
    shape = _pairs(value.attributes).get(b"dim")
    return shape.value.tolist() if shape else []


def _are_row_numbers(names: RObject) -> bool:
    return all(name.value == b"%d" % number for number, name in enumerate(names.value, 1))


def _array(values: np.ndarray) -> pa.Array:
    numbers = np.ma.getdata(values)
    return pa.array(numbers, mask=np.ma.getmaskarray(values) | np.isnan(numbers))


def _whole(values: pa.Array, scale: int) -> pa.Array:
    numbers = np.floor(values.cast(pa.float64()).to_numpy(zero_copy_only=False) * scale)
    return pa.array(numbers, mask=~np.isfinite(numbers)).cast(pa.int64())
