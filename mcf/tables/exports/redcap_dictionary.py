"""REDCap's data dictionary, which gives an export its labels and the meanings of its codes."""

import html
import re
from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from mcf.findings import Finding
from mcf.tables.code_meanings import with_value_labels, without_gap_codes
from mcf.tables.column import Column, described, descriptions
from mcf.tables.column_types import TypedTable
from mcf.tables.columns import as_labels
from mcf.tables.exports.export import distinct_labels, first_cell, tidied, under_names
from mcf.tables.formats import Contents
from mcf.tables.reading import Reading, ReadOptions
from mcf.tables.wording import counted, listed, quoted

DICTIONARY = "redcap-dictionary"
# As the web page writes them, and as the API does.
_HEADINGS = {
    "Variable / Field Name": "field_name",
    "Form Name": "form_name",
    "Field Type": "field_type",
    "Field Label": "field_label",
    "Choices, Calculations, OR Slider Labels": "select_choices_or_calculations",
}
_FIXED_CHOICES = {"yesno": "1, Yes | 0, No", "truefalse": "1, True | 0, False"}


def read_dictionary(contents: Contents) -> Contents | None:
    first = first_cell(contents)
    if _HEADINGS.get(first, first) != "field_name":
        return None
    codes, words = contents.grid.codes, contents.grid.words
    names = [_HEADINGS.get(name, name) for name in words.at(codes[0])]
    return tidied(contents, under_names(names, codes[1:], words)) if set(names) >= set(_HEADINGS.values()) else None


def with_dictionary(reading: Reading, dictionary: Reading, options: ReadOptions) -> Reading:
    """`reading` was made with no guess at gap codes, since the dictionary may say that 99 is an answer."""
    fields = pd.DataFrame({name: as_labels(dictionary.table[name]).fillna("") for name in _HEADINGS.values()})
    entries = {name: (label, choices) for name, label, choices in _entries(fields)}
    field_of = {name: name.partition(" @ ")[0] for name in reading.table}
    statuses = {f"{form}_complete" for form in fields["form_name"]} - entries.keys()
    left_out = [name for name, field in field_of.items() if field in statuses]
    found = {name: entries[field] for name, field in field_of.items() if field in entries}
    meanings = {name: choices for name, (_, choices) in found.items() if choices and name not in options.text_columns}
    known = {name: column for name, column in descriptions(reading.table).items() if name not in left_out}
    typed = TypedTable(reading.table.drop(columns=left_out), known, ())
    typed = with_value_labels(typed, meanings, {})
    typed = without_gap_codes(typed) if options.guess_gaps else typed
    columns = dict(typed.columns)
    labels = [label and label + name.removeprefix(field_of[name]) for name, (label, _) in found.items()]
    for name, label in distinct_labels(list(found), labels).items():
        columns[name] = replace(columns.get(name, Column(name)), label=label)
    message = f"{quoted(dictionary.name)} describes {counted(len(found), 'column')} of {quoted(reading.name)}."
    if left_out:
        message += f" Left out whether each form is complete: {listed(left_out)}."
    return replace(
        reading,
        table=described(typed.table, columns.values()),
        description=f"{reading.description} With its REDCap dictionary: {counted(typed.table.shape[1], 'column')}.",
        options=replace(reading.options, guess_gaps=options.guess_gaps),
        findings=(*reading.findings, *typed.findings, Finding(DICTIONARY, None, message)),
    )


def _entries(fields: pd.DataFrame) -> Iterator[tuple[str, str, dict[str, str]]]:
    """Each column that an export may have, with its label and its choices."""
    for name, _, kind, label, written in fields.itertuples(index=False):
        if kind == "checkbox":
            for code, choice in _choices(written).items():
                yield f"{name}___{re.sub(r'[^a-z0-9]', '_', code.lower())}", f"{_plain(label)}: {choice}", {}
        else:
            listing = written if kind in ("radio", "dropdown") else _FIXED_CHOICES.get(kind, "")
            yield name, _plain(label), _choices(listing)


def _choices(written: str) -> dict[str, str]:
    pairs = (choice.partition(",") for choice in re.split(r"\||\n|\\n", written))
    return {code.strip(): _plain(label) for code, comma, label in pairs if comma}


def _plain(label: str) -> str:
    """Labels may be rich text."""
    return " ".join(html.unescape(re.sub(r"</?[a-zA-Z][^<>]*>", " ", label)).split())
