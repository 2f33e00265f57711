"""The registry of classifiers."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from threading import Lock

from scipy.special import logit

from mcf.arrays import Floats, Matrix
from mcf.models.linear import fit_linear
from mcf.models.radial_svm import rbf_scores
from mcf.models.shrinkage import shrinkage_scores
from mcf.models.training import TrainingSet
from mcf.models.trees import forest_scores, sgbt_scores, squared_xgboost_scores, xgboost_scores
from mcf.selectors import PRESETS
from mcf.settings.models import ModelSettings

_IMPORTING = Lock()


@dataclass(frozen=True)
class Classifier:
    """`score` fits, then scores new rows: in log-odds where it `gives_risks`. Above 0 leans to the positive class."""

    score: Callable[[TrainingSet, Matrix], Floats]
    gives_risks: bool = True
    reads_gaps: bool = False
    slow_on_large_tables: bool = False

    def blind_score(self, prevalence: float) -> float:
        """What everybody gets from a model with no features."""
        return float(logit(prevalence)) if self.gives_risks else 2 * prevalence - 1


def linear_C(loss: str, preset: str, settings: ModelSettings) -> float:
    return PRESETS[preset].classifier_C[loss] / (settings.logistic_penalty if loss == "logistic" else 1)


def _linear_scores(loss: str, training: TrainingSet, X: Matrix) -> Floats:
    C = linear_C(loss, training.preset, training.settings)
    return fit_linear(training.X, training.y, training.scaling, loss, C, training.weights).decision(X)


# The slow ones take their turns in this order.
CLASSIFIERS = {
    "logistic": Classifier(partial(_linear_scores, "logistic")),
    "svm": Classifier(partial(_linear_scores, "svm"), gives_risks=False),
    "shrinkage": Classifier(shrinkage_scores),
    "sgbt": Classifier(sgbt_scores, slow_on_large_tables=True),
    "xgboost": Classifier(xgboost_scores, reads_gaps=True, slow_on_large_tables=True),
    "squared-xgboost": Classifier(
        squared_xgboost_scores, gives_risks=False, reads_gaps=True, slow_on_large_tables=True
    ),
    "forest": Classifier(forest_scores, slow_on_large_tables=True),
    "rbf-svm": Classifier(rbf_scores, gives_risks=False, slow_on_large_tables=True),
}


def load_libraries() -> None:
    """A task's first step: threads must not race to import these, and the import is no part of a fitting time."""
    with _IMPORTING:
        for name in ("xgboost", "sklearn.ensemble", "sklearn.svm", "sklearn.neighbors", "scipy.stats"):
            import_module(name)
