"""How the features were chosen: an elimination's path with its voters' ranks, or the lasso's path."""

import numpy as np
import pandas as pd

from mcf.cohort.cohort import Cohort
from mcf.figures.path import elimination_figure, lasso_figure, voters_figure
from mcf.selectors.path import FOLLOWED, VOTE, WEIGHT, SelectionPath
from mcf.selectors.ranker import VOTER_LABELS
from mcf.studies.selectors import SELECTOR_LABELS
from mcf.tables.wording import listed
from mcf.views.sections import Block, Chart, Text

TITLE = "How the features were chosen"
FROM_ALL = "This is the ranking of all patients. Each fold made its own."
LASSO_NOTE = (
    "Weights are those of a least-squares lasso on the scaled features. Above 0, higher values go with the positive "
    f"class. {FROM_ALL}"
)
COX_LASSO_NOTE = (
    "Weights are those of a Cox lasso on the scaled features. "
    f"Above 0, higher values go with earlier events. {FROM_ALL}"
)
VOTERS_NOTE = "Features that a voter cannot tell apart, such as those that the tree never uses, share their mean rank."


def path_blocks(cohort: Cohort, selector: str, path: SelectionPath) -> tuple[Block, ...]:
    names = cohort.features["label"].iloc[path.features].tolist()
    if WEIGHT not in path.values:
        return _elimination(SELECTOR_LABELS[selector], path, names)
    text = f"As its penalty was eased, the lasso took in {listed(names[:1])} first, and then the others one by one."
    caption, table = f"The lasso's path for the first {len(names)} features", _table(path, names, "penalty_share")
    note = LASSO_NOTE if cohort.time is None else COX_LASSO_NOTE
    return Text(text), Chart("lasso-path", caption, lasso_figure(path, names), table, note)


def _elimination(selector: str, path: SelectionPath, names: list[str]) -> tuple[Block, ...]:
    voters = {key: label for key, label in VOTER_LABELS.items() if key in path.values}
    how = "three models voted" if len(voters) > 1 else "a support vector machine weighed them"
    text = (
        f"{selector} began with {path.steps[0]:,.0f} features. In each round {how}, and the weakest went. "
        f"{listed(names[:1])} began in place {path.values[VOTE][0, 0]:,.0f}, and outlasted all others."
    )
    scale = (
        f" Places beyond {FOLLOWED} are drawn closer together, and of early rounds only some."
        if path.steps[0] > FOLLOWED
        else ""
    )
    note = f"A line ends in the round that dropped its feature.{scale} {FROM_ALL}"
    table, top = _table(path, names, "features_left"), f"the top {len(names)} features"
    lines = Chart("elimination-path", f"The elimination's path for {top}", elimination_figure(path, names), table, note)
    if len(voters) == 1:
        return Text(text), lines
    caption, first = f"Each voter's rank of {top}, in the first round", table.head(len(names))
    return Text(text), lines, Chart("voter-ranks", caption, voters_figure(path, names, voters), first, VOTERS_NOTE)


def _table(path: SelectionPath, names: list[str], step: str) -> pd.DataFrame:
    keys = {step: np.repeat(path.steps, len(names)), "feature": names * len(path.steps)}
    values = {key if key == WEIGHT else f"{key} rank": each.ravel() for key, each in path.values.items()}
    return pd.DataFrame(keys | values).dropna(ignore_index=True)
