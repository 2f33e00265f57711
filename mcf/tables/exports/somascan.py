"""A SomaScan ADAT file: under `^TABLE_BEGIN`, rows about the analytes, then a row for each sample."""

import re

import numpy as np

from mcf.errors import InputError
from mcf.findings import Finding
from mcf.tables.exports.export import first_cell, tidied, under_names
from mcf.tables.formats import Contents
from mcf.tables.grid import BLANK
from mcf.tables.wording import counted, listed

_BEGIN = "^TABLE_BEGIN"
# These describe the assay's run, and a model must not learn from them. The plate stays, as the batch.
_TECHNICAL = re.compile(
    r"(Hyb(Control)?)?NormScale.*|ANMLFractionUsed.*|PlateRunDate|ScannerID|PlatePosition|SlideId|Subarray"
    r"|PercentDilution|RowCheck",
    re.IGNORECASE,
)


def read_somascan(contents: Contents, keeps_all: bool = False) -> Contents | None:
    if not first_cell(contents).startswith(("^HEADER", "!Checksum")):
        return None
    words = contents.grid.words
    rows = _table_rows(contents)
    table = contents.grid.codes[rows]
    # The column that names the rows about analytes parts the samples' own columns from their values.
    edge, top = int(np.argmax(table[0] != BLANK)), int(np.argmax(table[:, 0] != BLANK))
    analytes = edge + 1 + np.flatnonzero(table[0, edge + 1 :])
    about = {words.at(row[edge : edge + 1])[0]: words.at(row[analytes]) for row in table[:top]}
    counts = contents.grid.field_counts
    if "SeqId" not in about or not len(analytes) or (counts is not None and counts[rows[-1]] <= analytes[-1]):
        raise _damaged()
    header, body = words.at(table[top, :edge]), table[top + 1 :]
    technical = [name for name in header if not keeps_all and _TECHNICAL.fullmatch(name)]
    about_samples = [at for at, name in enumerate(header) if name not in technical and body[:, at].any()]
    about_samples.sort(key=lambda at: header[at] != "SampleId")
    # The part after an underscore is the reagent's version, which changes between runs.
    names = ["seq." + seq.partition("_")[0].replace("-", ".") for seq in about["SeqId"]]
    grid = under_names([*(header[at] for at in about_samples), *names], body[:, [*about_samples, *analytes]], words)
    # Several reagents may share a target, and one cannot stand in for another.
    targets = zip(names, about.get("Target") or about.get("TargetFullName", []), strict=False)
    labels = {name: f"{target} ({name})" for name, target in targets if target}
    checks = words.at(body[:, header.index("RowCheck")]) if "RowCheck" in header else []
    findings = _remarks(technical, checks.count("FLAG"), about.get("ColCheck", []).count("FLAG"))
    return tidied(contents, grid, labels, dict(zip(names, about.get("Units", ()), strict=False)), findings)


def _table_rows(contents: Contents) -> list[int]:
    codes = contents.grid.codes
    starts = contents.grid.words.at(codes[:, 0])
    first = starts.index(_BEGIN) + 1 if _BEGIN in starts else len(starts)
    if not any(starts[first:]):
        raise _damaged()
    return [row for row in range(first, len(codes)) if codes[row].any()]


def _damaged() -> InputError:
    return InputError("The ADAT file's table is cut short or damaged. Save or download it again.")


def _remarks(technical: list[str], samples: int, analytes: int) -> list[Finding]:
    said = []
    if technical:
        said.append(
            f"Left out {counted(len(technical), 'column')} about the assay's run: {listed(technical, 3)}. "
            "To keep them, read it as a SomaScan file with every column."
        )
    if samples or analytes:
        said.append(f"The file flags {counted(samples, 'sample')} and {counted(analytes, 'analyte')}. All were kept.")
    return [Finding("somascan", None, message) for message in said]
