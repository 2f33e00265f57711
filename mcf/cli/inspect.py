"""`mcf inspect`: how a file was read, and what the checks found."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from mcf.cli.terminal import say, say_findings
from mcf.cohort.cohort import Cohort, build_cohort
from mcf.cohort.description import cohort_sentence
from mcf.cohort.kinds import sort_columns
from mcf.cohort.question import Question, suggest_outcome
from mcf.cohort.source import Source, read_source
from mcf.report.options import from_options
from mcf.tables import Reading
from mcf.tables.wording import listed


def inspect(options: Mapping[str, Any]) -> None:
    reading = read_source(from_options(Source, options))
    question = from_options(Question, {"outcome": "", **options})
    cohort = build_cohort(reading.table, question) if question.outcome else None
    facts = _with_outcome(cohort) if cohort else _without_outcome(reading, question)
    findings = [*reading.findings, *facts.pop("findings")]
    if options.get("json"):
        read = {"description": reading.description, "read_options": asdict(reading.options)}
        print(json.dumps(read | facts | {"findings": list(map(asdict, findings))}, indent=2))
        return
    say(reading.description)
    if cohort:
        say(cohort_sentence(cohort))
    else:
        guess = f" It may be '{facts['suggested_outcome']}'." if facts["suggested_outcome"] else ""
        say(f"Name the outcome with --outcome to run every check.{guess}")
    say(f"Columns used: {listed(facts['features'], 30) or 'none'}.")
    say_findings(findings, most=None)


def _with_outcome(cohort: Cohort) -> dict[str, Any]:
    return {
        "outcome": cohort.question.outcome,
        "positive": cohort.positive,
        "negative": cohort.negative,
        "group": cohort.question.group or None,
        "patients": len(cohort.y),
        "positives": cohort.positives,
        "negatives": cohort.negatives,
        "rows_left_out": dict(cohort.rows_left_out),
        "features": cohort.columns,
        "findings": cohort.findings,
    }


def _without_outcome(reading: Reading, question: Question) -> dict[str, Any]:
    kinds = sort_columns(reading.table, question)
    return {
        "suggested_outcome": suggest_outcome(reading.table),
        "patients": len(reading.table),
        "positives": None,
        "negatives": None,
        "features": sorted({*kinds.numbers, *kinds.categories} - set(question.drop)),
        "findings": kinds.labels,
    }
