"""Compiling on several cores. It imports little, since a process that helps has to start first."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from threading import Event

from mcf import kernel_cache
from mcf.errors import InputError
from mcf.execution.worker import Worker
from mcf.selectors.ranker import warm_up_voter

# What the first comparison needs, in shares that can be compiled side by side, the longest first.
SHARES = ("aw-svm", "aw-dt", "aw-lr")


def compile_shares(shares: Sequence[str] = SHARES) -> None:
    """Those that no other process has taken. Whatever is left undone is compiled when it is first called."""
    for share in filter(kernel_cache.claim, shares):
        warm_up_voter(share)


@contextmanager
def compiling_aside(processes: int) -> Iterator[None]:
    """After an installation, up to this many processes compile the later shares while this one starts on the first."""
    shares, ended = list(filter(kernel_cache.is_unclaimed, SHARES[1:])), Event()
    with ThreadPoolExecutor() as threads:
        for _ in shares[:processes]:
            threads.submit(_compile_in_a_process, shares, ended.is_set)
        try:
            yield
        finally:
            ended.set()


def _compile_in_a_process(shares: Sequence[str], give_up: Callable[[], bool]) -> None:
    worker = Worker()
    with suppress(InputError):
        worker.call(compile_shares, shares, give_up=give_up)
    worker.kill()
