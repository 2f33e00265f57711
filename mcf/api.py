"""The studies as single calls, for Python. Each takes the options of its command."""

import inspect
import os
import warnings
from collections.abc import Callable
from dataclasses import MISSING
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import pandas as pd

from mcf.cohort.building import build_cohort
from mcf.cohort.cohort import Cohort
from mcf.cohort.leaks import GAP_COUNT, QUERIED_CODES
from mcf.errors import InputError
from mcf.execution.cluster import choose_executor
from mcf.execution.runner import finish
from mcf.fields import nested, options_of, require_known
from mcf.models.panel import PanelModel
from mcf.project.loading import file_digests, load
from mcf.project.options import changed_options, from_options
from mcf.project.provenance import Provenance
from mcf.project.reading import read_example, read_source
from mcf.project.reproduce import predict_line
from mcf.project.source import DATA_FRAME, Source
from mcf.report.destination import Destination
from mcf.settings.commands import COMMANDS, READING, Printing
from mcf.settings.question import Question
from mcf.settings.server import Computing
from mcf.studies.imbalance.study import ImbalanceStudy
from mcf.studies.panel import external
from mcf.studies.panel.study import PanelStudy
from mcf.studies.panel.validation import Validation
from mcf.studies.registry import STUDIES
from mcf.studies.selectors import SelectorStudy
from mcf.studies.simulation import Simulation
from mcf.tables import Reading, ReadingWarning, join
from mcf.tables.reader import table_with_warnings
from mcf.tables.wording import listed

Table: TypeAlias = pd.DataFrame | str | os.PathLike[str]
Function = TypeVar("Function", bound=Callable)


def _with_options(function: Function) -> Function:
    """Shows the command's options in the function's signature and help."""
    kind = next(kind for kind in STUDIES.values() if kind.function == function.__name__)
    signature = inspect.signature(function)
    *first, _ = signature.parameters.values()
    options = COMMANDS[kind.command].options
    defaults = {name: None if option.default is MISSING else option.default for name, option in options.items()}
    defaults |= dict.fromkeys(nested(kind.settings))
    keywords = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default)
        for name, default in defaults.items()
        if name not in signature.parameters
    ]
    function.__signature__ = signature.replace(parameters=[*first, *keywords])  # type: ignore[attr-defined]
    lines = [f"{name}: {option.described}" for name, option in options.items()]
    function.__doc__ = "\n".join([inspect.getdoc(function) or "", "", *lines])
    return function


@_with_options
def compare_selectors(table: Table, outcome: str, positive: object = None, **options: Any) -> SelectorStudy:
    """Cross-validate feature selectors on the same folds. `table` is a DataFrame, a path or "example:KEY".

    The result has `summary`, `predictions` and `features`, and `cohort.findings` says what the checks found.
    """
    return _study("select", options | {"outcome": outcome, "positive": positive}, table)


@_with_options
def compare_imbalance(table: Table, outcome: str, positive: object = None, **options: Any) -> ImbalanceStudy:
    """Compare methods for a rare outcome, on stratified halves or on `folds`.

    A `screen` and a `treatment` each run beside the plain methods. The result has `summary`, `predictions`, `timing`,
    `calibration`, `changes` and `features`.
    """
    return _study("imbalance", options | {"outcome": outcome, "positive": positive}, table)


@_with_options
def simulate(**options: Any) -> Simulation:
    """Score the imbalance methods on made-up patients whose best possible AUC is `theta`: by default, the paper's grid.

    The result has `summary`, with a row for each condition and method, and `aucs`, with one for each repeat too.
    """
    return _study("simulate", options)


@_with_options
def fit_panel(table: Table, outcome: str, positive: object = None, **options: Any) -> PanelStudy:
    """Make a panel, and measure the whole procedure by nested cross-validation.

    The result has `model`, which can `predict` and `save`, and `summary`, `features` and `predictions`. `subgroup`,
    `site` and `shuffles` add `subgroups`, `sites` and `shuffle_test`. `baseline` and `against` fill
    `added_value`. With `force` or `bar` the AUC is reported as
    optimistic, unless `prespecified` says that the lists were settled before any ranking of these patients was seen.

    With `predictors` the model is those columns, unselected and unpenalised, and `coefficients` has intervals and
    p-values. They count as prespecified unless `prespecified=False`. `reference` may map columns to levels.
    """
    return _study("fit", options | {"outcome": outcome, "positive": positive}, table)


def validate_panel(
    model: PanelModel,
    table: Table,
    question: Question | None = None,
    trained_on: Cohort | None = None,
    training_table: pd.DataFrame | None = None,
    *,
    report: str | os.PathLike[str] | None = None,
    **printing: Any,
) -> Validation:
    """Test a model, unchanged, on a second cohort. The outcome is found as in training, unless `question` is given.

    The result has `summary`, `calibration`, `decision_curve`, `cohorts`, `verdict()` and `recalibrated()`. Given the
    study's cohort as `trained_on`, and its `training_table`, training patients are left out. `report` is a folder,
    to which `figure_width`, `dpi` and `no_print` apply.
    """
    from mcf.report.scoring import ScoringReport, report_folder

    require_known(printing, [option.name for option in options_of(Printing)], "See help(mcf.validate_panel).")
    source, for_print = _source(table, {}), Printing(**printing)
    folder = None if report is None else report_folder(Path(report), source.files, for_print)
    if isinstance(table, pd.DataFrame):
        reading = Reading(table, "the second cohort", "The table was given in Python.")
    else:
        reading = read_source(source, known=model.needs)
    found = external.validate_panel(model, reading.table, question, trained_on, training_table, reading.name)
    if folder:
        command = predict_line("model.json", source, changed_options(question) if question else {})
        scored = ScoringReport.validated(found, reading, file_digests(source.files), command)
        scored.write(folder, for_print)
    return found


def example(key: str) -> pd.DataFrame:
    """A built-in table: "breast-cancer", "records", "metabolomics" or "survival"."""
    return read_example(key).table


def join_tables(
    left: pd.DataFrame, right: pd.DataFrame, on: str | None = None, right_on: str | None = None
) -> pd.DataFrame:
    """Add the columns of `right`, matching rows by an ID column, as `--join` does. A warning gives the counts."""
    joined = join(Reading(left, "the first table", ""), Reading(right, "the second table", ""), on, right_on)
    return table_with_warnings(joined)


def _study(command: str, options: dict[str, Any], table: Any = None) -> Any:
    kind = STUDIES[command]
    require_known(options, [*COMMANDS[command].options, *nested(kind.settings)], f"See help(mcf.{kind.function}).")
    settings: Any = from_options(kind.settings, options)
    computing = from_options(Computing, options)
    source = _source(table, options) if kind.has_table else None
    destination = Destination.of(command, options, source.files if source else ())
    provenance = _provenance(table, source, from_options(Question, options)) if source else None
    cohort = provenance.cohort if provenance else None
    run = partial(finish, executor=choose_executor(computing.jobs, computing.scheduler))
    plan = kind.plan(cohort, settings)
    result = kind.further(cohort, settings, partial(_table, table, source), run)(run(plan))
    if destination.folder or destination.model:
        # The report's libraries take a while to import.
        from mcf.report.studies import Run

        destination.write(Run(kind, settings, result, provenance))
    return result


def _source(table: Any, options: dict[str, Any]) -> Source:
    if isinstance(table, str | os.PathLike):
        return Source.from_options(options | {"table": table})
    if not isinstance(table, pd.DataFrame):
        raise InputError(f"The table must be a DataFrame or a file's path, not {type(table).__name__}.")
    for option in (option for kind in READING for option in options_of(kind)):
        if option.checked(options.get(option.name, option.default)) != option.default:
            raise InputError(f"The option {option.name} is for reading files. Give the table's path, not a DataFrame.")
    return Source(DATA_FRAME)


def _table(table: Any, source: Any) -> pd.DataFrame:
    return table if isinstance(table, pd.DataFrame) else read_source(source).table


def _provenance(table: Table, source: Source, question: Question) -> Provenance:
    if isinstance(table, pd.DataFrame):
        provenance = Provenance(build_cohort(table, question), source, {}, "The table was given in Python.", ())
    else:
        provenance = load(source, question)
    for finding in provenance.reading_findings:
        warnings.warn(finding.message, ReadingWarning, stacklevel=4)
    findings = provenance.cohort.findings
    if queried := [finding.column for finding in findings if finding.code in QUERIED_CODES]:
        warnings.warn(f"May give the outcome away: {listed(queried)}. See `cohort.findings`.", stacklevel=4)
    for finding in (finding for finding in findings if finding.code in (GAP_COUNT, "outcome-left-out")):
        warnings.warn(finding.message, stacklevel=4)
    return provenance
