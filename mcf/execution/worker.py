"""One worker process, from both ends of its pipe. Data reaches it by that pipe alone, never by disk."""

import os
import pickle
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from threading import Thread
from typing import Any

import numpy as np
import psutil
from loky.backend import get_context

from mcf.errors import InputError

ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)
WORKER_LOST = (
    "The computation was cut short because its worker stopped, perhaps for lack of memory. "
    "Your table is still here: run it again, or try fewer features."
)

# A pipe reads a message into a new buffer and copies it on, which is quick only while that fits the cache.
PIECE = 2**18

_held: dict[int, Any] = {}


def hold(token: int, shared: Any) -> None:
    _held[token] = shared


def release(token: int) -> None:
    del _held[token]


def run_on_held(token: int, task: Callable[[Any], Any]) -> Any:
    return task(_held[token])


class Worker:
    """`held` has the tokens of the data that the process holds."""

    def __init__(self) -> None:
        # Unlike multiprocessing's, loky's processes do not run the main script again.
        context = get_context("loky")
        self._pipe, far_end = context.Pipe()
        self._process = context.Process(target=_serve, args=(far_end, os.getpid()), env=ONE_THREAD, daemon=True)
        self._process.start()
        far_end.close()
        self.held: set[int] = set()

    @property
    def alive(self) -> bool:
        return not self._pipe.closed and self._process.is_alive()

    def call(self, function: Callable[..., Any], *arguments: Any, give_up: Callable[[], bool] = bool) -> Any:
        """Run a function in the process. If `give_up` comes true first, the process is killed."""
        try:
            _send(self._pipe, (function, arguments))
            while not self._pipe.poll(0.05):
                if give_up():
                    raise EOFError
            value, error = _receive(self._pipe)
        except (EOFError, OSError):
            self.kill()
            raise InputError(WORKER_LOST) from None
        if error is not None:
            raise error
        return value

    def answers(self) -> bool:
        with suppress(InputError):
            return self.call(bool, 1)
        return False

    def give_way(self) -> None:
        """Lower the process's priority, for good."""
        with suppress(psutil.Error):
            low = psutil.BELOW_NORMAL_PRIORITY_CLASS if sys.platform == "win32" else min(19, os.nice(0) + 12)
            psutil.Process(self._process.pid).nice(low)

    def kill(self) -> None:
        self._process.terminate()
        self._process.join()
        self._pipe.close()


def _send(pipe: Connection, message: object) -> None:
    """Arrays go from where they lie, without a copy in the pickle."""
    buffers: list[pickle.PickleBuffer] = []
    rest = pickle.dumps(message, protocol=5, buffer_callback=lambda buffer: _set_aside(buffer, buffers))
    views = [buffer.raw() for buffer in buffers]
    pipe.send((rest, list(map(len, views))))
    for view in views:
        for start in range(0, len(view), PIECE):
            pipe.send_bytes(view[start : start + PIECE])


def _set_aside(buffer: pickle.PickleBuffer, buffers: list[pickle.PickleBuffer]) -> bool:
    """True leaves a small array in the pickle."""
    if is_large := buffer.raw().nbytes > PIECE:
        buffers.append(buffer)
    return not is_large


def _receive(pipe: Connection) -> Any:
    rest, sizes = pipe.recv()
    buffers = [np.empty(size, np.uint8).data for size in sizes]
    for buffer in buffers:
        for start in range(0, len(buffer), PIECE):
            pipe.recv_bytes_into(buffer, start)
    return pickle.loads(rest, buffers=buffers)


def _serve(pipe: Connection, server_pid: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=_exit_with, args=(server_pid,), daemon=True).start()
    while _answer(pipe):
        pass


def _answer(pipe: Connection) -> bool:
    try:
        function, arguments = _receive(pipe)
    except EOFError:
        return False
    try:
        _send(pipe, (function(*arguments), None))
    except Exception as error:
        _send(pipe, (None, error))
    return True


def _exit_with(server_pid: int) -> None:
    try:
        psutil.Process(server_pid).wait()
    finally:
        os._exit(0)
