"""A panel put to use on new patients."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from mcf.cohort.question import Question
from mcf.models.panel import PanelModel
from mcf.project.dataset import Dataset
from mcf.project.source import Source
from mcf.studies.panel.external import model_question


@dataclass(frozen=True)
class Scoring:
    """`patients` were read and scored by `model`, and `question` finds their outcome, if they have one.

    `saved` is a model opened from the file `saved_name`, which is used in place of the project's own panel.
    """

    saved: PanelModel | None = None
    saved_name: str = ""
    model: PanelModel | None = None
    patients: Dataset | None = None
    question: Question | None = None

    def is_by(self, model: PanelModel) -> bool:
        """Whether this very panel scored the patients, at whatever prevalence."""
        return self.model is not None and self.model.is_same_panel(model)

    def emptied(self) -> "Scoring":
        return Scoring(self.saved, self.saved_name)

    def read(self, model: PanelModel, source: Source, files: Mapping[str, bytes]) -> "Scoring":
        """What the user said of the outcome stays while it still applies. Otherwise it is found as in training."""
        patients = Dataset.read(source, files, model.needs)
        table, question = patients.reading.table, self.question
        same_outcome = self.model is not None and self.model.training.target == model.training.target
        if not (same_outcome and question and question.outcome in table):
            question = model_question(model, table)
        if not (model.training.horizon and question.time in table):
            question = replace(question, time=None, time_from=None, event_time=None)
        recorded = question.outcome in table and table[question.outcome].notna().any()
        return replace(self, model=model, patients=patients, question=question if recorded else None)
