"""Files as instruments and databases write them, each turned into a plain table of samples by one reader."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial

from mcf.errors import InputError
from mcf.tables.exports.cbioportal import read_cbioportal
from mcf.tables.exports.export import Export
from mcf.tables.exports.geo import read_geo
from mcf.tables.exports.maxquant import read_maxquant
from mcf.tables.exports.redcap import read_redcap, read_redcap_log
from mcf.tables.exports.redcap_dictionary import DICTIONARY, read_dictionary
from mcf.tables.exports.somascan import read_somascan
from mcf.tables.formats import Contents
from mcf.tables.labels import count_wanted
from mcf.tables.reading import ReadOptions
from mcf.tables.wording import listed, quoted

PLAIN = "plain"
# The first that recognises a file reads it.
EXPORTS: dict[str, Export] = {
    "geo": Export("a GEO series matrix", read_geo),
    "geo-all": Export("a GEO series matrix, with every line", partial(read_geo, keeps_all=True), False),
    "cbioportal": Export("a cBioPortal file", read_cbioportal),
    "somascan": Export("a SomaScan file", read_somascan),
    "somascan-all": Export("a SomaScan file, with every column", partial(read_somascan, keeps_all=True), False),
    "maxquant": Export("MaxQuant protein groups", read_maxquant),
    "maxquant-all": Export("MaxQuant, with every protein", partial(read_maxquant, keeps_all=True), False),
    "maxquant-intensity": Export("MaxQuant's raw intensities", partial(read_maxquant, quantities=["Intensity"]), False),
    "maxquant-ibaq": Export("MaxQuant's iBAQ values", partial(read_maxquant, quantities=["iBAQ"]), False),
    "redcap": Export("REDCap's patients", read_redcap),
    "redcap-log": Export("REDCap's visits, as a log", read_redcap_log, False),
    DICTIONARY: Export("a REDCap dictionary", read_dictionary),
}


def read_export(contents: Contents, given: ReadOptions, wanted: Collection[str] = ()) -> Contents | None:
    """The plain table in an export, with `read_as` settled. None for any other file.

    `wanted` has the keys of the names that a model will look for.
    """
    key = given.read_as
    if key == PLAIN or (key is None and _places_the_table(given)):
        return None
    if key is not None and key not in EXPORTS:
        raise InputError(f"No file is read as {quoted(key)}. Choose from {listed([PLAIN, *EXPORTS], 30)}.")
    for tried in [key] if key else [name for name, export in EXPORTS.items() if export.is_guessed]:
        if found := _read_as(tried, contents):
            return _with_most_wanted(found, contents, wanted) if wanted and not key else found
    if key:
        raise InputError(f"The file cannot be read as {quoted(EXPORTS[key].name)}. Choose another way to read it.")
    return None


def _read_as(key: str, contents: Contents) -> Contents | None:
    found = EXPORTS[key].read(contents)
    return found and replace(found, options=replace(found.options, read_as=key))


def _with_most_wanted(found: Contents, contents: Contents, wanted: Collection[str]) -> Contents:
    """A model that was made from another reading of the format, such as iBAQ values, gets that reading."""

    def hits(each: Contents) -> int:
        return count_wanted(each.grid.words.at(each.grid.codes[0]), wanted)

    others = (_read_as(key, contents) for key in EXPORTS if key.startswith(f"{found.options.read_as}-"))
    return max([found, *filter(None, others)], key=hits)


def _places_the_table(given: ReadOptions) -> bool:
    """Whoever says where the header is, or which way the table runs, means the file as it stands."""
    return any(
        option is not None
        for option in (given.header_row, given.header_depth, given.last_row, given.samples_in_columns)
    )
