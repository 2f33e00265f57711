"""One table of all the columns, in which roles and kinds are changed."""

from collections.abc import Sequence
from contextlib import suppress
from typing import get_args

import pandas as pd
import streamlit as st

from mcf.cohort import edits
from mcf.cohort.holdout import sides
from mcf.cohort.question import Question
from mcf.cohort.survey import Survey
from mcf.errors import InputError
from mcf.project.dataset import Dataset
from mcf.tables.column import ColumnKind, Role
from mcf.tables.wording import counted
from mcf.ui.data.listing import column_table, matches
from mcf.ui.memo import once
from mcf.ui.text import say
from mcf.ui.widgets import remembered
from mcf.ui.workspace import Workspace

MOST_LISTED, ROWS_IN_VIEW, ROW_HEIGHT = 300, 12, 35
FOR_ALL = {"Leave out": edits.leaving_out, "Use": edits.using, "Use only these": edits.using_only}
EDITABLE = ("Role", "Kind")
LAYOUT = {
    "Column": st.column_config.TextColumn(width=160),
    "Role": st.column_config.SelectboxColumn(width=90, options=get_args(Role), required=True),
    "Kind": st.column_config.SelectboxColumn(width=90, options=get_args(ColumnKind), required=True),
    "Gaps": st.column_config.NumberColumn(width=60, format="%.1f%%"),
    "Typical values": st.column_config.TextColumn(width=240, help="Median (quartiles), or the commonest levels."),
    "Reason": st.column_config.TextColumn(width=410),
}


def show_columns(workspace: Workspace, dataset: Dataset) -> None:
    st.subheader("Which columns are used?", anchor=False)
    survey = workspace.project.survey
    used = f"{len(survey.with_role('feature')):,} of {counted(len(survey.described), 'column')} in use."
    say(f"{used} Leave out whatever is not known when the prediction is made. Double-click a role or a kind.", "quiet")
    with st.container(horizontal=True, vertical_alignment="center"):
        more = {"placeholder": "Search the names", "label_visibility": "collapsed", "icon": ":material/search:"}
        search = remembered(st.text_input, "Search the columns", "column search", "", width=320, **more)
        found = once(matches, survey, search)
        _offer_for_all(workspace, survey, found, bool(search.strip()))
    if found:
        view = (dataset.key, workspace.project.draft.outcome, workspace.project.draft.positive, search)
        _edit(workspace, dataset, view, found[:MOST_LISTED])
    if len(found) > MOST_LISTED:
        say(f"These are the first {MOST_LISTED} of {len(found):,}. Search to find any other.", "quiet")


def _offer_for_all(workspace: Workspace, survey: Survey, found: Sequence[str], searched: bool) -> None:
    names = [name for name in found if survey.described[name].role in ("feature", "left out")]
    if searched:
        st.text(f"{len(found):,} found")
        for label, edit in FOR_ALL.items():
            st.button(
                label, f"for all {label}", on_click=workspace.project.edit, args=(edit, names), disabled=not names
            )
    elif workspace.project.draft.drop or workspace.project.draft.only:
        st.button("Bring back all that I left out", on_click=workspace.project.revise, kwargs={"drop": (), "only": ()})


def _edit(workspace: Workspace, dataset: Dataset, view: tuple, names: Sequence[str]) -> None:
    # Rows stay where they are while they are edited.
    if workspace.project.controls.get("column view") != view:
        workspace.project.controls |= {"column view": view, "column order": tuple(names)}
    names, survey = workspace.project.controls["column order"], workspace.project.survey
    shown = once(_table, survey, dataset, workspace.project.draft, names)
    key = _grid_key(f"columns {hash((view, names))}", shown)

    def save() -> None:
        for row, heading, value in _changes(key, shown):
            if heading == "Role":
                workspace.project.edit(edits.with_role, dataset.reading.table, survey.described[names[row]], value)
            else:
                workspace.project.edit(edits.with_kind, names[row], value)

    st.data_editor(
        shown,
        key=key,
        on_change=save,
        column_config=LAYOUT,
        disabled=[heading for heading in LAYOUT if heading not in EDITABLE],
        hide_index=True,
        row_height=ROW_HEIGHT,
        height=38 + ROW_HEIGHT * min(len(shown), ROWS_IN_VIEW),
    )


def _table(survey: Survey, dataset: Dataset, question: Question, names: Sequence[str]) -> pd.DataFrame:
    table = dataset.reading.table
    with suppress(InputError):
        table = table.loc[sides(table, question)[0]] if question.sets_aside else table
    shown = column_table(survey, table, question, names)
    return shown.assign(Gaps=100 * shown["Gaps"])


def _changes(key: str, shown: pd.DataFrame) -> list[tuple[int, str, str]]:
    """The cells in which the browser's grid differs from `shown`."""
    edited = st.session_state.get(key, {}).get("edited_rows", {})
    cells = ((int(row), heading, value) for row, changed in edited.items() for heading, value in changed.items())
    return [(row, heading, value) for row, heading, value in cells if value and value != shown.at[row, heading]]


def _grid_key(stem: str, shown: pd.DataFrame) -> str:
    """A grid keeps its edits, and its scrolling, as long as its key. So the key changes once an edit is untrue."""
    turn = st.session_state.get("columns turn", 0)
    st.session_state["columns turn"] = turn = turn + bool(_changes(f"{stem} {turn}", shown))
    return f"{stem} {turn}"
