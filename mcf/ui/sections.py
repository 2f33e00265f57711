"""Sections on a page."""

from collections.abc import Iterable
from contextlib import nullcontext
from itertools import groupby

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mcf.ui.charts import show_charts
from mcf.ui.session import current_workspace
from mcf.ui.tables import grid_columns, show_grid, show_table
from mcf.ui.text import say
from mcf.ui.widgets import fold_out
from mcf.views.sections import Block, Chart, Section, Table, Text, Verbatim


def show_section(section: Section, titled: bool = True, across: int = 2, opening: DeltaGenerator | None = None) -> None:
    """The title and first block go in `opening`, if that is given, so that controls can stand below them."""
    if section.ranks:
        current_workspace().project.note_ranking_seen()
    ahead = 1 if opening else 0
    with opening or nullcontext():
        if titled:
            st.subheader(section.title, anchor=False)
        show_blocks(section.blocks[:ahead])
    show_blocks(section.blocks[ahead:], across)


def show_blocks(blocks: Iterable[Block], across: int = 2) -> None:
    """Neighbouring charts stand side by side."""
    for are_charts, run in groupby(blocks, key=lambda block: isinstance(block, Chart)):
        if are_charts:
            show_charts([block for block in run if isinstance(block, Chart)], across)
        else:
            for block in run:
                _show(block)


def show_folded(section: Section) -> None:
    """Its title, with the rest a click away."""
    with fold_out(section.title, section.title) as box:
        if box.open:
            show_section(section, titled=False)


def _show(block: Block) -> None:
    if isinstance(block, Text) and block.text:
        say(block.text, block.tone)
    elif isinstance(block, Verbatim):
        st.code(block.text, None, wrap_lines=True)
    elif isinstance(block, Table):
        with st.expander(block.caption) if block.folded else st.container(gap="xxsmall"):
            _show_table(block)


def _show_table(table: Table) -> None:
    if table.caption and not table.folded:
        say(table.caption, "caption")
    if table.long:
        # A grid keeps its column widths for as long as its key.
        key, columns = f"grid {table.name} {list(table.shown)}", grid_columns(table.shown, table.about)
        show_grid(table.shown, table.name, table.full, column_config=columns, key=key)
    else:
        show_table(table.shown, table.name, table.full, table.about)
    if table.note:
        say(table.note, "quiet")
