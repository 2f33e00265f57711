"""The second paper's methods, and which candidates a comparison of them fits."""

from dataclasses import dataclass, field
from typing import NamedTuple

from mcf.cohort.preparation import Preparation
from mcf.fields import setting
from mcf.models.screen import VIP_FDR, VipScreen
from mcf.models.settings import ModelSettings
from mcf.models.treatments import TREATMENTS
from mcf.selectors import SELECTORS, SelectorSettings
from mcf.studies.comparison import require_known, require_repeats, require_sizes
from mcf.studies.fitting import Candidate


@dataclass(frozen=True)
class Method:
    """`classifier` is a key of CLASSIFIERS. A reference method is not one of the paper's five."""

    label: str
    description: str
    classifier: str
    reference: bool = False


METHODS = {
    "xgboost": Method(
        "XGBoost", "Small trees are added one by one, each mending the errors so far. It reads gaps itself.", "xgboost"
    ),
    "rf": Method("Random forest", "Many deep trees vote, each grown on a random part of the patients.", "forest"),
    "svm": Method("SVM", "A support vector machine draws a curved boundary between the classes.", "rbf-svm"),
    "rus": Method(
        "Under-sampling", "The commoner class is cut at random to the size of the rarer, before fitting.", "forest"
    ),
    "sgbt": Method(
        "SGBT", "Stochastic gradient boosting: each tree is fitted to a random half of the patients.", "sgbt"
    ),
    "logistic": Method(
        "Logistic regression", "A weighted sum of the features, with one penalty for all.", "logistic", True
    ),
    "shrinkage": Method(
        "Shrinkage",
        "Logistic regression that penalises a feature more, the more it looks like noise.",
        "shrinkage",
        True,
    ),
}
METHOD_LABELS = {key: method.label for key, method in METHODS.items()}
PAPER_METHODS = tuple(key for key, method in METHODS.items() if not method.reference)
UNDER_SAMPLED = tuple(key for key in METHODS if key != "rus")
SCREENS = {VIP_FDR: "VIP and FDR"} | {key: selector.label for key, selector in SELECTORS.items()}
ALL, UNTREATED = "all", "none"
PAPER_REPEATS = 100


class View(NamedTuple):
    """The methods are compared within a view: on the same features, under the same treatment."""

    features: str = ALL
    treatment: str = UNTREATED


class Arm(NamedTuple):
    method: str
    view: View


@dataclass(frozen=True)
class ImbalanceSettings:
    """No `folds` means stratified halves. No `repeats` means 100 halves, or one round of folds.

    `screen` is "vip-fdr", or a selector whose top `n_features` are kept. A screen or a treatment is run beside the
    plain methods, not in place of them.
    """

    methods: tuple[str, ...] = tuple(METHODS)
    repeats: int | None = None
    folds: int | None = None
    screen: str | None = None
    n_features: int = 20
    treatment: str | None = None
    rus_classifier: str = "rf"
    seed: int = 0
    vip_screen: VipScreen = field(default_factory=VipScreen)
    models: ModelSettings = field(default_factory=ModelSettings)
    selection: SelectorSettings = field(default_factory=SelectorSettings)
    preparation: Preparation = field(default_factory=Preparation)
    threshold: float | None = setting(None, "the risk from which a patient is flagged", view=True)
    prevalence: float | None = setting(None, "where the model will be used", view=True)

    def __post_init__(self) -> None:
        require_known("method", self.methods, METHODS)
        require_known("classifier for under-sampling", [self.rus_classifier], UNDER_SAMPLED)
        require_sizes([self.n_features])
        require_repeats(self.rounds)
        if self.screen is not None:
            require_known("screen", [self.screen], SCREENS)
        if self.treatment is not None:
            require_known("treatment", [self.treatment], TREATMENTS)

    @property
    def rounds(self) -> int:
        return self.repeats if self.repeats is not None else PAPER_REPEATS if self.folds is None else 1

    @property
    def arms(self) -> list[Arm]:
        """Under-sampling has evened out its classes already, so it takes no further treatment."""
        return [
            Arm(method, View(features, treatment))
            for treatment in filter(None, [UNTREATED, self.treatment])
            for features in filter(None, [ALL, self.screen])
            for method in sorted(self.methods, key=lambda key: METHODS[key].reference)
            if method != "rus" or treatment == UNTREATED
        ]

    def candidate(self, arm: Arm) -> Candidate:
        features, treatment = arm.view
        classifier = METHODS[self.rus_classifier if arm.method == "rus" else arm.method].classifier
        if classifier == "xgboost" and self.selection.preset == "published":
            classifier = "squared-xgboost"
        return Candidate(
            classifier,
            selector=features if features in SELECTORS else None,
            size=int(self.n_features) if features in SELECTORS else None,
            screen=self.vip_screen if features == VIP_FDR else None,
            treatment="under-sampling" if arm.method == "rus" else None if treatment == UNTREATED else treatment,
            settings=self.models,
        )
