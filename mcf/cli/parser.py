"""The command's arguments. Each is named after the field that it sets; an absent one leaves that field's default."""

import argparse
from argparse import SUPPRESS, BooleanOptionalAction
from collections.abc import Callable, Sequence
from dataclasses import fields
from typing import Any, NoReturn

from mcf import __version__
from mcf.errors import InputError
from mcf.settings.models import ModelSettings


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}. See '{self.prog} --help'.")


def parse(arguments: Sequence[str]) -> dict[str, Any]:
    parser = Parser(prog="mcf", description="Feature selection and rare outcomes. On its own, mcf opens the dashboard.")
    parser.add_argument("--version", action="version", version=f"mcf {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, action: str, about: str, *groups: Callable[[Any], None]) -> None:
        own = commands.add_parser(name, help=about, description=about, argument_default=SUPPRESS, allow_abbrev=False)
        own.set_defaults(action=action)
        for add in groups:
            add(own)

    command("serve", "serve:serve", "Open the dashboard.", _server, _workers)
    command("inspect", "inspect:inspect", "Show how a table is read, and what the checks find.", _table, _inspect)
    study = (_table, _question, _preparation, _study)
    command("select", "studies:run_study", "Compare feature selectors.", *study, _select, _selection)
    about = "Compare methods for a rare outcome."
    command("imbalance", "studies:run_study", about, *study, _imbalance, _selection, _models)
    command("simulate", "studies:run_study", "Rerun the paper's simulation, or one of your own.", _study, _simulate)
    panel = (_table, _question, _preparation, _fit, _selection, _workers)
    command("fit", "panel:fit", "Make a final panel, measure it by nested cross-validation, and save it.", *panel)
    command("predict", "predict:predict", "Give new patients' risks from a saved panel.", _predict, _table)
    command("events", "events:events", "Turn time-stamped logs into a table of patients.", _events, _reading, _joins)
    command("replay", "studies:replay", "Run a study again from its run.json.", _replay, _workers)
    if not arguments or (arguments[0].startswith("-") and arguments[0] not in ("-h", "--help", "--version")):
        arguments = ["serve", *arguments]
    return vars(parser.parse_args(arguments))


def names(text: str) -> tuple[str, ...]:
    return tuple(name.strip() for name in text.split(","))


def whole_numbers(text: str) -> tuple[int, ...]:
    return tuple(map(int, names(text)))


def numbers(text: str) -> tuple[float, ...]:
    return tuple(map(float, names(text)))


def count_or_share(text: str) -> float:
    value = float(text[:-1]) / 100 if text.endswith("%") else float(text)
    return int(value) if value.is_integer() else value


def _server(parser: Parser) -> None:
    add = parser.add_argument
    add("--host", help="the address to listen on (default: 127.0.0.1, this computer only)")
    add("--port", type=int, help="default: 8501, or the next free one")
    add("--no-browser", action="store_true", help="do not open a browser")
    add = parser.add_argument_group("a shared server").add_argument
    add("--public-name", action="append", metavar="NAME", help="a host name that visitors type; may be repeated")
    add("--base-path", metavar="PATH", help="serve under this sub-path, behind a reverse proxy")
    add("--examples-only", action="store_true", help="turn uploads off")
    add("--idle-minutes", type=float, metavar="N", help="erase a workspace after this long unused (default: 120)")
    add("--workspace-mb", type=int, metavar="N", help="memory for one visitor (default: 4000)")
    add("--server-mb", type=int, metavar="N", help="memory for all visitors (default: half the machine's)")


def _workers(parser: Parser) -> None:
    add = parser.add_argument_group("computing").add_argument
    add("--jobs", type=int, metavar="N", help="cores to use (default: all)")
    add("--scheduler", metavar="ADDRESS", help="send the work, and so the data, to this Dask scheduler")


def _table(parser: Parser) -> None:
    parser.add_argument("table", metavar="TABLE", help="a file, or example:breast-cancer, :records or :metabolomics")
    _reading(parser)
    _joins(parser)


def _joins(parser: Parser) -> None:
    add = parser.add_argument_group("further files (give the others once for all, or once for each)").add_argument
    add("--join", action="append", metavar="FILE", help="add this file's columns, matching rows by ID; may be repeated")
    add("--join-sheet", action="append", metavar="NAME", help="its sheet")
    add("--on", action="append", metavar="COLUMN", help="the ID column (default, or '?': the one that the files share)")
    add("--join-on", action="append", metavar="COLUMN", help="the joined file's ID column, if its name differs")


def _reading(parser: Parser) -> None:
    add = parser.add_argument_group("reading (each is guessed unless given)").add_argument
    add("--sheet", metavar="NAME", help="a workbook's sheet, or a zip's member")
    add("--encoding", metavar="NAME", help="such as utf-8, gbk or cp1252")
    add("--separator", metavar="CHARACTER", type=lambda text: text.replace("\\t", "\t"), help="\\t is a tab")
    add("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark: . or ,")
    add("--header-row", type=int, metavar="N", help="counted from 1; 0 for no header")
    add("--header-depth", type=int, metavar="N", help="how many rows the header takes, with any units")
    add("--last-row", type=int, metavar="N", help="the table's last row; 0 for the end of the file")
    add("--samples-in-columns", action=BooleanOptionalAction, help="each column is a patient")
    add("--names-sheet", metavar="NAME", help="the sheet with display names; '' for none")
    add("--day-first", action=BooleanOptionalAction, help="01/02/2024 is the first of February")
    add("--gaps", action="append", metavar="TEXT", help="another spelling of a gap, such as 999; may be repeated")
    add("--guess-gaps", action=BooleanOptionalAction, help="read evident codes, such as -99, as gaps (default: yes)")
    add("--text-columns", action="append", metavar="COLUMN", help="keep this column as written; may be repeated")


def _question(parser: Parser, required: bool = True) -> None:
    add = parser.add_argument_group("the question (classes and lists of columns may be repeated)").add_argument
    add("--outcome", required=required, metavar="COLUMN", help="what to predict")
    add(
        "--positive",
        action="append",
        metavar="VALUE",
        help="the class to detect, unless it is 1, yes or true",
    )
    add("--negative", action="append", metavar="VALUE", help="the class to compare with (default: all others)")
    add("--drop", action="append", metavar="COLUMN", help="leave this column out")
    add("--only", action="extend", nargs="+", metavar="COLUMN", help="use these columns and no others")
    add("--known", action="extend", nargs="+", metavar="COLUMN", help="queried, but known at prediction time")
    add("--keep", action="append", metavar="COLUMN", help="use this column although the checks leave it out")
    add("--group", metavar="COLUMN", help="the patient column (default: an evident one; '' for none)")
    add("--numbers", action="append", metavar="COLUMN", help="treat this column as a number")
    add("--categories", action="append", metavar="COLUMN", help="treat this column as a category")


def _preparation(parser: Parser) -> None:
    add = parser.add_argument_group("preparation, fitted inside each fold").add_argument
    add("--log", action="store_true", help="take logs of numbers that have no negative value")
    add("--pareto", action="store_true", help="Pareto scaling instead of standardising")
    add("--impute", choices=["median", "half-minimum"], help="how to fill gaps (default: median)")
    add("--max-missing", type=count_or_share, metavar="SHARE", help="remove features with more gaps than this")


def _study(parser: Parser) -> None:
    parser.add_argument("--out", required=True, metavar="DIR", help="the folder for the results")
    parser.add_argument("--seed", type=int, help="default: 0")
    _workers(parser)


def _inspect(parser: Parser) -> None:
    _question(parser, required=False)
    parser.add_argument("--json", action="store_true", help="print JSON")


def _select(parser: Parser) -> None:
    add = parser.add_argument_group("the comparison").add_argument
    add("--selectors", type=names, help="default: mcf-rfe,svm-rfe,aw-svm,aw-lr,aw-dt; also lasso, mrmr, chi2")
    add("--classifiers", type=names, help="default: logistic,svm")
    add("--sizes", type=whole_numbers, help="numbers of features, such as 5,10,20 (default: 13 from 1 to 400)")
    add("--folds", type=int, metavar="N", help="default: 10")
    add("--repeats", type=int, metavar="N", help="default: 1")


def _methods(add: Callable[..., Any]) -> None:
    add("--methods", type=names, help="default: xgboost,rf,svm,rus,sgbt and the references logistic,shrinkage")


def _imbalance(parser: Parser) -> None:
    _methods(add := parser.add_argument_group("the comparison").add_argument)
    add("--repeats", type=int, metavar="N", help="default: 100 stratified halves, or 1 round of --folds")
    add("--folds", type=int, metavar="N", help="cross-validate instead of splitting in halves")
    add("--treatment", metavar="NAME", help="also run with class-weights, under-sampling, over-sampling or smote")
    add("--rus-classifier", metavar="METHOD", help="what follows under-sampling in rus (default: rf)")
    add = parser.add_argument_group("a screen, refitted in each training part and run beside all features").add_argument
    add("--screen", metavar="NAME", help="vip-fdr, or a selector such as mcf-rfe")
    add("--n-features", type=int, metavar="K", help="how many a selector keeps (default: 20)")
    add("--vip", type=float, metavar="N", help="keep features with a VIP above this (default: 1.1)")
    add("--fdr", type=float, metavar="P", help="and an FDR-adjusted p up to this (default: 0.05)")
    add("--components", type=int, metavar="N", help="of the PLS-DA (default: 2)")


def _models(parser: Parser) -> None:
    add = parser.add_argument_group("the models").add_argument
    for setting in fields(ModelSettings):
        about = f"{setting.metadata['about']} (default: {setting.default})"
        add(f"--{setting.name.replace('_', '-')}", type=setting.type, metavar="N", help=about)


def _simulate(parser: Parser) -> None:
    _methods(add := parser.add_argument_group("the simulation (lists are crossed, and sizes go in pairs)").add_argument)
    add("--repeats", type=int, metavar="N", help="draws of each condition (default: 100)")
    add("--theta", type=numbers, help="the best possible AUC (default: 0.85,0.95)")
    add("--noise", type=whole_numbers, help="features that carry nothing (default: 0,500)")
    add("--minority", type=whole_numbers, help="training patients with the outcome (default: 20,40,80,160)")
    add("--majority", type=whole_numbers, help="and without it (default: 380,360,320,240)")
    add("--correlation", type=float, metavar="R", help="within each block of 20 features (default: 0)")
    add("--preset", choices=["recommended", "published"], help="default: recommended")


def _selection(parser: Parser) -> None:
    add = parser.add_argument_group("selection").add_argument
    add("--chi2-keep", type=count_or_share, metavar="N", help="a count of features, or a p-value (default: 500)")
    add("--step", type=count_or_share, metavar="N", help="dropped each round: a count, or a share (default: 1)")
    add("--preset", choices=["recommended", "published"], help="default: recommended")


def _fit(parser: Parser) -> None:
    parser.add_argument("--out", required=True, metavar="MODEL.json", help="the file for the model")
    parser.add_argument("--report", metavar="DIR", help="a folder for the report, its tables and run.json")
    parser.add_argument("--seed", type=int, help="default: 0")
    add = parser.add_argument_group("the panel").add_argument
    add("--n-features", type=int, metavar="K", help="default: the smallest size that is about as good as the best")
    add("--sizes", type=whole_numbers, help="the sizes to choose from (default: 9 from 1 to 50)")
    add("--selectors", type=names, help="those to choose from (default: the paper's five); also lasso, mrmr, chi2")
    add("--force", action="append", metavar="COLUMN", help="always in the panel; may be repeated")
    add("--bar", action="append", metavar="COLUMN", help="never in the panel; may be repeated")
    add("--prevalence", type=count_or_share, metavar="SHARE", help="where the model will be used, such as 5%%")
    add = parser.add_argument_group("validation").add_argument
    about = "the columns were settled before any ranking was seen (default: assumed only without --force and --bar)"
    add("--prespecified", action=BooleanOptionalAction, help=about)
    add("--settings-tried", type=int, metavar="N", help="how many you ran on this table, for the record (default: 1)")
    add("--folds", type=int, metavar="N", help="outer folds (default: 10, or as many as the rarer class can fill)")
    add("--subgroup", action="append", metavar="COLUMN", help="give the results within each of its values")
    add("--site", metavar="COLUMN", help="leave each site out in turn")
    add("--shuffles", type=int, metavar="N", help="repeat everything on N shuffled outcomes")


def _predict(parser: Parser) -> None:
    parser.add_argument("model", metavar="MODEL.json")
    parser.add_argument("--out", required=True, metavar="RISKS.csv", help="gets a row for each row of the table")
    parser.add_argument("--prevalence", type=count_or_share, metavar="SHARE", help="default: the model's")
    add = parser.add_argument_group(
        "external validation, if the table has outcomes (default: as in training)"
    ).add_argument
    add("--outcome", metavar="COLUMN", help="the column with the outcome")
    add("--positive", action="append", metavar="VALUE", help="the class that the model detects")
    add("--negative", action="append", metavar="VALUE", help="the class to compare with")


def _events(parser: Parser) -> None:
    parser.add_argument("logs", nargs="+", metavar="LOG", help="a row for each event, or for each visit")
    parser.add_argument("--out", required=True, metavar="TABLE", help="a .csv or .parquet file")
    add = parser.add_argument_group("the logs' columns (guessed; give one for all logs, or one for each)").add_argument
    add("--log-patient", action="append", metavar="COLUMN", help="the ID column, if it is not --patient")
    add("--time", action="append", metavar="COLUMN", help="dates, or numeric offsets")
    add("--code", action="append", metavar="COLUMN", help="what happened; '' for visits with a column for each test")
    add("--value", action="append", metavar="COLUMN", help="the measured value; '' for none")
    add("--unit", action="append", metavar="COLUMN", help="each value's unit; '' for none")
    add("--test", action="append", metavar="COLUMN", help="for visits, a test to use (default: all); may be repeated")
    add = parser.add_argument_group("the patients").add_argument
    add("--patients", metavar="FILE", help="a row for each patient (default: these columns are in the first log)")
    add("--patient", metavar="COLUMN", help="the ID column of every file")
    add("--outcome", required=True, metavar="COLUMN", help="what to predict")
    add("--cutoff", metavar="COLUMN", help="each patient's cut-off time, such as the date of diagnosis")
    add("--entry", metavar="COLUMN", help="when observation began (default: time 0, or the first dated event)")
    add("--end", metavar="COLUMN", help="when it ended; patients gone before their cut-off are left out")
    add("--carry", action="append", metavar="COLUMN", help="copy this column to the table; may be repeated")
    add = parser.add_argument_group("the window (in days for dates, else in the times' own unit)").add_argument
    add("--after-entry", type=float, metavar="TIME", help="the cut-off of patients who have none of their own")
    add("--look-back", type=float, metavar="TIME", help="default: no limit")
    add("--gap", type=float, metavar="TIME", help="ignore this long before the cut-off (default: 0)")
    add("--summary", choices=["presence", "count", "last"], help="for each code (default: presence)")


def _replay(parser: Parser) -> None:
    parser.add_argument("record", metavar="RUN.json")
    parser.add_argument("--out", required=True, metavar="DIR", help="the folder for the results")
    parser.add_argument("--table", metavar="FILE", help="where the table is now, if it has moved")
    parser.add_argument("--join", action="append", metavar="FILE", help="where each joined file is now")
