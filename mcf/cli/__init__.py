"""The `mcf` command. A subcommand's module is imported only once it is chosen, so help is instant."""

import atexit
import gc
import io
import sys
from collections.abc import Sequence
from pkgutil import resolve_name

from mcf.cli.parser import parse
from mcf.errors import InputError


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        options = parse(sys.argv[1:] if arguments is None else arguments)
        if options["command"] != "serve":
            _collect_seldom()
        resolve_name(f"mcf.cli.{options['action']}")(options)
    except InputError as error:
        return _refuse(str(error))
    except OSError as error:
        return _refuse(f"{error.filename}: {error.strerror}." if error.filename else str(error))
    except MemoryError:
        return _refuse("There is not enough memory for this. Use fewer jobs, features or repeats.")
    except KeyboardInterrupt:
        return 130
    return 0


def _collect_seldom() -> None:
    """Garbage collections walk through all that was imported, which would take a third of a small study's time."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


def _refuse(message: str) -> int:
    print("mcf:", " ".join(message.splitlines()), file=sys.stderr)
    return 2
