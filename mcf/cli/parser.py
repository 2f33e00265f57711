"""The command's arguments, made from the settings' fields. An absent one leaves its field's default."""

import argparse
import textwrap
from argparse import SUPPRESS, BooleanOptionalAction
from collections.abc import Sequence
from functools import partial
from typing import Any, NoReturn

from mcf import __version__
from mcf.errors import InputError
from mcf.fields import Option, options_of, require_known, suggestion, with_nested
from mcf.settings.commands import COMMANDS, Command


class WholeWords(argparse.HelpFormatter):
    def _split_lines(self, text: str, width: int) -> list[str]:
        """A name such as mcf-rfe stays on one line, so that it can be copied."""
        return textwrap.wrap(text, width, break_on_hyphens=False)


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}. See '{self.prog} --help'.")


def parse(arguments: Sequence[str]) -> dict[str, Any]:
    parser = Parser(prog="mcf", description="Feature selection and rare outcomes. On its own, mcf opens the dashboard.")
    parser.add_argument("--version", action="version", version=f"mcf {__version__}")
    commands = parser.add_subparsers(title="commands", dest="command", required=True, metavar="COMMAND")
    style: dict[str, Any] = {"argument_default": SUPPRESS, "allow_abbrev": False, "formatter_class": WholeWords}
    flags = {
        name: add_arguments(commands.add_parser(name, help=command.about, description=command.about, **style), command)
        for name, command in COMMANDS.items()
    }
    if not arguments or (arguments[0].startswith("-") and arguments[0] not in ("-h", "--help", "--version")):
        arguments = ["serve", *arguments]
    if (name := arguments[0]) in COMMANDS:
        # Before parsing, which would report a misspelt required flag as missing.
        words = arguments[: arguments.index("--")] if "--" in arguments else arguments
        given = [word.partition("=")[0] for word in words if word.startswith("--")]
        require_known(given, ["--help", *flags[name]], f"See 'mcf {name} --help'.")
    elif not name.startswith("-"):
        raise InputError(f"There is no command '{name}'. {suggestion(name, COMMANDS)}See 'mcf --help'.")
    return vars(parser.parse_args(arguments))


def add_arguments(parser: argparse.ArgumentParser, command: Command) -> list[str]:
    """Gives the flags that it added."""
    parser.set_defaults(action=command.action)
    for name, how in command.arguments.items():
        parser.add_argument(name, **how)
    flags: list[str] = []
    needed = command.required
    for kind in with_nested(command.settings):
        group = parser.add_argument_group(kind.title) if kind.title else parser
        for option in options_of(kind):
            required, about = option in needed, option.help.replace("%", "%%")
            flags += group.add_argument(option.flag, required=required, help=about, **_taking(option)).option_strings
    parser.usage = _usage(command)
    return flags


def _usage(command: Command) -> str:
    """Only what is required, since the options follow in full."""
    words = [how["metavar"] + ("..." if "nargs" in how else "") for how in command.arguments.values()]
    return " ".join(["%(prog)s", *words, *(f"{each.flag} {each.metavar}" for each in command.required), "[options]"])


def _taking(option: Option) -> dict[str, Any]:
    if option.kind is bool:
        return {"action": "store_true" if option.default is False else BooleanOptionalAction}
    if option.repeated:
        return {"metavar": option.metavar} | (
            {"action": "extend", "nargs": "+"} if option.several else {"action": "append"}
        )
    one = "NAME" if option.kind is str else "N"
    return {"metavar": option.metavar or (f"{one},..." if option.many else one), "type": partial(_value, option)}


def _value(option: Option, text: str) -> Any:
    try:
        return tuple(_one(option, part.strip()) for part in text.split(",")) if option.many else _one(option, text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"'{text}' is not {option.wanted}") from None


def _one(option: Option, text: str) -> Any:
    if option.kind is not float:
        return option.kind(text)
    value = float(text[:-1]) / 100 if text.endswith("%") else float(text)
    return int(value) if value.is_integer() else value
