"""Settings to and from flat options. An option has its field's name, in the command, in Python and in a record."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from mcf.errors import InputError
from mcf.fields import AnySettings, nested, options_of


def from_options(kind: type[AnySettings], options: Mapping[str, Any]) -> AnySettings:
    """Frozen settings from the options that were given. Nested ones may be given whole, or by their own options."""
    return kind(**_values(kind, options))


def _values(kind: Any, options: Mapping[str, Any]) -> dict[str, Any]:
    values = {option.name: options[option.name] for option in options_of(kind) if option.name in options}
    for name, part in nested(kind).items():
        # A study may have its own defaults for a kind of settings. The plain kind is welcome too.
        if type(whole := options.get(name) or part()) not in (part, part.__base__):
            raise InputError(f"The setting {name} cannot be {whole!r}. Give a {part.__name__}.")
        values[name] = part(**asdict(whole) | _values(part, options))
    return values


def changed_options(settings: Any) -> dict[str, Any]:
    """The options that differ from the defaults, with those of nested settings."""
    values = [(option, getattr(settings, option.name)) for option in options_of(settings.__class__)]
    options = {option.name: value for option, value in values if value != option.default}
    for name in nested(type(settings)):
        options |= changed_options(getattr(settings, name))
    return options
