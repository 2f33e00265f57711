"""Real processes on loopback, for tests and benchmarks."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil


@dataclass(frozen=True)
class Running:
    port: int
    process: subprocess.Popen
    log: Path

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def family(self):
        own = psutil.Process(self.process.pid)
        return [own, *own.children(recursive=True)]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as own:
        return own.getsockname()[1]


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return value


def listening(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port), timeout=1):
        return True
    return False


@contextmanager
def started(command, port, log, **options):
    with log.open("w") as output:
        process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=output, **options)
    try:
        wait_until(lambda: process.poll() is not None or listening(port))
        assert process.poll() is None, log.read_text()
        yield Running(port, process, log)
    finally:
        process.terminate()
        try:
            process.wait(15)
        except subprocess.TimeoutExpired:
            process.kill()


def dashboard(folder, *flags, **options):
    """The real server, run from `folder`. MCF_COMMAND names another installation of it."""
    port = free_port()
    program = [os.environ["MCF_COMMAND"]] if "MCF_COMMAND" in os.environ else [sys.executable, "-m", "mcf"]
    command = [*program, "--no-browser", "--port", port, *flags]
    return started(command, port, folder / "server.log", cwd=folder, **options)
