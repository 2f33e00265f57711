"""Settings to and from flat options. An option has its field's name, in the command, in Python and in a record."""

from collections.abc import Mapping
from dataclasses import MISSING, Field, fields, is_dataclass
from typing import Any, TypeVar

Settings = TypeVar("Settings")


def from_options(kind: type[Settings], options: Mapping[str, Any]) -> Settings:
    """Frozen settings, nested ones too, from the options that were given."""
    values: dict[str, Any] = {}
    for field in fields(kind):  # type: ignore[arg-type]
        if is_dataclass(default := _default(field)):
            values[field.name] = from_options(type(default), options)
        elif field.name in options:
            given = options[field.name]
            values[field.name] = tuple(given) if isinstance(given, list) else given
    return kind(**values)


def changed_options(settings: Any, keep_whole: tuple[type, ...] = ()) -> dict[str, Any]:
    """The options that differ from the defaults. Nested settings are flattened, unless of a kind to keep whole."""
    options: dict[str, Any] = {}
    for field in fields(settings):
        value = getattr(settings, field.name)
        if is_dataclass(value) and not isinstance(value, keep_whole):
            options |= changed_options(value, keep_whole)
        elif value != _default(field):
            options[field.name] = value
    return options


def _default(field: Field) -> Any:
    return field.default if field.default_factory is MISSING else field.default_factory()
