"""What a user can set about a panel."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import combinations

from mcf.errors import InputError
from mcf.fields import Settings, setting
from mcf.settings.question import Preparation
from mcf.settings.selection import (
    SELECTOR_KEYS,
    SelectorSettings,
    baseline_setting,
    describe_setting,
    p_values_setting,
    prevalence_setting,
    repeats_setting,
    seed_setting,
    step_setting,
)

PANEL_SIZES = (1, 2, 3, 5, 10, 15, 20, 30, 50)
USUAL_SELECTOR = "mcf-rfe"
INNER_CUTOFF = 100
MAX_SHUFFLES = 1000
EDITED = "columns were forced in, barred or dropped, and may have been chosen after seeing a ranking of these patients"
PICKED = "the predictors were picked after seeing a ranking of these patients"
NAMED = "named"


@dataclass(frozen=True)
class PanelSelection(SelectorSettings):
    """A panel ranks in every inner split of every outer fold, so it takes longer steps."""

    step: int | float = step_setting(0.1)


@dataclass(frozen=True)
class PanelSettings(Settings):
    """The procedure chooses among `selectors` and `sizes`, unless `n_features` fixes the size.

    A size counts measurements, with the `force` columns but not the `baseline`.
    `folds` is lowered to what the rarer class can fill.
    With `predictors` nothing is chosen: the model is those columns.
    """

    title = "the panel and its validation"

    n_features: int | None = setting(None, "the size, in measurements", "K", unset="chosen from the sizes", low=1)
    sizes: tuple[int, ...] = setting(PANEL_SIZES, "the sizes to choose from", low=1)
    selectors: tuple[str, ...] = setting((USUAL_SELECTOR,), "those to choose from", choices=SELECTOR_KEYS)
    force: tuple[str, ...] = setting((), "always in the panel", "COLUMN")
    bar: tuple[str, ...] = setting((), "never in the panel", "COLUMN")
    baseline: tuple[str, ...] = baseline_setting()
    against: tuple[str, ...] = setting((), "an existing score to compare with, never a feature", "COLUMN")
    predictors: tuple[str, ...] = setting((), "fit these, with no selection and no penalty", "COLUMN")
    reference: tuple[str, ...] = setting(
        (), "the level that a predictor's others compare with", "COLUMN=LEVEL", unset="the lowest, or the commonest"
    )
    curve: tuple[str, ...] = setting((), "give these predictors a spline", "COLUMN")
    log_of: tuple[str, ...] = setting((), "take the log of these predictors", "COLUMN")
    folds: int = setting(10, "outer folds, if the rarer class can fill so many")
    repeats: int = repeats_setting(1, "rounds of those folds, which steady the figures")
    seed: int = seed_setting()
    selection: PanelSelection = field(default_factory=PanelSelection)
    preparation: Preparation = field(default_factory=Preparation)
    prespecified: bool | None = setting(
        None, "the columns were settled before any ranking was seen", unset="assumed only if none is forced or barred"
    )
    settings_tried: int = setting(1, "how many you ran on this table, for the record", low=1)
    prevalence: float | None = prevalence_setting(unset="this table's")
    subgroup: tuple[str, ...] = setting((), "give the results within each of its values", "COLUMN")
    site: str | None = setting(None, "leave each site out in turn", "COLUMN")
    shuffles: int = setting(0, "repeat everything on N shuffled outcomes", low=0, high=MAX_SHUFFLES)
    describe: tuple[str, ...] = describe_setting()
    p_values: bool = p_values_setting()

    def __post_init__(self) -> None:
        if isinstance(self.reference, Mapping):
            object.__setattr__(self, "reference", [f"{name}={level}" for name, level in self.reference.items()])
        super().__post_init__()
        self._check_named()
        if self.preparation.shapes is None:
            object.__setattr__(self, "preparation", replace(self.preparation, shapes=True))
        self._require_one_role()
        if self.shuffles:
            self.require_shuffles(self.shuffles)

    def _require_one_role(self) -> None:
        roles = {
            "in the baseline": self.baseline,
            "a score to compare with": self.against,
            "forced in": self.force,
            "barred": self.bar,
        }
        for first, second in combinations(roles, 2):
            both = sorted(set(roles[first]) & set(roles[second]))
            # A score is barred in any case.
            if both and (first, second) != ("a score to compare with", "barred"):
                raise InputError(f"'{both[0]}' is both {first} and {second}. Choose one.")

    def _check_named(self) -> None:
        if self.predictors and (self.force or self.bar or self.n_features):
            raise InputError("Named predictors are the whole model, so force, bar and n_features do not apply.")
        if both := sorted(set(self.predictors) & set(self.against)):
            raise InputError(f"'{both[0]}' is both a predictor and a score to compare with. Choose one.")
        if self.predictors and set(self.predictors) <= set(self.baseline):
            raise InputError("Every predictor is in the baseline, so nothing is added to it. Name another.")
        for name in (*self.curve, *self.log_of, *self.references):
            if name not in self.named:
                raise InputError(f"'{name}' is given a curve, a log or a reference, but is not a named predictor.")

    @property
    def named(self) -> tuple[str, ...]:
        """The columns of a model of named predictors, or none if a panel is to be found."""
        return tuple(dict.fromkeys((*self.baseline, *self.predictors))) if self.predictors else ()

    @property
    def baseline_alone(self) -> "PanelSettings":
        """The baseline as the only named predictors."""
        curve, log_of = (tuple(name for name in names if name in self.baseline) for names in (self.curve, self.log_of))
        return replace(self, predictors=self.baseline, baseline=(), reference=(), curve=curve, log_of=log_of)

    @property
    def references(self) -> dict[str, str]:
        """Levels by column. Either may itself hold an equals sign."""
        found = {}
        for text in self.reference:
            if "=" not in text:
                raise InputError(f"Write a reference as COLUMN=LEVEL, not as '{text}'.")
            fitting = [name for name in self.named if text.startswith(f"{name}=")]
            name = max(fitting, key=len, default=text.partition("=")[0])
            found[name] = text[len(name) + 1 :]
        return found

    @property
    def hindsight(self) -> str:
        """Why the figures are not `honest`."""
        return PICKED if self.predictors else EDITED

    @property
    def wanted_sizes(self) -> tuple[int, ...]:
        return self.sizes if self.n_features is None else (self.n_features,)

    @property
    def leading_selector(self) -> str:
        """The one that the procedure leaves only on clear evidence."""
        return USUAL_SELECTOR if USUAL_SELECTOR in self.selectors else self.selectors[0]

    @property
    def inner_selection(self) -> PanelSelection:
        """Inner splits that compare no selectors only judge a size and a penalty, for which a short list serves."""
        if len(self.selectors) > 1:
            return self.selection
        return replace(self.selection, chi2_keep=min(self.selection.chi2_keep, max(INNER_CUTOFF, 2 * max(self.sizes))))

    @property
    def honest(self) -> bool:
        return not (self.force or self.bar) if self.prespecified is None else self.prespecified

    def require_shuffles(self, shuffles: int) -> None:
        if not 1 <= shuffles <= MAX_SHUFFLES:
            raise InputError(f"Use from 1 to {MAX_SHUFFLES:,} shuffles, not {shuffles}.")
        if not self.honest:
            raise InputError(f"Shuffling cannot test this panel: {self.hindsight}. Validate it on a new cohort.")
