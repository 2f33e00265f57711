"""The studies. The dashboard, the commands, Python and replay all find them here."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from mcf.execution.runner import Plan
from mcf.settings.commands import COMMANDS
from mcf.settings.imbalance import ImbalanceSettings, SimulationSettings
from mcf.settings.panel import PanelSettings
from mcf.settings.selection import SelectorStudySettings
from mcf.studies.imbalance.study import plan_imbalance
from mcf.studies.panel.further import further_checks
from mcf.studies.panel.study import plan_panel
from mcf.studies.selectors import plan_selectors
from mcf.studies.simulation import plan_simulation


@dataclass(frozen=True)
class StudyKind:
    """`plan` takes the cohort (None for a simulation) and the settings. `function` is its name in Python."""

    command: str
    function: str
    settings: type
    plan: Callable[[Any, Any], Plan]
    out: str = "results"
    # From the cohort, the settings, a way to read the table and one to finish a plan: what to do to the result.
    further: Callable[..., Callable[[Any], Any]] = lambda *_: lambda result: result

    @property
    def has_table(self) -> bool:
        return "table" in COMMANDS[self.command].arguments


STUDIES = {
    kind.command: kind
    for kind in [
        StudyKind("select", "compare_selectors", SelectorStudySettings, plan_selectors),
        StudyKind("imbalance", "compare_imbalance", ImbalanceSettings, plan_imbalance),
        StudyKind("simulate", "simulate", SimulationSettings, plan_simulation),
        StudyKind("fit", "fit_panel", PanelSettings, plan_panel, "model.json", further_checks),
    ]
}
