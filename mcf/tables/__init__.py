"""Files to typed tables: formats, layout, cell values, joins and event logs."""

from mcf.tables.columns import as_labels, as_numbers
from mcf.tables.reader import read_bytes, read_path, read_table
from mcf.tables.reading import Reading, ReadOptions

__all__ = ["ReadOptions", "Reading", "as_labels", "as_numbers", "read_bytes", "read_path", "read_table"]
