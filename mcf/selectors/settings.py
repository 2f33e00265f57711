"""What a user can set about selection, and the two presets that fill in the rest."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

from mcf.errors import InputError


@dataclass(frozen=True)
class Preset:
    label: str
    centers_flags: bool
    # The voters' penalties, from the number of training patients.
    voter_C: Callable[[int], float]
    voter_alpha: Callable[[int], float]
    classifier_C: dict[str, float]


PRESETS = {
    "recommended": Preset(
        label="Recommended",
        centers_flags=True,
        voter_C=lambda patients: 0.5 / patients,
        # Ten times the SVM voter's ridge: the two then differ more, and the fused list is steadier.
        # With many patients, a ridge that kept growing would hide which features repeat each other.
        voter_alpha=lambda patients: min(10.0 * patients, 15_000.0),
        # Near the boundary the squared hinge curves 8 times as much as the logistic loss.
        classifier_C={"logistic": 0.05, "svm": 0.05 / 8},
    ),
    "published": Preset(
        label="As published (our reading)",
        centers_flags=False,
        voter_C=lambda _: 1.0,
        voter_alpha=lambda _: 0.0,
        classifier_C={"logistic": 1.0, "svm": 1.0},
    ),
}


@dataclass(frozen=True)
class SelectorSettings:
    """`chi2_keep` is a count or a p-value, `step` a count or a share. No `C` or `alpha` means the preset's."""

    preset: str = "recommended"
    chi2_keep: int | float = 500
    step: int | float = 1
    C: float | None = None
    alpha: float | None = None
    pareto: bool = False

    def __post_init__(self) -> None:
        if self.preset not in PRESETS:
            raise InputError(f"There is no preset {self.preset!r}. Choose {' or '.join(PRESETS)}.")
        _check_count_or_fraction(self.chi2_keep, "chi-square cutoff", "p-value")
        _check_count_or_fraction(self.step, "elimination step", "share")
        if self.C is not None and not (_is_number(self.C) and self.C > 0):
            raise InputError(f"The SVM penalty C cannot be {self.C!r}. Give a number above 0.")
        if self.alpha is not None and not (_is_number(self.alpha) and self.alpha >= 0):
            raise InputError(f"The ridge penalty alpha cannot be {self.alpha!r}. Give 0 or more.")

    def most_kept(self, features: int) -> int:
        """The most of so many features that the filter can keep."""
        return min(int(self.chi2_keep), features) if self.chi2_keep >= 1 else features

    def voter_C(self, patients: int) -> float:
        return PRESETS[self.preset].voter_C(patients) if self.C is None else float(self.C)

    def voter_alpha(self, patients: int) -> float:
        return PRESETS[self.preset].voter_alpha(patients) if self.alpha is None else float(self.alpha)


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


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)


def _check_count_or_fraction(value: Any, name: str, fraction: str) -> None:
    if not (_is_number(value) and value > 0 and (isinstance(value, Integral) or value < 1)):
        raise InputError(
            f"The {name} cannot be {value!r}. Give a whole number from 1 up, or a {fraction} between 0 and 1."
        )
