"""The study commands, and `mcf replay`."""

import json
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from tqdm import tqdm

from mcf.cli.loading import load
from mcf.cli.output import require_apart, writable
from mcf.cli.terminal import say, say_findings
from mcf.cohort.description import cohort_sentence
from mcf.cohort.question import Question
from mcf.errors import InputError
from mcf.execution.cluster import choose_executor
from mcf.execution.runner import Executor, Plan, finish
from mcf.project.options import from_options
from mcf.project.provenance import Provenance
from mcf.project.reading import read_source
from mcf.project.record import Input, parse, read_record
from mcf.project.source import Source
from mcf.report.studies import Run
from mcf.saving import write_files
from mcf.studies.registry import STUDIES, StudyKind


def run_study(options: Mapping[str, Any]) -> None:
    kind, out = STUDIES[options["command"]], writable(options["out"], folder=True)
    settings: Any = from_options(kind.settings, options)
    provenance = load(Source.from_options(options), from_options(Question, options)) if "table" in options else None
    save(compute(kind, settings, provenance, options), out)


def replay(options: Mapping[str, Any]) -> None:
    out, record = writable(options["out"], folder=True), read_record(Path(options["record"]).read_bytes())
    if record.command not in STUDIES:
        raise InputError(f"This run record is of an unknown study, '{record.command}'. Use a run.json from mcf.")
    kind = STUDIES[record.command]
    settings: Any = parse(kind.settings, json.dumps(record.settings))
    run = compute(kind, settings, _same_input(record.input, options) if record.input else None, options)
    save(run, out)
    if changed := [f"{name} {was}" for name, was in record.versions.items() if run.record.versions.get(name) != was]:
        say(f"The first run used other versions ({', '.join(changed)}), which can change the numbers.")


def _same_input(used: Input, options: Mapping[str, Any]) -> Provenance:
    source = used.source.moved(options.get("table"), options.get("join", ()))
    provenance = load(source, used.question)
    if provenance.input.analysed_sha256 != used.analysed_sha256:
        if sorted(provenance.sha256.values()) != sorted(used.sha256.values()):
            raise InputError(
                f"{source.table} differs from the table of the recorded run. Point --table at the original."
            )
        say("The files are unchanged, but this version of mcf reads other values from them, so the numbers may differ.")
    return (
        replace(provenance, cohort=provenance.cohort.in_file_order(), file_order=True)
        if used.file_order
        else provenance
    )


def compute(kind: StudyKind, settings: Any, provenance: Provenance | None, options: Mapping[str, Any]) -> Run:
    run = partial(_with_bar, executor=choose_executor(options.get("jobs"), options.get("scheduler")))
    cohort = provenance.cohort if provenance else None
    plan = kind.plan(cohort, settings)
    further = kind.further(cohort, settings, lambda: provenance and read_source(provenance.source).table, run)
    if provenance:
        say(f"{provenance.description}\n{cohort_sentence(provenance.cohort)}")
        say_findings(provenance.findings)
    return Run(kind, settings, further(run(plan)), provenance)


def _with_bar(plan: Plan, executor: Executor) -> Any:
    # The bar waits for the first task, so that a refusal stays the only line on standard error.
    with tqdm(total=len(plan.tasks), unit="task", delay=1e-6, mininterval=0) as bar:
        return finish(plan, executor, bar.update)


def save(run: Run, out: Path) -> None:
    files = run.files()
    write_results(run, {out / name: content for name, content in files.items()})
    say(f"{run.report.verdict}\nWrote {', '.join(files)} to {out}.")


def write_results(run: Run, files: Mapping[Path, bytes]) -> None:
    require_apart(files, run.provenance.sha256 if run.provenance else ())
    write_files(files)
