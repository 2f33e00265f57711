"""Tables on a page: a small one in full, and a large one in a grid that scrolls."""

import re
from collections.abc import Mapping
from html import escape
from typing import Any

import pandas as pd
import streamlit as st

from mcf.report.files import csv_bytes
from mcf.ui.text import say
from mcf.ui.widgets import download
from mcf.views.sections import Frame, cell_text

MOST_ROWS_SHOWN = 2000
LONG_WORD = re.compile(r"\S{24}")
INTERVAL = re.compile(r"(?<= )\([-+\d.,e]+ to [-+\d.,e]+\)$")


def show_table(
    shown: pd.DataFrame, name: str | None = None, full: Frame | None = None, about: Mapping[str, str] | None = None
) -> None:
    """Cells wrap, where a grid would clip them. With a `name` it downloads, as `full` if that is given.

    `about` explains the headings.
    """
    head = "".join(_heading(str(heading), about or {}) for heading in shown.columns)
    body = "".join(f"<tr>{''.join(map(_cell, row))}</tr>" for row in shown.itertuples(index=False))
    with st.container(gap=None):
        st.html(f'<div class="mcf-table"><table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>')
        _offer(name, shown if full is None else full)


def show_grid(shown: pd.DataFrame, name: str | None = None, full: Frame | None = None, **more: Any) -> None:
    """With a `name` it downloads, as `full` if that is given."""
    with st.container(gap=None):
        st.dataframe(shown.head(MOST_ROWS_SHOWN), hide_index=True, placeholder="–", **more)
        if len(shown) > MOST_ROWS_SHOWN:
            rest = " The download has them all." if name else ""
            say(f"The first {MOST_ROWS_SHOWN:,} of {len(shown):,} rows.{rest}", "quiet")
        _offer(name, shown if full is None else full)


def grid_columns(shown: pd.DataFrame, about: Mapping[str, str]) -> dict[str, Any]:
    """Numbers stay numbers, so that they sort. The columns up to the first of text stay in sight."""
    config, names = {}, "".join(dtype.kind for dtype in shown.dtypes).find("O")
    for place, (name, column) in enumerate(shown.items()):
        common: dict[str, Any] = {"help": about.get(str(name)) or None, "pinned": place <= names}
        fractions = column.dtype.kind == "f" and (column.dropna() % 1).any()
        kinds = st.column_config
        config[str(name)] = kinds.NumberColumn(format="%.2f", **common) if fractions else kinds.Column(**common)
    return config


def made(table: Frame) -> pd.DataFrame:
    return table() if callable(table) else table


def _offer(name: str | None, table: Frame) -> None:
    if name:
        download("Download as CSV", f"{name}.csv", lambda: csv_bytes(made(table)), type="tertiary")


def _heading(heading: str, about: Mapping[str, str]) -> str:
    title = f' title="{escape(about[heading])}"' if heading in about else ""
    return f"<th{title}>{escape(heading)}</th>"


def _cell(value: Any) -> str:
    text = cell_text(value)
    kind = ' class="mcf-long"' if LONG_WORD.search(text) else ""
    return f"<td{kind}>" + INTERVAL.sub(r"<span>\g<0></span>", escape(text)) + "</td>"
