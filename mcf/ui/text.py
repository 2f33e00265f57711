"""Text that may quote a user's file. It goes to the page as escaped HTML, and never as Markdown."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from html import escape
from typing import Any

import streamlit as st

from mcf.errors import InputError
from mcf.views.sections import Tone


def say(text: str, kind: Tone = "plain") -> None:
    role = ' role="alert"' if kind == "error" else ""
    st.html(f'<p class="mcf-text mcf-{kind}"{role}>{escape(text)}</p>')


def explain(methods: Iterable[Any]) -> None:
    """A list of the product's own methods, each with its label and description."""
    st.markdown("\n".join(f"- **{method.label}**: {method.description}" for method in methods))


@contextmanager
def refusals(opening: str = "", tone: Tone = "error") -> Iterator[None]:
    """Show a refusal where it happens, and go on with the rest of the page."""
    try:
        yield
    except InputError as error:
        say(opening + str(error), tone)
