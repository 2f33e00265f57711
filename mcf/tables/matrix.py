"""Features in rows: which columns describe them, which are samples, and which rows describe those."""

import re
from collections import Counter
from dataclasses import dataclass
from fnmatch import fnmatchcase

import numpy as np

from mcf.arrays import Flags, Ints
from mcf.errors import InputError
from mcf.tables.cells import Cells, Kind
from mcf.tables.grid import BLANK, Codes, both_ends, matches
from mcf.tables.names import PATIENT, best_label, names_a_unit, shapes, sounds_like, words
from mcf.tables.wording import listed, quoted

_NOUN = (
    "(gene|protein|peptide|metabolite|compound|comp|(bio)?chemical|feature|probe(set)?|variable|analyte|lipid"
    "|transcript|otu|asv|taxon|mirna|cpg|molecule|biomarker)s?"
)
# Patterns for a heading's words, run together.
FEATURE = re.compile(
    f"(ensembl|entrez|hugo|majority|leading|first|pg)?{_NOUN}(group|id|name|symbol|accession|description|ion)?s?"
    "|idref|(hgnc|hugo)?symbol"
)
_PROPERTY = re.compile(
    "(row|average|avg|calc|precursor|reference)?(mz|rt|retentiontime|retentionindex|mw|molecularweight)(min|s|kda)?"
    "|(molecular|chemical)?formula|(super|sub)?pathway|(hmdb|kegg|pubchem|chebi|cas|uniprot|entrez|ensembl|refseq)(id)?"
    "|inchi(key)?|smiles|adduct(type)?|chr(om(osome)?)?|strand|(gene)?biotype|taxonomy|accession"
)
# These describe a feature too, but are no sign of one: a patient also has a name and a mass.
_DETAIL = re.compile(
    r"(row|alignment)?id|name|description|index|ri|(exact|neutral)?mass|start|end|stop|(gene)?length|charge|ccs|units?"
    r"|\w*(score|coverage|peptides|psms|aas|ppm|pvalue|qvalue|foldchange|sequences)|(qc)?(rsd|cv)|(log2?)?fc|padj|fdr|areamax"
    r"|sd|total|sum"
)
_AVERAGE = r"average|avg|mean|median|st\.?dev"
_AMOUNT = r"\b(?:area|intensity|abundances?|height|counts?|ratio|p-value|change|cv|status|rating)"
_MEASURE = re.compile(rf"^[^:]*{_AMOUNT}\b[^:]*: ?|^[^:]*{_AMOUNT}[ _.]+(?=\w)", re.IGNORECASE)
_MEASURE_LAST = re.compile(r"[ _.](?:peak )?(?:area|intensity|abundance|height|quantity|counts?)$", re.IGNORECASE)
_SAMPLE_LIKE = re.compile(r"\d|qc|blank|pool|control|ctrl", re.IGNORECASE)
HEAD_ROWS, _LOOK, _LEFT, _MIN_SAMPLES = 40, 200, 80, 3


@dataclass(frozen=True)
class SampleColumns:
    """Places in a block. The rows over `header` describe samples, and every column that is no sample, features."""

    header: int
    samples: Ints
    # What the samples' headings share, such as "Area: ", and the same for other blocks of values.
    measure: str = ""
    rivals: tuple[str, ...] = ()


def feature_header(head: Codes, cells: Cells) -> int | None:
    """The row whose headings speak most of features, if any does."""
    hits = []
    for at, row in enumerate(head[:, :_LEFT]):
        kinds = cells.kinds[row]
        # Further down, a row of numbers is a feature, whatever its name.
        could_be = (kinds == Kind.TEXT).sum() > (kinds & Kind.NUMERIC > 0).sum() or not head[:at, 0].any()
        headings = cells.words.at(row[kinds == Kind.TEXT]) if could_be and np.count_nonzero(row) > _MIN_SAMPLES else []
        hits.append(sum(sounds_like(FEATURE, name) or sounds_like(_PROPERTY, name) for name in set(headings)))
        if (kinds & Kind.NUMERIC).any() and row[0] != BLANK and (any(hits) or at > 12):
            break
    return int(np.argmax(hits)) if any(hits) else None


def rows_above(head: Codes, cells: Cells, header: int) -> tuple[int, int]:
    """How many rows over the header describe samples, and the column that names those rows."""
    if header == 0:
        return 0, 0
    stub, count = int(np.argmax(head[header - 1] != BLANK)), 0
    for row in head[:header][::-1]:
        is_indented = stub > 0 and not row[:stub].any()
        if cells.kinds[row[stub]] != Kind.TEXT or not (is_indented or (row[stub + 1 :] != BLANK).sum() > len(row) / 3):
            break
        count += 1
    has_values = count and np.count_nonzero(head[header - count : header, stub + 1 :], axis=1).max() >= _MIN_SAMPLES
    return (count, stub) if has_values else (0, 0)


def find_matrix(block: Codes, cells: Cells, header: int = 0, stub: int = 0, chosen: str | None = None) -> SampleColumns:
    headings = cells.words.at(block[header])
    if chosen:
        return SampleColumns(header, _chosen(headings, chosen))
    kinds = cells.kinds[block[header + 1 : header + _LOOK]]
    # A row of classes puts text in every sample, so only rows of numbers count.
    kinds = kinds[(kinds & Kind.NUMERIC).any(axis=1)]
    is_text = np.count_nonzero(kinds == Kind.TEXT, axis=0) > np.count_nonzero(kinds & Kind.NUMERIC, axis=0)
    describes = is_text | _describing_headings(headings)
    averages = np.any([matches(cells.words.take(row).text, _AVERAGE) for row in block[: header + 1]], axis=0)
    # In a row about the samples, such a word may be a class, unless it closes the table.
    describes |= np.logical_and.accumulate(averages[::-1])[::-1] if header else averages
    describes[: stub + 1] = True
    if not stub:
        describes = _outside_the_samples(describes, is_text, headings)
    return _one_measure(header, np.flatnonzero(~describes), headings)


def _describing_headings(headings: list[str]) -> Flags:
    """A heading that many columns share is a class of samples."""
    found, counts = np.zeros(len(headings), bool), Counter(headings)
    for at in both_ends(range(len(headings)), _LEFT):
        patterns = (FEATURE, _PROPERTY, _DETAIL) if counts[headings[at]] < _MIN_SAMPLES else ()
        found[at] = any(sounds_like(pattern, headings[at]) for pattern in patterns)
    return found


def _outside_the_samples(describes: Flags, is_text: Flags, headings: list[str]) -> Flags:
    """Numbers also describe features where text parts them from the samples, and they are named like none."""
    free = np.flatnonzero(~describes)
    longest = max(np.split(free, np.flatnonzero(np.diff(np.cumsum(is_text)[free])) + 1), key=len)
    apart, describes = np.setdiff1d(free, longest), describes.copy()
    patterns = shapes(headings[at] for at in longest) if len(apart) else set()
    for at in apart:
        describes[at] = not shapes([headings[at]]) <= patterns and not _measure(headings[at])
    if len(longest) and longest[0] > 1:
        describes[longest[: _before_the_series([headings[at] for at in longest])]] = True
    return describes


def _before_the_series(headings: list[str]) -> int:
    """How many headings without a number lead up to samples that all have one."""
    are_samples = [bool(_SAMPLE_LIKE.search(heading)) for heading in headings]
    first = are_samples.index(True) if any(are_samples) else 0
    return first if all(are_samples[first:]) and len(headings) - first >= max(_MIN_SAMPLES, 2 * first) else 0


def _measure(heading: str) -> str:
    found = _MEASURE.search(heading) or _MEASURE_LAST.search(heading)
    return found.group() if found else ""


def _one_measure(header: int, samples: Ints, headings: list[str]) -> SampleColumns:
    """Where each sample has several columns, such as its area and its height, the first of the fullest blocks."""
    measures = np.array([_measure(headings[at]) for at in samples], object)
    counts = Counter(filter(None, measures))
    if not counts or max(counts.values()) < max(_MIN_SAMPLES, (measures == "").sum() / 2):
        return SampleColumns(header, samples)
    measure, most = counts.most_common(1)[0]
    names = {name: {headings[at].replace(name, "", 1) for at in samples[measures == name]} for name in counts}
    rivals = tuple(name for name in counts if name != measure and names[name] & names[measure])
    if not rivals and most < (measures != "").sum() / 2:
        return SampleColumns(header, samples)
    return SampleColumns(header, samples[measures == measure], measure, rivals)


def _chosen(headings: list[str], chosen: str) -> Ints:
    first, _, last = chosen.partition("..")
    if first in headings and (not last or last in headings) and ".." in chosen:
        stop = len(headings) - headings[::-1].index(last) if last else len(headings)
        found = list(range(headings.index(first), stop))
    else:
        found = [at for at, heading in enumerate(headings) if fnmatchcase(heading, chosen.replace("[", "[[]"))]
    if not found or len(found) == len(headings):
        raise InputError(
            f"{quoted(chosen)} does not pick the samples out of {listed(headings)}. "
            "Give the first and last, as in S1..S20, or a pattern, as in Area*."
        )
    return np.array(found)


def speaks_of_features(block: Codes, cells: Cells, matrix: SampleColumns) -> bool:
    """Whether the describing columns are headed as those of features are, and none as a patient's."""
    if len(matrix.samples) < _MIN_SAMPLES or len(block) - matrix.header < 3:
        return False
    signs = 0
    for at in range(min(matrix.samples[0], _LEFT)):
        column = block[matrix.header : matrix.header + _LOOK, at]
        heading, *below = cells.words.at(column)
        if at < matrix.samples[0] - bool(matrix.header) and (sounds_like(PATIENT, heading) or _of_samples(heading)):
            return False
        are_names = (cells.kinds[column[1:]] == Kind.TEXT).mean() > 0.5 and len(set(below)) > len(below) / 2
        signs += (1 + are_names) * sounds_like(FEATURE, heading) + sounds_like(_PROPERTY, heading)
    return signs >= 2


def _of_samples(heading: str) -> bool:
    return words(heading)[:1] in (["sample"], ["samples"])


def are_alike(block: Codes, cells: Cells, matrix: SampleColumns) -> bool:
    """Whether the columns could be samples: on one scale, as a patient's age, sex and results are not."""
    spread = matrix.samples[:: len(matrix.samples) // _LOOK + 1]
    values = cells.values[block[matrix.header + 1 : matrix.header + _LOOK][:, spread]]
    columns = [kept for column in values.T if len(kept := column[np.isfinite(column)])]
    if len(columns) < _MIN_SAMPLES or any(len(kept) >= 8 and set(kept) in ({0, 1}, {1, 2}) for kept in columns):
        return False
    if matrix.header or matrix.measure or len(shapes(cells.words.at(block[0, spread]))) <= len(spread) / 2:
        return True
    logs = list(map(np.arcsinh, columns))
    return bool(np.std([np.mean(log) for log in logs]) <= np.median([np.std(log) for log in logs]))


def describe_features(side: Codes, cells: Cells, chosen: str | None) -> tuple[list[str], list[str], list[str], str]:
    """From the describing columns with their header: each row's name, label and unit, and the names' heading."""
    headings = cells.words.at(side[0])
    columns = [cells.words.at(column) for column in side[1:].T]
    is_text = cells.kinds[side[1:]] == Kind.TEXT
    wordy = [at for at in range(len(headings)) if is_text[:, at].mean() > 0.3 and len(set(columns[at])) > 1]
    if chosen and chosen not in headings:
        raise InputError(f"No column {quoted(chosen)} describes the features. Choose from {listed(headings, 20)}.")
    named = [at for at in wordy if sounds_like(FEATURE, headings[at]) or words(headings[at]) == ["name"]]
    distinct = [at for at in wordy if len(set(columns[at])) >= 0.8 * len(columns[at])]
    key = headings.index(chosen) if chosen else 0 if 0 in distinct else next(iter([*named, *distinct]), 0)
    label = best_label([headings[at] for at in wordy if at != key and len(set(columns[at])) > len(side) / 4])
    unit = next(filter(names_a_unit, headings), None)
    blank = [""] * (len(side) - 1)
    labels, units = (blank if name is None else columns[headings.index(name)] for name in (label, unit))
    return _told_apart(columns, key), labels, units, headings[key]


def _told_apart(columns: list[list[str]], key: int) -> list[str]:
    """A name that is missing or shared takes what tells its row from the others, which a row's place would not."""
    counts = Counter(names := columns[key])
    if "" not in counts and len(counts) == len(names):
        return names
    others = [column for at, column in enumerate(columns) if at != key]
    marks = max(others, key=lambda column: len(set(column)), default=[""] * len(names))
    return [
        name if name and counts[name] == 1 else f"{name} {mark}".strip()
        for name, mark in zip(names, marks, strict=True)
    ]
