"""Results as files: tables, the run record, HTML and Word."""
