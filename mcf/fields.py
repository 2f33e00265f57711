"""A setting is declared once, as a field. The command, Python and the reproduce lines are made from the fields."""

from dataclasses import field, fields, replace
from typing import Any, TypeVar

Settings = TypeVar("Settings")


def setting(default: Any, about: str, **facts: Any) -> Any:
    """`view=True` marks a setting that changes what is shown of a result, and no computation."""
    return field(default=default, metadata={"about": about, **facts})


def without_view(settings: Settings) -> Settings:
    """The settings that decide what is computed: equal ones give the same run."""
    views = {each.name: each.default for each in fields(settings) if each.metadata.get("view")}  # type: ignore[arg-type]
    return replace(settings, **views)  # type: ignore[type-var]
