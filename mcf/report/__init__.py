"""Results as files: tables, the run record and HTML."""
