"""Time-stamped logs to a table of patients."""
