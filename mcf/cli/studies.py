"""The study commands, and `mcf replay`."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from tqdm import tqdm

from mcf.cli.terminal import say, say_findings
from mcf.cohort.description import cohort_sentence
from mcf.cohort.question import Question
from mcf.errors import InputError
from mcf.execution.cluster import choose_executor
from mcf.execution.runner import Executor, Plan, finish
from mcf.findings import abridged
from mcf.project.fingerprint import READ_OTHERWISE, differences
from mcf.project.loading import load
from mcf.project.options import from_options
from mcf.project.provenance import Provenance
from mcf.project.reading import read_source
from mcf.project.record import Input, read_record
from mcf.project.source import DATA_FRAME, Source
from mcf.report.destination import Destination
from mcf.report.studies import Run
from mcf.settings.commands import Printing
from mcf.studies.registry import STUDIES, StudyKind

BAR = "{n_fmt}/{total_fmt} steps |{bar:30}| {remaining} left"


def run_study(options: Mapping[str, Any]) -> None:
    _save(*run_asked(options))


def run_asked(options: Mapping[str, Any]) -> tuple[Run, Destination]:
    kind = STUDIES[options["command"]]
    source = Source.from_options(options) if kind.has_table else None
    destination = Destination.of(kind.command, options, source.files if source else ())
    settings: Any = from_options(kind.settings, options)
    provenance = load(source, from_options(Question, options)) if source else None
    return compute(kind, settings, provenance, options), destination


def replay(options: Mapping[str, Any]) -> None:
    record = read_record(Path(options["record"]).read_bytes())
    settings, used = record.study_settings(), record.input
    source = used.source.moved(options.get("table"), options.get("join", ())) if used else None
    inputs = source.files if source else ()
    destination = Destination.checked(record.command, options["out"], None, inputs, from_options(Printing, options))
    run = compute(STUDIES[record.command], settings, _same_input(used, source) if used and source else None, options)
    _save(run, destination)
    if changed := [f"{name} {was}" for name, was in record.versions.items() if run.record.versions.get(name) != was]:
        say(f"The first run used other versions ({', '.join(changed)}), which can change the numbers.")


def _same_input(used: Input, source: Source) -> Provenance:
    if source.table == DATA_FRAME and not used.sha256:
        raise InputError("This study was run on a DataFrame. Save that as a file, and point --table at it.")
    provenance = load(source, used.question)
    same_files = sorted(provenance.sha256.values()) == sorted(used.sha256.values())
    if provenance.input.analysed_sha256 != used.analysed_sha256:
        found = differences(used.analysed, provenance.cohort)
        if not same_files:
            what = f" {found}" if used.analysed else ""
            raise InputError(
                f"{source.table} differs from the table of the recorded run.{what} Point --table at the original."
            )
        say(f"{READ_OTHERWISE} The numbers may differ.\n{found}")
    elif used.question.sets_aside and not same_files:
        say("The development rows are as recorded, but the file is not, so the rows set aside may differ.")
    return provenance.in_file_order() if used.file_order else provenance


def compute(kind: StudyKind, settings: Any, provenance: Provenance | None, options: Mapping[str, Any]) -> Run:
    run = partial(_with_bar, executor=choose_executor(options.get("jobs"), options.get("scheduler")))
    cohort = provenance.cohort if provenance else None
    plan = kind.plan(cohort, settings)
    further = kind.further(cohort, settings, lambda: provenance and read_source(provenance.source).table, run)
    if provenance:
        say(f"{provenance.description}\n{cohort_sentence(provenance.cohort)}")
        say_findings(abridged(provenance.findings))
    return Run(kind, settings, further(run(plan)), provenance)


def _with_bar(plan: Plan, executor: Executor) -> Any:
    # The bar waits for the first task, so that a refusal stays the only line on standard error.
    with tqdm(total=len(plan.tasks), bar_format=BAR, delay=1e-6, mininterval=0) as bar:
        return finish(plan, executor, bar.update)


def _save(run: Run, destination: Destination) -> None:
    # The figures for print take longer than most studies, so the answer comes first.
    say(run.report.verdict)
    say(f"Wrote {', '.join(destination.write(run))} to {destination.folder}.")
