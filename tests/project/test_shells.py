import json
import re
import shutil
import subprocess
import sys

import pytest

from mcf.cli.parser import parse
from mcf.project.reproduce import predict_line
from mcf.project.shells import posix_line, windows_forms
from mcf.project.source import Source
from mcf.report.reproducing import reproducing

USUAL = [
    "my table.csv",
    "Crohn's",
    "<5",
    "a&b|c",
    "2,5",
    "(mg/dL)",
    "@home",
    "#1",
    "Größe",
    "a^b;",
    r"C:\my data\t.csv",
]
AWKWARD = [
    "HbA1c %",
    "%PATH%",
    "%PATH:a=b%",
    "$HOME",
    "it's ‘$5’",
    '5" & <6"',
    "“so”",
    "`a`",
    "no!",
    "a b\\",
    r"\\a\"b",
]
ECHO = "import json, sys; print(json.dumps(sys.argv[1:]))"


def received(shell, line, tmp_path):
    (tmp_path / "mcf").write_text(f"#!{sys.executable}\n{ECHO}")
    (tmp_path / "mcf").chmod(0o755)
    return json.loads(subprocess.check_output([shell, "-c", f"./{line}"], cwd=tmp_path))


def through_cmd(line):
    """The rules of the Command Prompt, then those of the C runtime's splitting."""
    line = re.sub(r"%PATH(:[^%]*)?%", "expanded", line)
    assert not set("&|<>") & set(re.sub(r'\^.|"[^"]*"?', "", line))
    line = re.sub(r'\^(.)|"[^"]*"?', lambda found: found[1] or found[0], line)
    words, quoted = [""], False
    for slashes, other in re.findall(r'(\\*)"|(.)', line):
        if other == " " and not quoted:
            words.append("")
        else:
            words[-1] += other or slashes[: len(slashes) // 2] + '"' * (len(slashes) % 2)
            quoted ^= not other and len(slashes) % 2 == 0
    return words[1:]


@pytest.mark.parametrize("shell", ["sh", "bash", "pwsh"])
def test_a_shell_hands_over_every_name_unchanged(shell, tmp_path):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not on the PATH")
    names = [*USUAL, *AWKWARD, "two\nlines"]
    line = posix_line(["mcf", *names])
    assert (
        received(shell, windows_forms(line)["PowerShell 7.3 or later"] if shell == "pwsh" else line, tmp_path) == names
    )


@pytest.mark.parametrize("names", [USUAL + AWKWARD, *([name] for name in AWKWARD)])
def test_the_command_prompt_s_rules_give_every_name_back(names):
    line = posix_line(["mcf", *names])
    assert through_cmd(windows_forms(line).get("Command Prompt", line)) == names


def test_usual_names_need_one_form():
    assert windows_forms(posix_line(["mcf", *USUAL]) + "\nmcf again") == {}


def test_a_report_gives_the_windows_forms_of_every_line():
    shown = str(reproducing("mcf events '$ 1.csv'\nmcf select t.csv", {}))
    assert "In Command Prompt:" in shown and r'mcf events "$ 1.csv"\nmcf select t.csv' in shown
    assert "PowerShell" not in shown


def test_an_empty_value_is_no_word_of_its_own():
    """Windows PowerShell would drop it."""
    words = predict_line("m.json", Source("t.xlsx"), {"samples_sheet": ""}).split()
    assert "--samples-sheet=" in words and parse(words[1:])["samples_sheet"] == ""
