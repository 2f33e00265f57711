"""The command and the Python lines that give a result again."""

import shlex
from typing import Any

from mcf.cohort.preparation import Preparation
from mcf.parsing import texts
from mcf.project.options import changed_options
from mcf.project.record import Input
from mcf.project.source import JOIN_OPTIONS, LOG_OPTIONS, Source
from mcf.settings import question

# These options name columns, whose names may hold commas, so the flag is repeated instead.
COLUMN_LISTS = {*question.COLUMN_LISTS, "positive", "negative", "text_columns", "gaps", "force", "bar", "subgroup"}
COLUMN_LISTS |= {*JOIN_OPTIONS.values(), *LOG_OPTIONS.values(), "test", "carry"}


def command_line(command: str, settings: Any, used: Input | None, out: str = "results") -> str:
    if used is None:
        return _command(command, changed_options(settings), out)
    source, options = used.source, changed_options(used.question) | changed_options(settings)
    if source.events is None:
        return _command(command, source.to_options() | options, out)
    # The building has already judged the gap codes.
    study = _command(command, {"table": source.table, "guess_gaps": False} | options, out)
    return f"{_command('events', source.to_options(), source.table)}\n{study}"


def _command(command: str, options: dict[str, Any], out: str) -> str:
    words = [word for name, value in options.items() for word in _words(name, value)]
    return shlex.join(["mcf", command, *words, "--out", out])


def _words(name: str, value: Any) -> list[str]:
    flag = "--" + name.replace("_", "-")
    if name in ("table", "logs"):
        return [f"./{file}" if file.startswith("-") else file for file in texts(value)]
    if isinstance(value, bool):
        return [flag if value else f"--no-{flag[2:]}"]
    if name not in COLUMN_LISTS:
        value = [",".join(map(str, value)) if isinstance(value, tuple) else str(value)]
    return [word for own in value for word in ([f"{flag}={own}"] if own.startswith("-") else [flag, own])]


def python_lines(function: str, settings: Any, used: Input | None) -> str:
    options, lines, table = changed_options(settings, keep_whole=(Preparation,)), ["import mcf", ""], []
    if used is not None:
        options, table = changed_options(used.question) | options, ["table"]
        lines.append(f"table = {_reading_call(used.source)}")
    return "\n".join([*lines, f"study = {_call(function, table, options)}", "print(study.summary)"])


def _reading_call(source: Source) -> str:
    if source.example and not source.joins:
        return _call("example", [repr(source.example)], {})
    options = source.to_options()
    function = "read_events" if source.events else "read_joined" if source.joins else "read_table"
    return _call(function, [_code(options.pop("logs" if source.events else "table"))], options)


def _call(function: str, arguments: list[str], options: dict[str, Any]) -> str:
    named = [f"{name}={_code(value)}" for name, value in options.items()]
    return f"mcf.{function}({', '.join([*arguments, *named])})"


def _code(value: Any) -> str:
    if isinstance(value, Preparation):
        return _call("Preparation", [], changed_options(value))
    return repr(list(value) if isinstance(value, tuple) else value)
