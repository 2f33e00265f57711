"""The few settings of each model, and of the second paper's screen, that a user may change."""

from dataclasses import dataclass

from mcf.fields import Settings, setting

VIP_FDR = "vip-fdr"
MOST_COMPONENTS = 10


@dataclass(frozen=True)
class ModelSettings(Settings):
    """A number's name starts with the method that it belongs to."""

    title = "the models"

    xgboost_trees: int = setting(200, "XGBoost: trees", low=1, high=2000)
    xgboost_depth: int = setting(3, "XGBoost: depth", low=1, high=12)
    xgboost_rate: float = setting(0.06, "XGBoost: learning rate", low=0.001, high=1.0)
    sgbt_trees: int = setting(150, "SGBT: trees", low=1, high=2000)
    sgbt_depth: int = setting(3, "SGBT: depth", low=1, high=12)
    sgbt_rate: float = setting(0.3, "SGBT: learning rate", low=0.001, high=2.0)
    rf_trees: int = setting(300, "Forests: trees", low=1, high=2000)
    rf_leaf: int = setting(2, "Forests: fewest patients in a leaf", low=1, high=200)
    svm_cost: float = setting(1.0, "SVM: cost of an error (C)", low=0.001, high=1000.0)
    svm_gamma: float = setting(1.0, "SVM: gamma, as a multiple of the usual", low=0.001, high=100.0)
    logistic_penalty: float = setting(1.0, "Logistic regression: penalty multiple", low=0.001, high=1000.0)
    shrinkage_penalty: float = setting(1.0, "Shrinkage: penalty multiple", low=0.001, high=1000.0)
    exact_models: bool = setting(False, "fit the trees and the SVM without the shortcuts for long tables")


@dataclass(frozen=True)
class VipScreen(Settings):
    title = f"the {VIP_FDR} screen"

    vip: float = setting(1.1, "keep features with a VIP above this", low=0)
    fdr: float = setting(0.05, "and an FDR-adjusted p up to this", "P", above=0, high=1)
    components: int = setting(2, "of the PLS-DA", low=1, high=MOST_COMPONENTS)
