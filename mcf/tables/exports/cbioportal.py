"""cBioPortal's study files: clinical data under `#` rows, and matrices with a row for each gene."""

from dataclasses import replace

import numpy as np

from mcf.findings import Finding
from mcf.tables.exports.export import body_rows, first_cell, tidied, under_names, without_words
from mcf.tables.formats import Contents
from mcf.tables.grid import BLANK, matches
from mcf.tables.names import unique_names
from mcf.tables.wording import counted, listed

_MOST_COMMENTS = 10
_TYPES = {"STRING", "NUMBER", "BOOLEAN"}
_GAPS = r"\[(not available|not applicable|not evaluated|unknown|pending|discrepancy|completed)\]"
# In a column that is declared as text, 4ER+ is a level and no number with a flag.
_LEVEL = r"\d+[a-z].*"
_GENES = ("hugo_symbol", "composite.element.ref", "entity_stable_id", "entrez_gene_id")
_ABOUT_GENES = {*_GENES, "cytoband", "locus id", "name", "description", "url", "transcript_id"}
# These have a row for each mutation, or for each fusion.
_NO_MATRIX = {"tumor_sample_barcode", "sample_id", "variant_classification"}


def read_cbioportal(contents: Contents) -> Contents | None:
    first = first_cell(contents)
    if first.startswith("#"):
        return _clinical(contents)
    return _matrix(contents) if first.lower() in _GENES else None


def _clinical(contents: Contents) -> Contents | None:
    codes, words = contents.grid.codes, contents.grid.words
    head = [words.at(row) for row in codes[:_MOST_COMMENTS]]
    top = next((at for at, row in enumerate(head) if not row[0].startswith("#")), 0)
    comments = [[row[0].lstrip("# "), *row[1:]] for row in head[:top]]
    types = next((row for row in comments if row[0] and {cell.upper() for cell in row if cell} <= _TYPES), None)
    if not types or {"PATIENT_ID", "SAMPLE_ID"}.isdisjoint(map(str.upper, head[top])):
        return None
    body, gaps = without_words(codes[top + 1 :], words, _GAPS)
    labels = {name: label for name, label in zip(head[top], comments[0], strict=True) if name and label}
    message = f"Read {counted(gaps, 'cell')} such as [Not Available] as gaps."
    findings = [Finding("cbioportal", None, message)] if gaps else []
    levels = [
        name
        for name, kind, cells in zip(unique_names(head[top]), types, body.T, strict=True)
        if kind.upper() == "STRING" and matches(words.take(cells).text, _LEVEL).any()
    ]
    found = tidied(contents, under_names(head[top], body, words), labels, findings=findings)
    return replace(found, options=replace(found.options, text_columns=(*found.options.text_columns, *levels)))


def _matrix(contents: Contents) -> Contents | None:
    codes, words = contents.grid.codes, contents.grid.words
    header = words.at(codes[0])
    keys = [name.lower() for name in header]
    samples = [at for at, key in enumerate(keys) if key and key not in _ABOUT_GENES]
    if not samples or not _NO_MATRIX.isdisjoint(keys):
        return None
    rows = body_rows(codes)
    genes = rows[:, 0]
    for key in _GENES:
        genes = np.where(genes == BLANK, rows[:, keys.index(key)], genes) if key in keys else genes
    names = words.at(genes)
    labels = dict(zip(names, words.at(rows[:, keys.index("name")]), strict=True)) if "name" in keys else {}
    body = np.vstack([codes[0, samples], rows[:, samples]]).T
    notes = [name for name in header[1:] if name.lower() in _ABOUT_GENES]
    message = f"Left out {counted(len(notes), 'column')} about the genes: {listed(notes)}."
    findings = [Finding("cbioportal", None, message)] if notes else []
    return tidied(contents, under_names(["SAMPLE_ID", *names], body, words), labels, findings=findings)
