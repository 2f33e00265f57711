"""run.json: all that is needed to get a study's numbers again. It holds no patient data."""

import json
import platform
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field, fields, replace
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from mcf import __version__
from mcf.cohort.question import Question
from mcf.errors import InputError
from mcf.parsing import Parsed, as_texts, parse_json
from mcf.project.fingerprint import Fingerprint
from mcf.project.source import JOIN_OPTIONS, Source
from mcf.saving import digest
from mcf.settings.imbalance import PAPER_REPEATS
from mcf.studies.registry import STUDIES

FORMAT_VERSION = 2
NOT_A_RECORD = "This is not a valid run record ({}). Use a run.json from mcf."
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
    analysed: Fingerprint | None = None


@dataclass(frozen=True)
class RunRecord:
    """`command` names the study. A simulation has no input. `files` has a digest of each file written beside it."""

    format_version: int
    command: str
    seed: int
    settings: dict[str, Any]
    input: Input | None
    versions: dict[str, str] = field(default_factory=dict)
    files: dict[str, str] | None = None

    def beside(self, files: Mapping[str, bytes]) -> "RunRecord":
        """With the files that a later study in the same folder is to remove."""
        return replace(self, files={name: digest(content) for name, content in files.items()})

    def study_settings(self) -> Any:
        kind = STUDIES[self.command].settings
        if unknown := sorted(set(self.settings) - {each.name for each in fields(kind)}):
            raise InputError(NOT_A_RECORD.format(f"'{unknown[0]}' is no setting of this study"))
        return parse(kind, json.dumps(self.settings))

    def to_json(self) -> bytes:
        return (json.dumps(asdict(self), indent=2, ensure_ascii=False) + "\n").encode()


def software() -> dict[str, str]:
    versions = {"mcf": __version__, "python": platform.python_version()} | {name: version(name) for name in LIBRARIES}
    return versions | {"xgboost": _xgboost_version()}


def _xgboost_version() -> str:
    """From the module's own file, since several distributions provide the module and importing it is slow."""
    module = find_spec("xgboost")
    assert module and module.origin
    return Path(module.origin).with_name("VERSION").read_text().strip()


def new_record(command: str, settings: Any, used: Input | None) -> RunRecord:
    return RunRecord(FORMAT_VERSION, command, settings.seed, asdict(settings), used, software())


def read_record(content: bytes) -> RunRecord:
    stored = parse(dict, content)
    if (found := parse(_Header, content).format_version) > FORMAT_VERSION:
        raise InputError(f"This run record has format {found}, from a newer mcf. Upgrade to replay it.")
    if found == 1:
        # A simulation has no input, and a damaged record is refused below.
        with suppress(KeyError, TypeError, AttributeError):
            _upgrade_version_1(stored)
    record = parse(RunRecord, json.dumps(stored))
    if record.command not in STUDIES:
        raise InputError(NOT_A_RECORD.format(f"there is no study '{record.command}'"))
    if STUDIES[record.command].has_table != (record.input is not None):
        raise InputError(NOT_A_RECORD.format("a simulation has no input" if record.input else "its input is missing"))
    return record


def _upgrade_version_1(stored: dict[str, Any]) -> None:
    """In place, so that it asks for what that version did."""
    used, settings = stored["input"], stored["settings"]
    used["file_order"] = True
    if stored["command"] == "fit":
        settings["subgroup"] = as_texts(settings.get("subgroup"))
        settings.setdefault("preparation", {})["shapes"] = False
    if stored["command"] == "imbalance":
        _keep_all_the_work(settings)
    source, question = used["source"], used["question"]
    joined = {name: source.pop(option, None) for name, option in JOIN_OPTIONS.items()}
    source["joins"] = [joined] if joined["file"] else []
    question["find_qc"] = False
    question |= {name: as_texts(question.get(name)) for name in ("positive", "negative")}


def _keep_all_the_work(settings: dict[str, Any]) -> None:
    """An imbalance study of version 1 ran the paper's number of halves on any table, and took no shortcuts."""
    if settings.get("repeats") is None and settings.get("folds") is None:
        settings["repeats"] = PAPER_REPEATS
    settings.setdefault("models", {})["exact_models"] = True


def parse(kind: type[Parsed], content: bytes | str) -> Parsed:
    return parse_json(kind, content, NOT_A_RECORD)
