"""A user's work: sources, settings, finished runs and the audit, and their files."""
