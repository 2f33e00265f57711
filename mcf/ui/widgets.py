"""Controls whose values live in the workspace, and downloads and uploads."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.scriptrunner import get_script_run_ctx

from mcf.ui.session import current_tab, current_workspace
from mcf.ui.text import say

MOST_OPTIONS = 2500
MEDIA_TYPES = {
    "mcf": "application/octet-stream",
    "csv": "text/csv",
    "html": "text/html",
    "json": "application/json",
    "pdf": "application/pdf",
    "png": "image/png",
    "svg": "image/svg+xml",
    "tiff": "image/tiff",
    "zip": "application/zip",
}


def bound(
    widget: Callable[..., Any], label: str, key: str, value: Any, save: Callable[[Any], object], **more: Any
) -> Any:
    """A widget that shows `value`, and hands each change to `save`. `options` may map values to their labels.

    With `optional=True` it can be emptied, which saves None. Any other springs back to its value.
    """
    optional = more.pop("optional", False)
    if isinstance(options := more.get("options"), Mapping):
        more |= {"options": list(options), "format_func": options.get}
    # The browser holds a choice by its label, so a value whose label has changed must be sent again.
    shown = options.get(value) if isinstance(options, Mapping) and not isinstance(value, list) else None
    # Streamlit lets a widget be emptied only if its default is empty.
    default = None if optional else value
    if (st.session_state.get(key, default), st.session_state.get(f"{key} shown", shown)) != (value, shown):
        st.session_state[key] = value
    st.session_state[f"{key} shown"] = shown

    def changed() -> None:
        if (new := st.session_state.get(key)) is not None or optional:
            save(new)

    widget(label, key=key, on_change=changed, **more | _starting_at(widget, default, more.get("options", ())))
    return value


def _starting_at(widget: Callable[..., Any], value: Any, options: Sequence[Any]) -> dict[str, Any]:
    """The value as the widget's default too. A browser that draws the widget late falls back on the default."""
    takes = inspect.signature(widget).parameters
    if "index" in takes:
        return {"index": list(options).index(value) if value in options else None}
    return {"default" if "default" in takes else "value": value}


def remembered(widget: Callable[..., Any], label: str, key: str, default: Any, **more: Any) -> Any:
    """A widget whose value is one of the project's controls. A value that does not fit gives way to the default.

    One whose default is None can be emptied. `kept_in` names another dictionary to hold the value.
    """
    controls = more.pop("kept_in", current_workspace().project.controls)
    value = controls.get(key, default)
    if "options" in more:
        if isinstance(default, list):
            value = [item for item in value if item in more["options"] or more.get("accept_new_options")]
        elif value not in more["options"] and not more.get("accept_new_options"):
            value = default
    elif "max_value" in more and value is not None:
        value = max(more.get("min_value", value), min(value, more["max_value"]))
    return bound(widget, label, key, value, lambda new: controls.update({key: new}), optional=default is None, **more)


def for_outcome(key: str) -> str:
    """The key of a control, such as a prevalence, whose value means nothing for another outcome."""
    question = current_workspace().project.draft
    return f"{key} of {question.outcome} {question.positive} {question.negative}"


def choice(label: str, key: str, options: Mapping[Any, str], default: Any = None, **more: Any) -> Any:
    """One of a few buttons in a row, by default the first. Their labels are Markdown, so never a user's text."""
    default = next(iter(options)) if default is None else default
    return remembered(st.segmented_control, label, key, default, options=options, required=True, wrap=True, **more)


def column_options(names: Sequence[str], chosen: Sequence[str | None] = (), blank: str = "") -> dict[str, Any]:
    """Arguments for a widget that picks columns. A wide table lists those at its ends, and any other can be typed.

    `blank` labels a first option that stands for no column, and whose value is "".
    """
    more: dict[str, Any] = {}
    if len(names) > MOST_OPTIONS:
        names = list(dict.fromkeys([*names[: MOST_OPTIONS - 100], *names[-100:], *filter(None, chosen)]))
        more["accept_new_options"] = True
    if blank:
        names, more["format_func"] = ["", *names], lambda name: name or blank
    return {"options": list(names), **more}


def ask_columns(label: str, key: str, names: Sequence[str], about: str) -> tuple[str, ...]:
    """In the order in which they were picked."""
    options = column_options(names, current_workspace().project.controls.get(key, ()))
    return tuple(remembered(st.multiselect, label, key, [], placeholder="None", help=about, wrap=True, **options))


def ask_prevalence(key: str, present: float, about: str, least_percent: float, **more: Any) -> float | None:
    """None while it is left as in the table."""
    limits = {"min_value": least_percent, "max_value": 100 - least_percent, "step": 1.0, "format": "%g"}
    label, hint = "Share with the outcome in your setting (%)", f"{100 * present:.1f}, as in the table"
    percent = remembered(st.number_input, label, key, None, placeholder=hint, help=about, **limits, **more)
    return None if percent is None else round(percent / 100, 6)


def users_label(text: str) -> dict[str, Any]:
    """Writes a user's text, and returns the arguments that make it the next field's name for a screen reader."""
    say(text, "quiet")
    # Even a hidden label is Markdown, and would fetch an image that the text spelt out.
    return {"label": text.replace("![", "! ["), "label_visibility": "collapsed"}


def grid(count: int) -> list[DeltaGenerator]:
    """Places for at least so many fields, in rows of three, so that the Tab key and a phone keep the reading order."""
    return [place for _ in range(0, count, 3) for place in st.columns(3, vertical_alignment="bottom")]


def fold_out(label: str, key: str, **more: Any) -> Any:
    """An expander whose `open` says whether its content is worth computing."""
    return st.expander(label, key=key, on_change="rerun", **more)


def download(label: str, name: str, make: Callable[[], bytes], key: str | None = None, **more: Any) -> None:
    """A file that is made on the click, of what this tab shows."""
    workspace, downloads, key = current_workspace(), current_tab().downloads, f"download {key or name}"
    # Streamlit gets only the way to find `make`, so that erasing the workspace frees what it refers to.
    downloads[key] = make
    mime = f"{MEDIA_TYPES[name.rpartition('.')[2]]}; owner={workspace.tag}"
    icon = ":material/download:"
    st.download_button(label, lambda: downloads[key](), name, mime, key, on_click="ignore", icon=icon, **more)


def upload(label: str, key: str, **more: Any) -> tuple[str, bytes] | None:
    """A new file's name and bytes, once. Streamlit's own copy is let go, so that only the workspace holds any."""
    if current_workspace().server.settings.examples_only:
        st.caption("Uploads are turned off on this server.")
        return None
    slot, turn = st.empty(), st.session_state.get(f"{key} turn", 0)
    file = slot.file_uploader(label, key=f"{key} {turn}", **more)
    if file is None:
        return None
    st.session_state[f"{key} turn"] = turn + 1
    slot.file_uploader(label, key=f"{key} {turn + 1}", **more)
    if context := get_script_run_ctx():
        context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]
    return file.name, file.getvalue()
