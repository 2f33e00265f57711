"""The second paper's methods, and what a user can set about a comparison or a simulation of them."""

from dataclasses import dataclass, field
from typing import NamedTuple

from mcf.errors import InputError
from mcf.fields import Settings, setting
from mcf.settings.models import VIP_FDR, ModelSettings, VipScreen
from mcf.settings.question import Preparation
from mcf.settings.selection import (
    SELECTOR_KEYS,
    SelectorSettings,
    describe_setting,
    p_values_setting,
    preset_setting,
    prevalence_setting,
    repeats_setting,
    seed_setting,
)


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
TREATMENT_KEYS = ("class-weights", "under-sampling", "over-sampling", "smote")
ALL, UNTREATED = "all", "none"
PAPER_REPEATS = 100
FEWEST_PATIENTS, MOST_PATIENTS, MOST_NOISE = 5, 2_000, 5_000


class View(NamedTuple):
    """The methods are compared within a view: on the same features, under the same treatment."""

    features: str = ALL
    treatment: str = UNTREATED


class Arm(NamedTuple):
    method: str
    view: View

    @property
    def key(self) -> str:
        """Such as "rf", or "rf+vip-fdr+smote"."""
        return "+".join(part for part in (self.method, *self.view) if part not in (ALL, UNTREATED))


@dataclass(frozen=True)
class ImbalanceSettings(Settings):
    """A screen or a treatment is run beside the plain methods, not in place of them."""

    title = "the comparison"

    methods: tuple[str, ...] = setting(tuple(METHODS), "those to compare", choices=METHODS)
    repeats: int | None = repeats_setting(
        None,
        "how many splits",
        unset=f"as many halves as still narrow the interval, up to {PAPER_REPEATS}, or 1 round of folds",
    )
    folds: int | None = setting(None, "cross-validate instead of splitting in stratified halves")
    screen: str | None = setting(None, "also run on the features that this keeps", choices=(VIP_FDR, *SELECTOR_KEYS))
    n_features: int = setting(20, "how many a selector keeps, as a screen", "K", low=1)
    treatment: str | None = setting(None, "also run with this", choices=TREATMENT_KEYS)
    rus_classifier: str = setting("rf", "what follows under-sampling in rus", choices=UNDER_SAMPLED)
    seed: int = seed_setting()
    vip_screen: VipScreen = field(default_factory=VipScreen)
    models: ModelSettings = field(default_factory=ModelSettings)
    selection: SelectorSettings = field(default_factory=SelectorSettings)
    preparation: Preparation = field(default_factory=Preparation)
    threshold: float | None = setting(None, "report patients flagged above this risk, such as 0.08", "RISK")
    prevalence: float | None = prevalence_setting(unset="this table's")
    show_method: str | None = setting(
        None, "the method that the threshold is for, such as rf or rf+smote", "KEY", unset="the leader"
    )
    describe: tuple[str, ...] = describe_setting()
    p_values: bool = p_values_setting()

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.show_method not in (None, *(keys := [arm.key for arm in self.arms])):
            raise InputError(
                f"The method {self.show_method} is to be shown, but is not run. Choose from {', '.join(keys)}."
            )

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


@dataclass(frozen=True)
class SimulationSettings(Settings):
    """The default is the paper's grid. A single size of one class goes with each size of the other."""

    title = "the simulation (lists are crossed, and sizes go in pairs)"

    methods: tuple[str, ...] = setting(tuple(METHODS), "those to compare", choices=METHODS)
    repeats: int = repeats_setting(PAPER_REPEATS, "draws of each condition")
    theta: tuple[float, ...] = setting((0.85, 0.95), "the best possible AUC", low=0.5, below=1)
    noise: tuple[int, ...] = setting((0, 500), "features that carry nothing", low=0, high=MOST_NOISE)
    minority: tuple[int, ...] = setting(
        (20, 40, 80, 160), "training patients with the outcome", low=FEWEST_PATIENTS, high=MOST_PATIENTS
    )
    majority: tuple[int, ...] = setting((380, 360, 320, 240), "and without it", low=FEWEST_PATIENTS, high=MOST_PATIENTS)
    correlation: float = setting(0.0, "within each block of 20 features", "R", low=0, below=1)
    preset: str = preset_setting()
    seed: int = seed_setting()

    def __post_init__(self) -> None:
        super().__post_init__()
        if len({len(self.minority), len(self.majority)} - {1}) > 1:
            raise InputError("The two classes' sizes go in pairs. Give as many of each, or just one of either.")

    @property
    def comparison(self) -> ImbalanceSettings:
        return ImbalanceSettings(self.methods, self.repeats, seed=self.seed, selection=SelectorSettings(self.preset))
