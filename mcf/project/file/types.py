"""The only types that a project file may name.

A type's name in the file is that of its class. Whatever a listed type's annotations lead to needs no line here.
After renaming a class, keep older files opening with `TYPES["OldName"] = NewClass`.
"""

from mcf.project.file.contents import SavedProject
from mcf.project.file.schema import named_types
from mcf.settings.imbalance import Arm
from mcf.studies.features import FeatureRanking
from mcf.studies.fitting import SplitFit
from mcf.studies.imbalance.scores import Scored
from mcf.studies.imbalance.shap import ShapSettings, ShapSummary
from mcf.studies.panel.checks import GroupCheck, ShuffleTest
from mcf.studies.panel.nested import OuterFit
from mcf.studies.registry import STUDIES
from mcf.studies.simulation import Simulation

TYPES = named_types(
    SavedProject,
    # Settings, and the values of controls.
    *(kind.settings for kind in STUDIES.values()),
    ShapSettings,
    Arm,
    # What tasks return.
    SplitFit,
    FeatureRanking,
    Scored,
    OuterFit,
    # Whole results.
    ShapSummary,
    GroupCheck,
    ShuffleTest,
    Simulation,
)
