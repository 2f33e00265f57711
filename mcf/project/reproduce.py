"""The command and the Python lines that give a result again. They are sent to journals, so they name no folder."""

from typing import Any

from mcf.fields import Option, written
from mcf.parsing import as_texts
from mcf.project.options import changed_options
from mcf.project.record import Input
from mcf.project.shells import posix_line
from mcf.project.source import Source, base_name
from mcf.settings.commands import COMMANDS


def command_line(command: str, settings: Any, used: Input | None, out: str = "results") -> str:
    if used is None:
        return _command(command, changed_options(settings), out)
    source, options = used.source.without_folders(), changed_options(used.question) | changed_options(settings)
    if source.events is None:
        return _command(command, source.to_options() | options, out)
    # The building has already judged the gap codes.
    study = _command(command, {"table": source.table, "guess_gaps": False} | options, out)
    return f"{_command('events', source.to_options(), source.table)}\n{study}"


def predict_line(model: str, source: Source, options: dict[str, Any]) -> str:
    options = {"model": base_name(model)} | source.without_folders().to_options() | options | {"report": "validation"}
    known = {*COMMANDS["predict"].arguments, *COMMANDS["predict"].options}
    return _command("predict", {name: value for name, value in options.items() if name in known}, "risks.csv")


def _command(command: str, options: dict[str, Any], out: str) -> str:
    takes = COMMANDS[command]
    files = [
        f"./{file}" if file.startswith("-") else file
        for name in takes.arguments
        for file in as_texts(options.get(name))
    ]
    flags = [
        word
        for name, value in options.items()
        if name not in takes.arguments
        for word in _words(takes.options[name], value)
    ]
    return posix_line(["mcf", command, *files, *flags, "--out", out])


def _words(option: Option, value: Any) -> list[str]:
    if isinstance(value, bool):
        return [option.flag if value else f"--no-{option.flag[2:]}"]
    values = value if option.repeated else [written(value)]
    # On its own, a value with a dash is taken for a flag, and Windows PowerShell drops an empty one.
    return [
        word
        for text in values
        for word in ([f"{option.flag}={text}"] if text[:1] in ("", "-") else [option.flag, text])
    ]


def python_lines(function: str, settings: Any, used: Input | None) -> str:
    options, lines, table = changed_options(settings), ["import mcf", ""], []
    if used is not None:
        options, table = changed_options(used.question) | options, ["table"]
        lines.append(f"table = {_reading_call(used.source.without_folders())}")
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
    return repr(list(value) if isinstance(value, tuple) else value)
