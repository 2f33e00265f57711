"""The chi-square filter, the three voters, and the selectors built from them."""

from mcf.linear.scaling import Scaling
from mcf.selectors.contingency import ChiSquareScores, chi_square
from mcf.selectors.elimination import Round
from mcf.selectors.ranker import SELECTORS, Ranker, Selector, selectors_for, warm_up
from mcf.selectors.scaling import fit_scaling
from mcf.settings.selection import PAPER_SELECTORS, PRESETS, Preset, SelectorSettings, count_rounds

__all__ = [
    "PAPER_SELECTORS",
    "PRESETS",
    "SELECTORS",
    "ChiSquareScores",
    "Preset",
    "Ranker",
    "Round",
    "Scaling",
    "Selector",
    "SelectorSettings",
    "chi_square",
    "count_rounds",
    "fit_scaling",
    "selectors_for",
    "warm_up",
]
