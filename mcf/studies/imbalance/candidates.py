"""What each arm of a comparison fits."""

from mcf.selectors import SELECTORS
from mcf.settings.imbalance import METHODS, UNTREATED, Arm, ImbalanceSettings
from mcf.settings.models import VIP_FDR
from mcf.studies.fitting import Candidate

FILTER_LABELS = {VIP_FDR: "VIP and FDR"} | {key: selector.label for key, selector in SELECTORS.items()}


def candidate_of(settings: ImbalanceSettings, arm: Arm) -> Candidate:
    features, treatment = arm.view
    classifier = METHODS[settings.rus_classifier if arm.method == "rus" else arm.method].classifier
    if classifier == "xgboost" and settings.selection.preset == "published":
        classifier = "squared-xgboost"
    return Candidate(
        classifier,
        selector=features if features in SELECTORS else None,
        size=settings.n_features if features in SELECTORS else None,
        vip=settings.vip_screen if features == VIP_FDR else None,
        treatment="under-sampling" if arm.method == "rus" else None if treatment == UNTREATED else treatment,
        settings=settings.models,
    )
