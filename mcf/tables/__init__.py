"""Files to typed tables: formats, layout, cell values, joins and event logs."""

from mcf.settings.reading import EventSettings
from mcf.tables.columns import as_labels, as_levels, as_numbers
from mcf.tables.events.example import simulated_log
from mcf.tables.events.log import EventLog, LogColumns, suggest_log_columns
from mcf.tables.events.table import build_patient_table
from mcf.tables.joins import join
from mcf.tables.reader import ReadingWarning, read_bytes, read_path, read_table
from mcf.tables.reading import Reading, ReadOptions

__all__ = [
    "EventLog",
    "EventSettings",
    "LogColumns",
    "ReadOptions",
    "Reading",
    "ReadingWarning",
    "as_labels",
    "as_levels",
    "as_numbers",
    "build_patient_table",
    "join",
    "read_bytes",
    "read_path",
    "read_table",
    "simulated_log",
    "suggest_log_columns",
]
