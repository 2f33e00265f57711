"""MaxQuant's proteinGroups.txt: a row for each protein group, and a column for each quantity and sample."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mcf.findings import Finding
from mcf.tables.exports.export import body_rows, distinct_labels, tidied, under_names, with_words, without_words
from mcf.tables.formats import Contents
from mcf.tables.wording import counted

_LFQ = "LFQ intensity"
# The best that the file has is read.
_QUANTITIES = (_LFQ, "Reporter intensity corrected", "Intensity", "iBAQ")
_IDS = ("majority protein ids", "protein ids")
_FLAGS = ("reverse", "decoy", "potential contaminant", "contaminant", "only identified by site")
# Beside columns for single samples, these are sums over a label or a channel.
_SUMS = re.compile(r"[LMH]")
_CHANNEL = re.compile(r"\d+")
_ZERO = r"0([.,]0*)?"
_MOST_COLUMNS_BEFORE_IDS = 3


def read_maxquant(
    contents: Contents, quantities: Sequence[str] = _QUANTITIES, keeps_all: bool = False
) -> Contents | None:
    codes, words = contents.grid.codes, contents.grid.words
    if not codes.size or set(_IDS).isdisjoint(map(_key, words.at(codes[0, :_MOST_COLUMNS_BEFORE_IDS]))):
        return None
    header, rows = words.at(codes[0]), body_rows(codes)
    quantity = next((name for name in quantities if _samples(header, name)), None)
    if quantity is None:
        return None
    samples, places = _samples(header, quantity), {_key(name): at for at, name in enumerate(header)}
    is_doubtful = np.zeros(len(rows), bool)
    for flag in () if keeps_all else places.keys() & _FLAGS:
        is_doubtful |= np.array(words.at(rows[:, places[flag]]), object) == "+"
    rows = rows[~is_doubtful]
    about = {key: words.at(rows[:, places[key]]) for key in places.keys() & {*_IDS, "gene names", "fasta headers"}}
    # The quantity is part of the name, so that a model is never given another one.
    prefix = "" if quantity == _LFQ else f"{quantity} "
    names = [prefix + ids.partition(";")[0] for ids in next(about[key] for key in _IDS if key in about)]
    labels = distinct_labels(names, [gene and prefix + gene for gene in _genes(about, len(rows))])
    values, zeros = without_words(rows[:, list(samples.values())], words, _ZERO)
    words, ids = with_words(words, list(samples))
    grid = under_names(["sample", *names], np.vstack([ids, values]).T, words)
    found = tidied(contents, grid, labels, findings=_remarks(quantity, zeros, int(is_doubtful.sum())))
    return replace(found, missing_codes=dict.fromkeys(names, ("0",)))


def _key(name: str) -> str:
    """R writes dots for the spaces in names."""
    return name.lower().replace(".", " ")


def _samples(header: list[str], quantity: str) -> dict[str, int]:
    start = _key(quantity) + " "
    found = {name[len(start) :]: at for at, name in enumerate(header) if _key(name).startswith(start)}
    found.pop("peptides", None)
    sums = _CHANNEL if quantity.startswith("Reporter") else _SUMS
    is_sum = {
        name for name in found if sums.fullmatch(name) and any(_key(o).startswith(_key(name) + " ") for o in found)
    }
    return {name: at for name, at in found.items() if name not in is_sum}


def _genes(about: dict[str, list[str]], count: int) -> list[str]:
    genes, headers = (about.get(key, [""] * count) for key in ("gene names", "fasta headers"))
    in_fasta = (re.search(r"\bGN=([^\s;]+)", header) for header in headers)
    return [gene.partition(";")[0] or (found[1] if found else "") for gene, found in zip(genes, in_fasta, strict=True)]


def _remarks(quantity: str, zeros: int, doubtful: int) -> list[Finding]:
    said = [
        f"The values are from the columns '{quantity}'. 0 means not measured, and is a gap: {counted(zeros, 'cell')}."
    ]
    if doubtful:
        said.append(
            f"Left out {counted(doubtful, 'protein')} marked as reverse, contaminant or only identified by site. "
            "To keep them, read it as MaxQuant with every protein."
        )
    return [Finding("maxquant", None, message) for message in said]
