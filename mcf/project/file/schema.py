"""Which types a project file may name, and what each of their fields may hold. Both come from the annotations."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from types import UnionType
from typing import Any, Literal, TypeAlias, TypeVar, Union, get_args, get_origin, get_type_hints

import numpy as np

Check: TypeAlias = Callable[[Any], bool]


def is_record(kind: object) -> bool:
    """A dataclass or a named tuple."""
    return isinstance(kind, type) and (is_dataclass(kind) or (issubclass(kind, tuple) and hasattr(kind, "_fields")))


@cache
def stored_fields(kind: Any) -> dict[str, Any]:
    """The annotation of each field that the type's constructor takes."""
    hints = get_type_hints(kind)
    names = [field.name for field in fields(kind) if field.init] if is_dataclass(kind) else kind._fields
    return {name: hints[name] for name in names}


def named_types(*roots: Any) -> dict[str, type]:
    """These records, and all that their annotations lead to, by class name."""
    found: dict[str, type] = {}
    waiting = list(roots)
    while waiting:
        hint = waiting.pop()
        if not is_record(hint):
            waiting += get_args(hint)
        elif hint.__name__ not in found:
            found[hint.__name__] = hint
            waiting += stored_fields(hint).values()
        elif found[hint.__name__] is not hint:
            raise TypeError(f"Two types that a project file holds are both named {hint.__name__}.")
    return found


def misfits(kind: type, values: Mapping[str, Any]) -> list[str]:
    """The fields whose values are not what their annotations say."""
    checks = _field_checks(kind)
    return [name for name, value in values.items() if not checks[name](value)]


@cache
def _field_checks(kind: type) -> dict[str, Check]:
    return {name: _check(hint) for name, hint in stored_fields(kind).items()}


def _check(hint: Any) -> Check:
    origin, arguments = get_origin(hint) or hint, get_args(hint)
    if hint is Any or isinstance(hint, TypeVar):
        return lambda _: True
    if origin is Literal:
        return lambda value: isinstance(value, str | int) and value in arguments
    if origin in (Union, UnionType):
        options = list(map(_check, arguments))
        return lambda value: any(check(value) for check in options)
    if not isinstance(origin, type):
        # An alias made with `type`, as NumPy's NDArray is.
        return _check(origin.__value__[arguments] if arguments else origin.__value__)
    if origin is np.ndarray and arguments:
        return _array_check(np.dtype(get_args(arguments[1])[0]))
    if issubclass(origin, Collection) and arguments:
        return _collection_check(origin, arguments)
    accepted = (int, float) if origin is float else origin
    return lambda value: isinstance(value, accepted)


def _array_check(dtype: np.dtype) -> Check:
    # As in Python, whole numbers may stand for floats. The width of an index depends on who made it.
    kinds = {"f": "fiu", "i": "iu"}.get(dtype.kind, dtype.kind)
    return lambda value: isinstance(value, np.ndarray | int | float) and np.asarray(value).dtype.kind in kinds


def _collection_check(origin: Any, arguments: tuple) -> Check:
    checks = [_check(argument) for argument in arguments if argument is not ...]

    def fits(value: Any) -> bool:
        if issubclass(origin, Mapping):
            return all(map(checks[0], value)) and all(map(checks[1], value.values()))
        if origin is tuple and ... not in arguments:
            return len(value) == len(checks) and all(check(item) for check, item in zip(checks, value, strict=True))
        return all(map(checks[0], value))

    return lambda value: isinstance(value, origin) and fits(value)
