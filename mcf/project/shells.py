"""Command lines as each shell wants them. Plain words and double quotes suit all, so there is usually one form."""

import re
import shlex
from collections.abc import Iterable
from itertools import groupby

PLAIN = re.compile(r"[\w./:=+-]+", re.ASCII)
# What each shell still acts on between double quotes.
POSIX_ACTS = re.compile(r'["$`!\n]|\\(\\|$)')
CMD_ACTS = re.compile(r'["%]|\\$')
POWERSHELL_ACTS = re.compile(r'["“”„$`]')
# Before 7.3, PowerShell handed these to a program unescaped.
OLD_POWERSHELL_LOSES = re.compile(r'"|\s.*\\$')


def posix_line(words: Iterable[str]) -> str:
    return " ".join(shlex.quote(word) if POSIX_ACTS.search(word) else _for_all(word) for word in words)


def windows_forms(command: str) -> dict[str, str]:
    """The lines of `command` by the name of each Windows shell that needs them written otherwise."""
    lines = _lines(command)
    words = [word for line in lines for word in line]
    powershell = "PowerShell 7.3 or later" if any(map(OLD_POWERSHELL_LOSES.search, words)) else "PowerShell"
    quoting = {powershell: _for_powershell}
    # The Command Prompt cannot pass a line break.
    if not any("\n" in word for word in words):
        quoting["Command Prompt"] = _for_cmd
    forms = {shell: "\n".join(" ".join(map(quote, line)) for line in lines) for shell, quote in quoting.items()}
    return {shell: form for shell, form in forms.items() if form != command}


def _lines(command: str) -> list[list[str]]:
    words = shlex.shlex(command, posix=True, punctuation_chars="\n")
    words.whitespace, words.commenters, words.whitespace_split = " ", "", True
    return [list(line) for is_break, line in groupby(words, "\n".__eq__) if not is_break]


def _for_all(word: str) -> str:
    return word if PLAIN.fullmatch(word) else f'"{word}"'


def _for_powershell(word: str) -> str:
    if not POWERSHELL_ACTS.search(word):
        return _for_all(word)
    return "'" + re.sub("(['‘’‚‛])", r"\1\1", word) + "'"


def _for_cmd(word: str) -> str:
    if not CMD_ACTS.search(word):
        return _for_all(word)
    # Backslashes get the word through the program's own splitting, and carets through the shell's.
    # A caret after a % spoils the name of any variable.
    quoted = '"' + re.sub(r'(\\*)"', r'\1\1\\"', re.sub(r"(\\+)$", r"\1\1", word)) + '"'
    return re.sub(r'["%^&|<>()]|(?<=%).', r"^\g<0>", quoted)
