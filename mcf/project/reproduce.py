"""The command and the Python lines that give a result again."""

import shlex
from typing import Any

from mcf.cohort import question
from mcf.cohort.preparation import Preparation
from mcf.project.options import changed_options
from mcf.project.record import Input

# These options name columns, whose names may hold commas, so the flag is repeated instead.
COLUMN_LISTS = {*question.COLUMN_LISTS, "positive", "negative", "text_columns", "gaps", "force", "bar"}


def command_line(command: str, settings: Any, used: Input | None, out: str = "results") -> str:
    options = changed_options(settings)
    if used is not None:
        options = changed_options(used.source) | changed_options(used.question) | options
    words = [word for name, value in options.items() for word in _words(name, value)]
    return shlex.join(["mcf", command, *words, "--out", out])


def _words(name: str, value: Any) -> list[str]:
    flag = "--" + name.replace("_", "-")
    if name == "table":
        return [f"./{value}" if value.startswith("-") else value]
    if isinstance(value, bool):
        return [flag if value else f"--no-{flag[2:]}"]
    if name not in COLUMN_LISTS:
        value = [",".join(map(str, value)) if isinstance(value, tuple) else str(value)]
    return [word for own in value for word in ([f"{flag}={own}"] if own.startswith("-") else [flag, own])]


def python_lines(function: str, settings: Any, used: Input | None) -> str:
    options, lines, table = changed_options(settings, keep_whole=(Preparation,)), ["import mcf", ""], []
    if used is not None:
        options, table = changed_options(used.question) | options, ["table"]
        lines += _reading_lines(used)
    return "\n".join([*lines, f"study = {_call(function, table, options)}", "print(study.summary)"])


def _reading_lines(used: Input) -> list[str]:
    source = used.source
    if source.join:
        options = {name: value for name, value in changed_options(source).items() if name not in ("table", "join")}
        call = _call("read_joined", [repr(source.table), repr(source.join)], options).removeprefix("mcf.")
        return ["from mcf.project.source import read_joined", "", f"table = {call}"]
    if source.example:
        return [f"table = {_call('example', [repr(source.example)], {})}"]
    return [f"table = {_call('read_table', [repr(source.table)], changed_options(source.options))}"]


def _call(function: str, arguments: list[str], options: dict[str, Any]) -> str:
    named = [f"{name}={_code(value)}" for name, value in options.items()]
    return f"mcf.{function}({', '.join([*arguments, *named])})"


def _code(value: Any) -> str:
    if isinstance(value, Preparation):
        return _call("Preparation", [], changed_options(value))
    return repr(list(value) if isinstance(value, tuple) else value)
