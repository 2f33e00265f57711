"""Feature selection and imbalanced outcomes on patient tables, with honest numbers."""

from importlib import import_module
from typing import Any

__version__ = "0.2.0.dev0"

# Each name is imported on first use, so that `import mcf` and `mcf --help` are instant.
_HOMES = {
    "InputError": "mcf.errors",
    "Preparation": "mcf.cohort.preparation",
    "read_table": "mcf.tables",
    "read_joined": "mcf.project.reading",
    "read_events": "mcf.project.reading",
    "join_tables": "mcf.api",
    "example": "mcf.api",
    "compare_selectors": "mcf.api",
    "compare_imbalance": "mcf.api",
    "simulate": "mcf.api",
    "fit_panel": "mcf.api",
    "load_model": "mcf.models.panel.file",
    "validate_panel": "mcf.api",
    **dict.fromkeys(["ChiSquare", "AWSVM", "AWLR", "AWDT", "SVMRFE", "MCFRFE"], "mcf.selectors.estimators"),
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'mcf' has no attribute '{name}'")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
