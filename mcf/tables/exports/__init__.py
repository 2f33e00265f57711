"""Files as instruments and databases write them, each turned into a plain table of samples by one reader."""

from dataclasses import replace

from mcf.errors import InputError
from mcf.tables.exports.export import Export
from mcf.tables.formats import Contents
from mcf.tables.reading import ReadOptions
from mcf.tables.wording import listed, quoted

PLAIN = "plain"
# The first that recognises a file reads it, so formats with marks of their own come before general shapes.
EXPORTS: dict[str, Export] = {
    # Formats that describe themselves.
    # General shapes.
}


def read_export(contents: Contents, given: ReadOptions) -> Contents | None:
    """The plain table in an export, with `read_as` settled. None for any other file."""
    key = given.read_as
    if key == PLAIN or (key is None and _places_the_table(given)):
        return None
    if key is not None and key not in EXPORTS:
        raise InputError(f"No file is read as {quoted(key)}. Choose from {listed([PLAIN, *EXPORTS], 30)}.")
    for tried in [key] if key else [name for name, export in EXPORTS.items() if export.is_guessed]:
        if found := EXPORTS[tried].read(contents):
            return replace(found, options=replace(found.options, read_as=tried))
    if key:
        raise InputError(f"The file cannot be read as {quoted(EXPORTS[key].name)}. Choose another way to read it.")
    return None


def _places_the_table(given: ReadOptions) -> bool:
    """Whoever says where the header is, or which way the table runs, means the file as it stands."""
    return any(
        option is not None
        for option in (given.header_row, given.header_depth, given.last_row, given.samples_in_columns)
    )
