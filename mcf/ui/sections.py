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
from mcf.views.sections import Block, Chart, Section, Table, Text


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


def _show(block: Block) -> None:
    if isinstance(block, Text):
        if block.text:
            say(block.text, block.tone)
    elif isinstance(block, Table):
        if block.caption:
            say(block.caption, "caption")
        if block.long:
            # A grid keeps its column widths for as long as its key.
            key, columns = f"grid {block.name} {list(block.shown)}", grid_columns(block.shown, block.about)
            show_grid(block.shown, block.name, block.full, column_config=columns, key=key)
        else:
            show_table(block.shown, block.name, block.full, block.about)
        if block.note:
            say(block.note, "quiet")
    elif not isinstance(block, Chart):
        st.code(block.text, None, wrap_lines=True)
