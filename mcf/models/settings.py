"""The few settings of each model that a user may change. The command and the screen make their controls from them."""

from dataclasses import dataclass, field, fields
from numbers import Real
from typing import Any

from mcf.errors import InputError


def _setting(default: float, label: str, low: float, high: float) -> Any:
    return field(default=default, metadata={"label": label, "low": low, "high": high})


@dataclass(frozen=True)
class ModelSettings:
    """A name starts with the method that it belongs to. Its metadata has a `label`, and the `low` and `high` bounds."""

    xgboost_trees: int = _setting(200, "XGBoost: trees", 1, 2000)
    xgboost_depth: int = _setting(3, "XGBoost: depth", 1, 12)
    xgboost_rate: float = _setting(0.06, "XGBoost: learning rate", 0.001, 1.0)
    sgbt_trees: int = _setting(150, "SGBT: trees", 1, 2000)
    sgbt_depth: int = _setting(3, "SGBT: depth", 1, 12)
    sgbt_rate: float = _setting(0.3, "SGBT: learning rate", 0.001, 2.0)
    rf_trees: int = _setting(300, "Forests: trees", 1, 2000)
    rf_leaf: int = _setting(2, "Forests: fewest patients in a leaf", 1, 200)
    svm_cost: float = _setting(1.0, "SVM: cost of an error (C)", 0.001, 1000.0)
    svm_gamma: float = _setting(1.0, "SVM: gamma, as a multiple of the usual", 0.001, 100.0)
    logistic_penalty: float = _setting(1.0, "Logistic regression: penalty multiple", 0.001, 1000.0)
    shrinkage_penalty: float = _setting(1.0, "Shrinkage: penalty multiple", 0.001, 1000.0)

    def __post_init__(self) -> None:
        for setting in fields(self):
            value, low, high = getattr(self, setting.name), setting.metadata["low"], setting.metadata["high"]
            number = type(low)
            if not (isinstance(value, Real) and low <= value <= high and number(value) == value):
                kind = "a whole number" if number is int else "a number"
                raise InputError(f"The setting {setting.name} cannot be {value}. Give {kind} from {low} to {high}.")
            object.__setattr__(self, setting.name, number(value))
