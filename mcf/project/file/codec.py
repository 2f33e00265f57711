"""Values to a JSON tree and a stream of array bytes, and back.

Whatever JSON lacks is written as {tag: content}. A tag is a container's, or the name of one of the given types: nothing
is imported or looked up by a name from the file.
"""

import math
import re
from collections.abc import Mapping
from typing import IO, Any

import numpy as np
import pandas as pd
from scipy import sparse

from mcf.project.file.frames import Spend, frame_from, frame_parts
from mcf.project.file.schema import misfits, stored_fields
from mcf.tables import limits

MAX_DEPTH = 40
CHUNK_BYTES = 1 << 22
_CONTAINERS: dict[str, type] = {"tuple": tuple, "set": set, "frozenset": frozenset}
_CONTAINER_TAGS = {kind: tag for tag, kind in _CONTAINERS.items()}
# Flags, numbers and times. Never objects, whose bytes are addresses.
_PLAIN_DTYPE = re.compile(r"\|[biu]1|<[iuf][248]|<[Mm]8\[(s|ms|us|ns|D)\]")


class Unknown(Exception):
    """The file names a type or a field that this version does not have."""


def _is_shared(value: Any) -> bool:
    """What is large, or compared by identity, is written once however often it is met."""
    return isinstance(value, np.ndarray | bytes | pd.DataFrame) or type(value).__eq__ is object.__eq__


class Encoder:
    """`arrays` takes the bytes of each array, in the order of the tree."""

    def __init__(self, types: Mapping[str, type], arrays: IO[bytes]) -> None:
        self._names, self._arrays = {kind: name for name, kind in types.items()}, arrays
        # The value is kept with its number, so that no other can get its id.
        self._written: dict[int, tuple[int, Any]] = {}

    def encode(self, value: Any) -> Any:
        value = _plain(value)
        if isinstance(value, float):
            return value if math.isfinite(value) else {"float": str(value)}
        if value is None or isinstance(value, str | int):
            return value
        if isinstance(value, list):
            return list(map(self.encode, value))
        if id(value) in self._written:
            return {"same": self._written[id(value)][0]}
        node = self._tagged(value)
        if not _is_shared(value):
            return node
        self._written[id(value)] = (number := len(self._written), value)
        return {"shared": [number, node]}

    def _tagged(self, value: Any) -> dict[str, Any]:
        kind = type(value)
        if kind in self._names:
            return {self._names[kind]: self._fields(value)}
        if kind in _CONTAINER_TAGS:
            return {_CONTAINER_TAGS[kind]: list(map(self.encode, value))}
        if isinstance(value, Mapping):
            return {"dict": [[self.encode(key), self.encode(item)] for key, item in value.items()]}
        if isinstance(value, np.ndarray):
            return {"array": self._array(value)}
        if isinstance(value, bytes):
            return {"bytes": self._arrays.write(value)}
        if isinstance(value, sparse.csr_array):
            return {"sparse": self.encode([value.data, value.indices, value.indptr, value.shape])}
        if isinstance(value, pd.DataFrame):
            return {"table": self.encode(frame_parts(value))}
        raise TypeError(f"A project file cannot hold a {kind.__name__}. List it in mcf/project/file/types.py.")

    def _fields(self, record: Any) -> dict[str, Any]:
        kind: type = type(record)
        values = {name: _plain(getattr(record, name)) for name in stored_fields(kind)}
        # Better to fail here than to hand out a file that will not open.
        if wrong := misfits(kind, values):
            raise TypeError(f"{kind.__name__}.{wrong[0]} is not what its annotation says.")
        return {name: self.encode(value) for name, value in values.items()}

    def _array(self, array: np.ndarray) -> list[Any]:
        dtype = array.dtype.newbyteorder("<")
        if not _PLAIN_DTYPE.fullmatch(dtype.str):
            raise TypeError(f"A project file cannot hold an array of {dtype}.")
        self._arrays.write(np.ascontiguousarray(array, dtype).reshape(-1).view(np.uint8).data)
        return [dtype.str, list(array.shape)]


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


class Decoder:
    """`arrays` holds `size` bytes. `spend` is told of any memory that is needed beyond them, before it is taken."""

    def __init__(self, types: Mapping[str, type], arrays: IO[bytes], size: int, spend: Spend) -> None:
        self._types, self._arrays, self._spend, self.unread = types, arrays, spend, size
        self._shared: dict[int, Any] = {}

    def decode(self, node: Any, depth: int = 0) -> Any:
        if not isinstance(node, list | dict):
            return node
        if depth > MAX_DEPTH:
            raise ValueError("its contents are nested too deeply")
        if isinstance(node, list):
            return [self.decode(item, depth + 1) for item in node]
        ((tag, content),) = node.items()
        if tag in self._types:
            return self._record(tag, {name: self.decode(item, depth + 1) for name, item in content.items()})
        if isinstance(content, dict):
            raise Unknown(tag[:40])
        return self._tagged(tag, self.decode(content, depth))

    def _tagged(self, tag: str, content: Any) -> Any:
        match tag, content:
            case "tuple" | "set" | "frozenset", list():
                return _CONTAINERS[tag](content)
            case "dict", list():
                return dict(content)
            case "float", "nan" | "inf" | "-inf":
                return float(content)
            # Only these: tuples that shared tuples could take for ever to compare.
            case "shared", [int(number), value] if _is_shared(value):
                return self._shared.setdefault(number, value)
            case "same", int():
                return self._shared[content]
            case "array", [str(dtype), list(shape)] if _PLAIN_DTYPE.fullmatch(dtype):
                return self._array(np.dtype(dtype), shape)
            case "bytes", int():
                limits.check_bytes(content)
                return self._array(np.dtype(np.uint8), [content]).tobytes()
            case "sparse", [np.ndarray() as values, np.ndarray() as indices, np.ndarray() as starts, (_, _) as shape]:
                return _sparse(values, indices, starts, shape)
            case "table", list():
                return frame_from(content, self._spend)
        raise ValueError(f"it holds an unreadable '{tag[:40]}'")

    def _record(self, name: str, values: dict[str, Any]) -> Any:
        kind = self._types[name]
        if unknown := values.keys() - stored_fields(kind).keys():
            raise Unknown(f"{name}.{min(unknown)[:40]}")
        if wrong := misfits(kind, values):
            raise ValueError(f"{name}.{wrong[0]} has the wrong type")
        return kind(**values)

    def _array(self, dtype: np.dtype, shape: list[int]) -> np.ndarray:
        sound = len(shape) <= 4 and all(isinstance(length, int) and 0 <= length <= limits.MAX_BYTES for length in shape)
        if not sound or (size := math.prod(shape) * dtype.itemsize) > self.unread:
            raise ValueError("an array is declared larger than the file")
        # An empty array costs nothing here, but whatever is made for each of its rows would.
        self._spend(0 if size else 8 * max(shape))
        self.unread -= size
        cells = np.empty(size, np.uint8)
        for start in range(0, size, CHUNK_BYTES):
            chunk = cells[start : start + CHUNK_BYTES]
            chunk.data[:] = self._arrays.read(len(chunk))
        return (cells != 0 if dtype.kind == "b" else cells.view(dtype)).reshape(shape)


def _sparse(values: np.ndarray, indices: np.ndarray, starts: np.ndarray, shape: Any) -> sparse.csr_array:
    matrix = sparse.csr_array((values, indices, starts), shape=tuple(shape))
    # Compiled code trusts these positions.
    matrix.check_format(full_check=True)
    if (np.diff(matrix.indptr) < 0).any():
        raise ValueError("a matrix has its rows out of order")
    return matrix
