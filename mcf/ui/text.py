"""Text that may quote a user's file. It goes to the page as escaped HTML, and never as Markdown."""

from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from typing import Literal

import streamlit as st

from mcf.errors import InputError

STYLE = """<style>
.mcf-text { margin: 0; overflow-wrap: anywhere; }
.mcf-quiet { opacity: 0.75; font-size: 0.9rem; }
.mcf-caution { font-size: 0.9rem; border-left: 3px solid #E69F00; padding-left: 0.5rem; margin-top: 0.2rem; }
.mcf-verdict, .mcf-info, .mcf-warning, .mcf-error {
  padding: 0.65rem 1rem; border-radius: 0.4rem; border-left: 4px solid;
}
.mcf-verdict { font-size: 1.1rem; font-weight: 500; }
.mcf-verdict, .mcf-info { border-color: #1C7FBF; background: #1C7FBF1A; }
.mcf-warning { border-color: #E69F00; background: #E69F0022; }
.mcf-error { border-color: #D0342C; background: #D0342C1F; }
[data-testid="stMainBlockContainer"] { padding: 3.2rem 2.5rem 4rem; max-width: 1500px; }
</style>"""


def say(text: str, kind: Literal["plain", "quiet", "caution", "verdict", "info", "warning", "error"] = "plain") -> None:
    role = ' role="alert"' if kind == "error" else ""
    st.html(f'<p class="mcf-text mcf-{kind}"{role}>{escape(text)}</p>')


@contextmanager
def refusals() -> Iterator[None]:
    """Show a refusal where it happens, and go on with the rest of the page."""
    try:
        yield
    except InputError as error:
        say(str(error), "error")
