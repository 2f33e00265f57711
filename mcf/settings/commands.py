"""The commands, each with the settings that it takes. A study's Python function takes the same."""

from dataclasses import MISSING, dataclass, field
from typing import Any

from mcf.fields import Option, Settings, options_of, setting, with_nested
from mcf.settings.imbalance import ImbalanceSettings, SimulationSettings
from mcf.settings.panel import PanelSettings
from mcf.settings.question import Question
from mcf.settings.reading import EventSettings, JoinOptions, LogOptions, ReadOptions
from mcf.settings.selection import SelectorStudySettings, prevalence_setting
from mcf.settings.server import Address, Computing, ServerSettings


@dataclass(frozen=True)
class Results(Settings):
    out: str = setting(MISSING, "the folder for the results", "DIR")


@dataclass(frozen=True)
class PanelFiles(Settings):
    out: str = setting(MISSING, "the file for the model", "MODEL.json")
    report: str | None = setting(None, "a folder for the report, its tables and run.json", "DIR")


@dataclass(frozen=True)
class Printing(Settings):
    title = "the Word document and the figures for print"

    figure_width: int = setting(180, "in mm: 85 for one column, 180 for two", "MM", low=85, high=180)
    dpi: int = setting(300, "dots per inch of the PNG figures, up to 600", low=300, high=600)
    no_print: bool = setting(False, "skip report.docx and figures/, which take a few seconds")

    @property
    def wanted(self) -> bool:
        return not self.no_print


@dataclass(frozen=True)
class Inspection(Settings):
    json: bool = setting(False, "print JSON")


@dataclass(frozen=True)
class PredictOptions(Settings):
    out: str = setting(MISSING, "the file for the risks, with a row for each of the table's", "RISKS.csv")
    prevalence: float | None = prevalence_setting(unset="the model's")
    report: str | None = setting(None, "a folder for a report that holds no patient's row", "DIR")


@dataclass(frozen=True)
class ValidationOptions(Settings):
    title = "external validation, if the table has outcomes (default: as in training)"

    outcome: str | None = setting(None, "the column with the outcome", "COLUMN")
    positive: tuple[str, ...] = setting((), "the class that the model detects", "VALUE")
    negative: tuple[str, ...] = setting((), "the class to compare with", "VALUE")
    time: str | None = setting(None, "for a Cox model: time to the event or to the last follow-up", "COLUMN")
    time_from: str | None = setting(None, "if the time is a date: the date on which follow-up starts", "COLUMN")
    event_time: str | None = setting(None, "the event's own date or time, if it has a column; '' for none", "COLUMN")
    group: str | None = setting(None, "the patient column, if patients have several rows", "COLUMN")
    recalibrate: str | None = setting(None, "save a model with the intercept and slope of this table", "NEW.json")


@dataclass(frozen=True)
class BuiltTable(Settings):
    out: str = setting(MISSING, "a .csv or .parquet file", "TABLE")


@dataclass(frozen=True)
class MovedFiles(Settings):
    table: str | None = setting(None, "where the table is now, if it has moved", "FILE")
    join: tuple[str, ...] = setting((), "where each joined file is now", "FILE")


@dataclass(frozen=True)
class Command:
    """`action` is its function in mcf.cli. `arguments` are positional, and `optional` lifts a requirement."""

    action: str
    about: str
    settings: tuple[Any, ...]
    arguments: dict[str, dict[str, Any]] = field(default_factory=dict)
    optional: tuple[str, ...] = ()

    @property
    def options(self) -> dict[str, Option]:
        return {option.name: option for kind in with_nested(self.settings) for option in options_of(kind)}

    @property
    def required(self) -> list[Option]:
        return [each for each in self.options.values() if each.default is MISSING and each.name not in self.optional]


TABLE = {
    "table": {"metavar": "TABLE", "help": "a file, or example:breast-cancer, :records, :metabolomics or :survival"}
}
READING = (ReadOptions, JoinOptions)
COMMANDS = {
    "serve": Command("serve:serve", "Open the dashboard.", (Address, ServerSettings)),
    "inspect": Command(
        "inspect:inspect",
        "Show how a table is read, and what the checks find.",
        (Inspection, Question, *READING),
        TABLE,
        optional=("outcome",),
    ),
    "select": Command(
        "studies:run_study",
        "Compare feature selectors.",
        (Results, Question, SelectorStudySettings, *READING, Printing, Computing),
        TABLE,
    ),
    "imbalance": Command(
        "studies:run_study",
        "Compare methods for a rare outcome.",
        (Results, Question, ImbalanceSettings, *READING, Printing, Computing),
        TABLE,
    ),
    "simulate": Command(
        "studies:run_study",
        "Rerun the paper's simulation, or one of your own.",
        (Results, SimulationSettings, Printing, Computing),
    ),
    "fit": Command(
        "panel:fit",
        "Make a final panel, measure it by nested cross-validation, and save it.",
        (PanelFiles, Question, PanelSettings, *READING, Printing, Computing),
        TABLE,
    ),
    "predict": Command(
        "predict:predict",
        "Give new patients' risks from a saved panel.",
        (PredictOptions, ValidationOptions, *READING, Printing),
        {"model": {"metavar": "MODEL.json", "help": "from mcf fit, or from the Panel screen"}, **TABLE},
    ),
    "events": Command(
        "events:events",
        "Turn time-stamped logs into a table of patients.",
        (BuiltTable, LogOptions, EventSettings, *READING),
        {"logs": {"metavar": "LOG", "nargs": "+", "help": "a row for each event, or for each visit"}},
        optional=("patient",),
    ),
    "replay": Command(
        "studies:replay",
        "Run a study again from its run.json.",
        (Results, MovedFiles, Printing, Computing),
        {"record": {"metavar": "RUN.json", "help": "from the study's folder or download"}},
    ),
}
