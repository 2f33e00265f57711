"""Reading and checking a large table holds the GIL for seconds, which a process that serves pages cannot spare."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from mcf.memory import MB

T = TypeVar("T")
Delegate = Callable[[Callable[[], Any], int], Any]

# Less than this is done before a busy worker would be free.
ASIDE_FROM_BYTES = 2 * MB
_delegates: list[Delegate] = []


def goes_aside(size: int) -> bool:
    return bool(_delegates) and size >= ASIDE_FROM_BYTES


def aside(work: Callable[[], T], size: int) -> T:
    """What `work()` returns or raises. It carries `size` bytes, and must be fit to pickle."""
    return _delegates[-1](work, size) if goes_aside(size) else work()


@contextmanager
def delegating(delegate: Delegate) -> Iterator[None]:
    """Meanwhile, large work from any thread goes to `delegate`."""
    _delegates.append(delegate)
    try:
        yield
    finally:
        _delegates.remove(delegate)
