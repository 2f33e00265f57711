"""A result laid out once, as Sections, for the page and the report alike."""
