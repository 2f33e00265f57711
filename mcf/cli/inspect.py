"""`mcf inspect`: how a file was read, and what the checks found."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from mcf.cli.terminal import say, say_findings
from mcf.cohort.building import build_cohort
from mcf.cohort.cohort import Cohort
from mcf.cohort.description import cohort_sentence
from mcf.cohort.question import Question, suggest_outcome
from mcf.cohort.survey import Survey
from mcf.project.options import from_options
from mcf.project.reading import read_source
from mcf.project.source import Source
from mcf.tables import Reading
from mcf.tables.wording import listed

COLUMN_FACTS = ("name", "kind", "unit", "role", "reason")


def inspect(options: Mapping[str, Any]) -> None:
    reading = read_source(Source.from_options(options))
    question = from_options(Question, {"outcome": "", **options})
    cohort = build_cohort(reading.table, question) if question.outcome else None
    survey = Survey.of_cohort(cohort) if cohort else Survey.of_table(reading.table, question)
    facts = (_with_outcome(cohort) if cohort else _without_outcome(reading)) | _surveyed(survey)
    findings = [*reading.findings, *survey.findings]
    if options.get("json"):
        read = {"description": reading.description, "read_options": asdict(reading.options)}
        said = [{"code": found.code, "column": found.column, "message": found.message} for found in findings]
        print(json.dumps(read | facts | {"findings": said}, indent=2))
        return
    say(reading.description)
    if cohort:
        say(cohort_sentence(cohort))
    else:
        guess = f" It may be '{facts['suggested_outcome']}'." if facts["suggested_outcome"] else ""
        say(f"Name the outcome with --outcome to run every check.{guess}")
    say(f"Columns used: {listed(facts['features'], 30) or 'none'}.")
    say_findings(findings)


def _with_outcome(cohort: Cohort) -> dict[str, Any]:
    return {
        "outcome": cohort.question.outcome,
        "positive": cohort.positive,
        "negative": cohort.negative,
        "positives": cohort.positives,
        "negatives": cohort.negatives,
        **({"time": cohort.question.time, "horizon": cohort.question.horizon} if cohort.question.time else {}),
        "rows_left_out": dict(cohort.rows_left_out),
    }


def _without_outcome(reading: Reading) -> dict[str, Any]:
    return {"suggested_outcome": suggest_outcome(reading.table), "positives": None, "negatives": None}


def _surveyed(survey: Survey) -> dict[str, Any]:
    return {
        "group": next(iter(survey.with_role("patient")), None),
        "patients": survey.patients,
        "rows": survey.rows,
        "features": sorted(survey.with_role("feature")),
        "columns": [{fact: getattr(column, fact) for fact in COLUMN_FACTS} for column in survey.described.values()],
    }
