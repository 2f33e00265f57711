"""The saved model: its file, its formula, and the scoring of new patients."""

from mcf.models.panel.model import PanelModel, Training

__all__ = ["PanelModel", "Training"]
