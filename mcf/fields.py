"""A setting is declared once, as a field. The command, Python and the reproduce lines are made from the fields."""

import math
import operator
from collections.abc import Collection, Iterable
from dataclasses import MISSING, Field, dataclass, field, fields, is_dataclass
from difflib import get_close_matches
from functools import cache
from numbers import Integral, Real
from os import PathLike, fspath
from types import NoneType, UnionType
from typing import Any, ClassVar, TypeVar, get_args, get_origin

from mcf.errors import InputError

AnySettings = TypeVar("AnySettings")
_LIMITS = {
    "low": (operator.ge, "at least"),
    "above": (operator.gt, "above"),
    "high": (operator.le, "at most"),
    "below": (operator.lt, "below"),
}


def setting(default: Any, about: str, metavar: str | None = None, **facts: Any) -> Any:
    """A field that is an option. `facts` are those of `Option`, and a `default` of MISSING makes it required."""
    return field(default=default, metadata={"about": about, "metavar": metavar, **facts})


@dataclass(frozen=True)
class Option:
    """What a field says of itself. `kind` is bool, int, float or str, and `many` is a tuple of them."""

    name: str
    default: Any
    kind: type
    many: bool
    about: str
    metavar: str | None
    # What an empty default means, in words.
    unset: str = ""
    choices: Collection[str] = ()
    low: float | None = None
    above: float | None = None
    high: float | None = None
    below: float | None = None
    # A whole number is a count, and a fraction is a share.
    count_or_share: bool = False

    @property
    def flag(self) -> str:
        return "--" + self.name.replace("_", "-")

    @property
    def described(self) -> str:
        choices = f": {' or '.join(map(repr, self.choices))}" if self.metavar else f": {', '.join(self.choices)}"
        return self.about + (choices if self.choices else "") + (f" (default: {self.unset})" if self.unset else "")

    @property
    def help(self) -> str:
        """For the command, which has no signature to show the default."""
        if self.repeated:
            return self.described if self.several else f"{self.described}; may be repeated"
        if any(self.default is empty for empty in (MISSING, None, False)) or self.default == "":
            return self.described
        if self.many and self.default == tuple(self.choices):
            return f"{self.described} (default: all)"
        return f"{self.described} (default: {'yes' if self.default is True else written(self.default)})"

    @property
    def repeated(self) -> bool:
        """Users' texts may hold commas, so their flag is repeated. Other lists are written with commas."""
        return self.many and self.kind is str and not self.choices

    @property
    def several(self) -> bool:
        """Whether one flag may also be followed by several values."""
        return self.repeated and self.metavar == "COLUMN"

    def checked(self, given: Any) -> Any:
        """The value in the field's own type."""
        if given is None and self.default is None:
            return None
        if not self.many:
            return self._one(given)
        several = isinstance(given, Iterable) and not isinstance(given, str) and getattr(given, "ndim", 1) != 0
        values = tuple(map(self._one, given if several else () if given is None else [given]))
        if self.default and not values:
            raise InputError(f"The setting {self.name} cannot be empty. Give at least one.")
        if self.choices and len(set(values)) < len(values):
            raise InputError(f"The setting {self.name} cannot be {', '.join(values)}. Give each only once.")
        return values

    def _one(self, value: Any) -> Any:
        if self.kind is bool:
            if value in (True, False):
                return bool(value)
            advice = "Give True or False."
        elif self.kind is str:
            value = fspath(value) if isinstance(value, PathLike) else str(value)
            if not self.choices or value in self.choices:
                return value
            advice = f"{suggestion(value, self.choices)}Choose from {', '.join(map(repr, self.choices))}."
        elif self._in_range(value):
            return int(value) if self.count_or_share and value >= 1 else self.kind(value)
        else:
            advice = f"Give {self.wanted}."
        raise InputError(f"The setting {self.name} cannot be {repr(value) if self.kind is str else value}. {advice}")

    def _in_range(self, value: Any) -> bool:
        if isinstance(value, bool) or not isinstance(value, Real) or not abs(float(value)) < math.inf:
            return False
        # 1.0 could be a count or a p-value.
        if (self.kind is int and value % 1) or (self.count_or_share and not (isinstance(value, Integral) or value < 1)):
            return False
        return all(
            getattr(self, end) is None or holds(value, getattr(self, end)) for end, (holds, _) in _LIMITS.items()
        )

    @property
    def wanted(self) -> str:
        if self.count_or_share:
            return "a whole number from 1 up, or a fraction between 0 and 1"
        ends = [f"{word} {limit:,}" for end, (_, word) in _LIMITS.items() if (limit := getattr(self, end)) is not None]
        return ", ".join(filter(None, ["a whole number" if self.kind is int else "a number", " and ".join(ends)]))


class Settings:
    """The base of frozen dataclasses whose options are checked against their fields. `title` heads them in help."""

    title: ClassVar[str] = ""

    def __post_init__(self) -> None:
        for option in options_of(type(self)):  # type: ignore[arg-type]
            object.__setattr__(self, option.name, option.checked(getattr(self, option.name)))


@cache
def options_of(kind: Any) -> tuple[Option, ...]:
    """Its own options, without those of nested settings."""
    return tuple(_option(each) for each in fields(kind) if "about" in each.metadata)


def _option(declared: Field) -> Option:
    kind: Any = declared.type
    many = get_origin(kind) is tuple
    if many or isinstance(kind, UnionType):
        kind = [each for each in get_args(kind) if each not in (NoneType, ...)][-1]
    return Option(declared.name, declared.default, kind, many, **declared.metadata)


def nested(kind: Any) -> dict[str, Any]:
    """The kinds of settings that it holds, by their fields' names."""
    return {each.name: each.type for each in fields(kind) if is_dataclass(each.type)}


def with_nested(kinds: Iterable[Any]) -> list[Any]:
    return [each for kind in kinds for each in (kind, *with_nested(nested(kind).values()))]


def written(value: Any) -> str:
    """As the command takes it."""
    if isinstance(value, tuple):
        return ",".join(map(written, value))
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence and a space, or nothing."""
    return "".join(f"Did you mean '{close}'? " for close in get_close_matches(word.casefold(), list(known), n=1))


def require_known(given: Iterable[str], known: Collection[str], advice: str) -> None:
    for name in given:
        if name not in known:
            raise InputError(f"There is no option '{name}'. {suggestion(name, known)}{advice}")
