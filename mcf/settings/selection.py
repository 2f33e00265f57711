"""What a user can set about selection, and the two presets that fill in the rest."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from math import inf
from numbers import Real

from mcf.errors import InputError
from mcf.fields import Settings, setting
from mcf.settings.question import Preparation


@dataclass(frozen=True)
class Preset:
    label: str
    centers_flags: bool
    # The voters' penalties, from the number of training patients.
    voter_C: Callable[[int], float]
    voter_alpha: Callable[[int], float]
    classifier_C: dict[str, float]
    # With more training patients than this, the shortcuts for long tables are taken.
    exact_up_to: float
    # For a time to an event with more features than events, the voters' ridges are up to so many times heavier.
    most_shrinkage: float = 1.0


PRESETS = {
    "recommended": Preset(
        label="Recommended",
        centers_flags=True,
        voter_C=lambda patients: 0.5 / patients,
        # Ten times the SVM voter's ridge: the two then differ more, and the fused list is steadier.
        # With many patients, a ridge that kept growing would hide which features repeat each other.
        voter_alpha=lambda patients: min(10.0 * patients, 15_000.0),
        # Near the boundary the squared hinge curves 8 times as much as the logistic loss.
        classifier_C={"logistic": 0.05, "svm": 0.05 / 8, "cox": 0.05},
        exact_up_to=1_000,
        most_shrinkage=500.0,
    ),
    "published": Preset(
        label="As published (our reading)",
        centers_flags=False,
        voter_C=lambda _: 1.0,
        voter_alpha=lambda _: 0.0,
        classifier_C={"logistic": 1.0, "svm": 1.0, "cox": 1.0},
        exact_up_to=inf,
    ),
}
PAPER_SELECTORS = ("mcf-rfe", "svm-rfe", "aw-svm", "aw-lr", "aw-dt")
SELECTOR_KEYS = (*PAPER_SELECTORS, "lasso", "mrmr", "chi2")
LINEAR_CLASSIFIERS = {"logistic": "Logistic regression", "svm": "SVM"}
# A Cox model takes the place of both for a time to an event.
MODEL_LABELS = LINEAR_CLASSIFIERS | {"cox": "Cox model"}
SIZES = (1, 2, 5, 10, 20, 30, 50, 75, 100, 150, 200, 300, 400)

# Settings that several studies have.
preset_setting = partial(setting, "recommended", "the methods' fixed choices", choices=PRESETS)
seed_setting = partial(setting, 0, "the same seed gives the same numbers", low=0)
repeats_setting = partial(setting, low=1, high=1_000)
prevalence_setting = partial(setting, None, "where the model will be used, such as 5%", "SHARE", above=0, below=1)
baseline_setting = partial(setting, (), "known anyway, such as age: find what adds to these", "COLUMN")
describe_setting = partial(setting, (), "the variables of Table 1", "COLUMN", unset="the chosen features")
p_values_setting = partial(setting, False, "add p-values to Table 1")
step_setting = partial(setting, about="dropped each round: a count, or a share", above=0, count_or_share=True)


@dataclass(frozen=True)
class SelectorSettings(Settings):
    """No `C` or `alpha` means the preset's. Those, and `pareto`, are set by the estimators and the folds."""

    title = "selection"

    preset: str = preset_setting()
    chi2_keep: int | float = setting(500, "a count of features, or a p-value", above=0, count_or_share=True)
    step: int | float = step_setting(1)
    C: float | None = None
    alpha: float | None = None
    pareto: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.C is not None and not (isinstance(self.C, Real) and 0 < self.C < inf):
            raise InputError(f"The SVM penalty C cannot be {self.C!r}. Give a number above 0.")
        if self.alpha is not None and not (isinstance(self.alpha, Real) and 0 <= self.alpha < inf):
            raise InputError(f"The ridge penalty alpha cannot be {self.alpha!r}. Give 0 or more.")

    def most_kept(self, features: int) -> int:
        """The most of so many features that the filter can keep."""
        return min(int(self.chi2_keep), features) if self.chi2_keep >= 1 else features

    def approximates(self, patients: int) -> bool:
        return patients > PRESETS[self.preset].exact_up_to

    def voter_C(self, patients: int, crowding: float = 0.0) -> float:
        usual = PRESETS[self.preset].voter_C(patients) / self._shrinkage(crowding)
        return usual if self.C is None else float(self.C)

    def voter_alpha(self, patients: int, crowding: float = 0.0) -> float:
        usual = PRESETS[self.preset].voter_alpha(patients) * self._shrinkage(crowding)
        return usual if self.alpha is None else float(self.alpha)

    def _shrinkage(self, crowding: float) -> float:
        """`crowding` is the number of features for each event of a time to an event."""
        return min(max(1.0, crowding) ** 3, PRESETS[self.preset].most_shrinkage)


@dataclass(frozen=True)
class SelectorStudySettings(Settings):
    title = "the comparison"

    selectors: tuple[str, ...] = setting(PAPER_SELECTORS, "those to compare", choices=SELECTOR_KEYS)
    classifiers: tuple[str, ...] = setting(tuple(LINEAR_CLASSIFIERS), "what scores a list", choices=LINEAR_CLASSIFIERS)
    sizes: tuple[int, ...] = setting(SIZES, "numbers of features", low=1)
    baseline: tuple[str, ...] = baseline_setting()
    folds: int = setting(10, "of the cross-validation")
    repeats: int = repeats_setting(1, "rounds of those folds")
    seed: int = seed_setting()
    selection: SelectorSettings = field(default_factory=SelectorSettings)
    preparation: Preparation = field(default_factory=Preparation)
    show_size: int | None = setting(None, "the number of features in the verdict and report", low=1)
    show_classifier: str | None = setting(None, "and their classifier", choices=LINEAR_CLASSIFIERS)
    describe: tuple[str, ...] = describe_setting()
    p_values: bool = p_values_setting()

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.show_classifier not in (None, *self.classifiers):
            raise InputError(f"The classifier {self.show_classifier} is to be shown, but is not run. Add it.")


def drops_per_round(n_features: int, step: int | float) -> Iterator[int]:
    """How many features each round drops, until one is left."""
    while n_features > 1:
        # The margin keeps 0.29 of 100 from rounding down to 28.
        wanted = int(step) if step >= 1 else max(1, int(step * n_features + 1e-9))
        dropped = min(wanted, n_features - 1)
        yield dropped
        n_features -= dropped


def count_rounds(n_features: int, step: int | float) -> int:
    return sum(1 for _ in drops_per_round(n_features, step))
