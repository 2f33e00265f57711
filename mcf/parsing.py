"""JSON to frozen dataclasses, with every field checked against its annotation."""

from collections.abc import Iterable
from typing import TypeVar

from mcf.errors import InputError

Parsed = TypeVar("Parsed")


def parse_json(kind: type[Parsed], content: bytes | str, refusal: str) -> Parsed:
    """`refusal` is the message for a file that does not fit, with {} for the first fault."""
    from pydantic import TypeAdapter, ValidationError

    try:
        return TypeAdapter(kind).validate_json(content)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"])) or "the file"
        raise InputError(refusal.format(f"{where}: {first['msg']}")) from None


def as_texts(given: object) -> tuple[str, ...]:
    """None, one value or several, as texts."""
    if given is None:
        return ()
    return tuple(map(str, given)) if isinstance(given, Iterable) and not isinstance(given, str) else (str(given),)
