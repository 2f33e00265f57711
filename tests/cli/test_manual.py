"""The manual's examples run as they are written, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest

from mcf.cli import main

PROJECT = Path(__file__).parents[2]
REFERENCE = (PROJECT / "docs/reference.md").read_text("utf-8")


def test_the_reference_s_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for line in re.search(r"```sh\n(.*?)```", REFERENCE, re.S)[1].splitlines():
        assert main(shlex.split(line)[1:]) == 0, line
    exec(re.search(r"```python\n(.*?)```", REFERENCE, re.S)[1], {})
    assert Path("panel.json").exists()


@pytest.mark.parametrize(
    "page", [PROJECT / "README.md", *sorted(PROJECT.glob("docs/*.md"))], ids=lambda path: path.name
)
def test_links_lead_to_a_page_and_a_heading(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in headings], anchor
