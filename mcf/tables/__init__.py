"""Files to typed tables: formats, layout, cell values, joins and event logs.

Names are loaded on first use, so that importing `mcf.tables.limits` does not import pandas.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mcf.tables.columns import as_labels as as_labels
    from mcf.tables.columns import as_numbers as as_numbers
    from mcf.tables.event_log import EventLog as EventLog
    from mcf.tables.event_log import EventSettings as EventSettings
    from mcf.tables.event_log import LogColumns as LogColumns
    from mcf.tables.event_log import suggest_log_columns as suggest_log_columns
    from mcf.tables.events import build_patient_table as build_patient_table
    from mcf.tables.example_log import simulated_log as simulated_log
    from mcf.tables.joins import join as join
    from mcf.tables.joins import suggest_key as suggest_key
    from mcf.tables.reader import ReadingWarning as ReadingWarning
    from mcf.tables.reader import read_bytes as read_bytes
    from mcf.tables.reader import read_path as read_path
    from mcf.tables.reader import read_table as read_table
    from mcf.tables.reading import Reading as Reading
    from mcf.tables.reading import ReadOptions as ReadOptions

_EXPORTS = {
    "columns": ("as_labels", "as_numbers"),
    "event_log": ("EventLog", "EventSettings", "LogColumns", "suggest_log_columns"),
    "events": ("build_patient_table",),
    "example_log": ("simulated_log",),
    "joins": ("join", "suggest_key"),
    "reader": ("ReadingWarning", "read_bytes", "read_path", "read_table"),
    "reading": ("Reading", "ReadOptions"),
}


def __getattr__(name: str) -> Any:
    for module, names in _EXPORTS.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
