"""What a user can set about a panel."""

from dataclasses import dataclass, field

from mcf.cohort.preparation import Preparation
from mcf.errors import InputError
from mcf.models.panel import require_prevalence
from mcf.selectors import PAPER_SELECTORS, SELECTORS, SelectorSettings
from mcf.studies.comparison import require_known, require_sizes

PANEL_SIZES = (1, 2, 3, 5, 10, 15, 20, 30, 50)
MAX_SHUFFLES = 1000
EDITED = "columns were forced in, barred or dropped, and may have been chosen after seeing a ranking of these patients"


@dataclass(frozen=True)
class PanelSettings:
    """The procedure chooses among `selectors` and `sizes`, unless `n_features` fixes the size.

    A size counts the features of the `force` columns. `folds` is lowered to what the rarer class can fill.
    """

    n_features: int | None = None
    sizes: tuple[int, ...] = PANEL_SIZES
    selectors: tuple[str, ...] = PAPER_SELECTORS
    force: tuple[str, ...] = ()
    bar: tuple[str, ...] = ()
    folds: int = 10
    seed: int = 0
    selection: SelectorSettings = field(default_factory=SelectorSettings)
    preparation: Preparation = field(default_factory=Preparation)
    # Whether the columns were settled before any ranking of these patients was seen.
    # Left unsaid, that is assumed only where nothing is forced or barred.
    prespecified: bool | None = None
    settings_tried: int = 1
    # The share of events where the model is to be used. None is this table's.
    prevalence: float | None = None
    # Further checks: two columns of the table, and a number of shuffled outcomes.
    subgroup: str | None = None
    site: str | None = None
    shuffles: int = 0

    def __post_init__(self) -> None:
        require_known("selector", self.selectors, SELECTORS)
        require_sizes(self.wanted_sizes)
        if both := sorted(set(self.force) & set(self.bar)):
            raise InputError(f"'{both[0]}' is both forced in and barred. Choose one.")
        if self.settings_tried < 1:
            raise InputError(f"The number of settings tried is at least 1, not {self.settings_tried}.")
        if self.prevalence is not None:
            require_prevalence(self.prevalence)
        if self.shuffles:
            self.require_shuffles(self.shuffles)

    @property
    def wanted_sizes(self) -> tuple[int, ...]:
        return self.sizes if self.n_features is None else (self.n_features,)

    @property
    def honest(self) -> bool:
        return not (self.force or self.bar) if self.prespecified is None else self.prespecified

    def require_shuffles(self, shuffles: int) -> None:
        if not 1 <= shuffles <= MAX_SHUFFLES:
            raise InputError(f"Use from 1 to {MAX_SHUFFLES:,} shuffles, not {shuffles}.")
        if not self.honest:
            raise InputError(f"Shuffling cannot test this panel: {EDITED}. Validate it on a new cohort.")
