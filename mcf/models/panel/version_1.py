"""Model files of version 1, brought up to version 2."""

import json
from dataclasses import dataclass
from typing import Any

from mcf.models.panel.ratios import reference_level
from mcf.models.panel.terms import Term
from mcf.parsing import as_texts, parse_json


@dataclass(frozen=True)
class _Column:
    name: str
    label: str
    levels: tuple[str, ...]
    low: float | None
    high: float | None


@dataclass(frozen=True)
class _Training:
    positive: str
    negative: str | None
    patients: int


@dataclass(frozen=True)
class _Changed:
    """The fields that the migration reads."""

    columns: tuple[_Column, ...]
    terms: tuple[Term, ...]
    training: _Training


def migrated(content: bytes, refusal: str) -> bytes:
    old, record = parse_json(_Changed, content, refusal), json.loads(content)
    record["columns"] = list(map(_column, old.columns))
    references = {column.name: _reference(column, old.terms) for column in old.columns}
    for term in record["terms"]:
        term["reference"] = references.get(term["column"])
    classes = {"positive": as_texts(old.training.positive), "negative": as_texts(old.training.negative)}
    # Version 1 counted rows, and called them patients.
    record["training"] |= classes | {"rows": old.training.patients, "patients": None}
    return json.dumps(record).encode()


def _column(old: _Column) -> dict[str, Any]:
    names = {"name": old.name, "label": "" if old.label == old.name else old.label}
    if old.levels or old.low is None:
        return names | {"kind": "category", "levels": old.levels}
    return names | {"low": old.low, "high": old.high, "below": min(old.low, old.low / 2), "above": old.high}


def _reference(column: _Column, terms: tuple[Term, ...]) -> str | None:
    """Only the shares of the panel's levels were saved, so the others divide the rest."""
    shares = {term.level: term.mean for term in terms if term.column == column.name}
    rest = (1 - sum(shares.values())) / max(len(column.levels) - len(shares), 1)
    return reference_level({level: shares.get(level, rest) for level in column.levels})
