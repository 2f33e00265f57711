"""run.json: all that is needed to get a study's numbers again. It holds no patient data."""

import hashlib
import json
import platform
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from typing import Any

import numpy as np

from mcf import __version__
from mcf.cohort.cohort import Cohort
from mcf.cohort.question import Question
from mcf.errors import InputError
from mcf.parsing import Parsed, parse_json, texts
from mcf.project.source import JOIN_OPTIONS, Source

FORMAT_VERSION = 2
LIBRARIES = ("numpy", "scipy", "pandas", "numba", "scikit-learn")


@dataclass(frozen=True)
class _Header:
    format_version: int


@dataclass(frozen=True)
class Input:
    """`sha256` has a digest for each file. `analysed_sha256` is that of the values that the study saw."""

    source: Source
    question: Question
    sha256: dict[str, str]
    analysed_sha256: str
    # Whether the folds were dealt from the rows in the file's order.
    file_order: bool = False


@dataclass(frozen=True)
class RunRecord:
    """`command` names the study. A simulation has no input."""

    format_version: int
    command: str
    seed: int
    settings: dict[str, Any]
    input: Input | None
    versions: dict[str, str] = field(default_factory=dict)

    def to_json(self) -> bytes:
        return (json.dumps(asdict(self), indent=2, ensure_ascii=False) + "\n").encode()


def new_record(command: str, settings: Any, used: Input | None) -> RunRecord:
    versions = {"mcf": __version__, "python": platform.python_version()} | {name: version(name) for name in LIBRARIES}
    versions["xgboost"] = version("xgboost" if platform.system() == "Darwin" else "xgboost-cpu")
    return RunRecord(FORMAT_VERSION, command, settings.seed, asdict(settings), used, versions)


def analysed_digest(cohort: Cohort) -> str:
    """In the table's order, which does not depend on how a release sorts a cohort."""
    cohort = cohort.in_file_order()
    X = cohort.X
    values = [X] if isinstance(X, np.ndarray) else [(own := X.sorted_indices()).data, own.indices, own.indptr]
    digest = hashlib.sha256("\n".join(cohort.features["feature"].tolist()).encode())
    for array in (*values, cohort.y, cohort.groups):
        # One spelling for a gap and for zero, on every platform.
        digest.update(np.nan_to_num(np.ascontiguousarray(array, "<f8") + 0.0, copy=False, nan=np.inf))
    return digest.hexdigest()


def read_record(content: bytes) -> RunRecord:
    stored = parse(dict, content)
    if (found := parse(_Header, content).format_version) > FORMAT_VERSION:
        raise InputError(f"This run record has format {found}, from a newer mcf. Upgrade to replay it.")
    if found == 1:
        with suppress(KeyError, TypeError, AttributeError):
            stored["input"]["file_order"] = True
            if stored["command"] == "fit":
                stored["settings"]["subgroup"] = texts(stored["settings"].get("subgroup"))
            source, question = stored["input"]["source"], stored["input"]["question"]
            joined = {name: source.pop(option, None) for name, option in JOIN_OPTIONS.items()}
            source["joins"] = [joined] if joined["file"] else []
            question |= {name: texts(question.get(name)) for name in ("positive", "negative")}
    return parse(RunRecord, json.dumps(stored))


def parse(kind: type[Parsed], content: bytes | str) -> Parsed:
    return parse_json(kind, content, "This is not a valid run record ({}). Use a run.json from mcf.")
