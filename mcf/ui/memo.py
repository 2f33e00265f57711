"""What pages derive from a cohort or a result is kept for as long as that is, and so shared wherever that is."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

MOST_KEPT = 40
Value = TypeVar("Value")
_kept: WeakKeyDictionary[Any, dict[Hashable, Any]] = WeakKeyDictionary()


def once(function: Callable[..., Value], owner: Any, *arguments: Hashable) -> Value:
    """`function(owner, *arguments)`. The value must not refer to `owner`, or neither would ever be erased."""
    values, key = _kept.get(owner, {}), (function, arguments)
    if key not in values:
        values = _kept[owner] = dict([*values.items(), (key, function(owner, *arguments))][-MOST_KEPT:])
    return values[key]
