"""What a lesson is made of: a question, a few dials, a study and a view of its result."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

import streamlit as st

from mcf.ui.session import current_tab
from mcf.ui.widgets import bound
from mcf.ui.workspace import Planner


@dataclass(frozen=True)
class Dial:
    """One setting, and every value that it may take. `leads` names a dial that is set to the same value with it."""

    name: str
    label: str
    options: Sequence[Any]
    default: Any
    help: str | None = None
    shown: Callable[[Any], str] = "{:,}".format
    leads: str | None = None

    def read(self, text: str) -> Any:
        """The option that a link's text names, or the nearest to its number, or else the default."""
        if isinstance(self.default, str):
            return text if text in self.options else self.default
        try:
            number = float(text)
        except ValueError:
            return self.default
        within = max(self.options[0], min(number, self.options[-1]))
        return self.default if math.isnan(number) else min(self.options, key=lambda option: abs(option - within))


SEED = Dial("seed", "Seed", range(10_000), 0, "Another seed draws other patients. The same seed draws the same ones.")


@dataclass(frozen=True)
class Lesson:
    """`settings` is a dataclass with a dial for each field. Any other dial only changes what `show` draws.

    `show` draws a result and returns its point. It also draws the control for each of `view_dials`.
    `footnote` draws what comes after the point.
    """

    key: str
    label: str
    question: str
    scene: str
    dials: tuple[Dial, ...]
    settings: Any
    planner: Planner
    show: Callable[["Lesson", Any], str]
    view_dials: tuple[Dial, ...] = ()
    footnote: Callable[[Any], None] = lambda result: None

    def read(self, link: Mapping[str, str]) -> dict[str, Any]:
        return {dial.name: dial.read(link.get(dial.name, "")) for dial in (*self.dials, *self.view_dials)}

    def settings_from(self, values: Mapping[str, Any]) -> Any:
        return self.settings(**{field.name: values[field.name] for field in fields(self.settings)})

    @property
    def values(self) -> dict[str, Any]:
        """Where this tab has the dials."""
        return self.read({}) | current_tab().dials.get(f"lesson {self.key}", {})

    def turn(self, values: Mapping[str, Any]) -> None:
        current_tab().dials[f"lesson {self.key}"] = self.values | dict(values)

    def ask(self, dial: Dial) -> None:
        value, listed = self.values[dial.name], {"options": dial.options, "format_func": dial.shown}
        if dial is SEED:
            self.control(st.number_input, dial, value, min_value=dial.options[0], max_value=dial.options[-1])
        elif isinstance(value, str):
            self.control(st.selectbox, dial, value, **listed)
        else:
            self.control(st.select_slider, dial, value, **listed)

    def control(self, widget: Callable[..., Any], dial: Dial, value: Any, **more: Any) -> None:
        def save(new: Any) -> None:
            self.turn(dict.fromkeys([dial.name, dial.leads or dial.name], new))

        bound(widget, dial.label, f"lesson {self.key} {dial.name}", value, save, help=dial.help, **more)
