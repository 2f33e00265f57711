"""The parts that every study of a table shares."""

from collections.abc import Mapping

import pandas as pd

from mcf.cohort.cohort import Cohort
from mcf.cohort.preparation import MAX_LEVELS, Preparation
from mcf.selectors import PRESETS, SelectorSettings
from mcf.selectors.bins import BANDS
from mcf.selectors.tree import LEAST_SHARE
from mcf.selectors.voters import LAZY_SHARE
from mcf.tables.wording import counted

INTERVALS = (
    "AUC is the mean over splits, and ROC curves are averaged vertically. The 95% intervals and paired differences "
    "allow for overlapping training sets (Nadeau and Bengio)."
)


def ahead_so_far(rows: pd.DataFrame, labels: Mapping[str, str]) -> str:
    """In place of a verdict during a run. That would change its mind and its length, and so move the charts."""
    best = rows.sort_values("auc", ascending=False).iloc[0]
    return f"{labels[best['method']]} is ahead, with AUC {best['auc']:.3f}."


def file_name(name: str, partial: bool) -> str:
    return f"partial-{name}" if partial else name


def first_of(shown: int, total: int) -> str:
    """Ends the caption of a list that may stop short."""
    return f" (the first {shown:,} of {total:,})" if shown < total else ""


def with_interval(table: pd.DataFrame, name: str, digits: int = 3) -> list[str]:
    """A measure's three columns as one: 0.812 (0.750 to 0.874)."""
    return [
        "undefined"
        if pd.isna(value)
        else f"{value:.{digits}f}" + ("" if pd.isna(low) else f" ({low:.{digits}f} to {high:.{digits}f})")
        for value, low, high in zip(table[name], table[f"{name}_low"], table[f"{name}_high"], strict=True)
    ]


def preparation_text(cohort: Cohort, preparation: Preparation) -> str:
    fill = "the median" if preparation.impute == "median" else "half the smallest positive value"
    steps = [f"gaps were filled with {fill} (the commoner value, for yes/no features)"]
    if preparation.max_missing < 1:
        steps.insert(0, f"features with more than {preparation.max_missing:.0%} gaps were removed")
    if any(finding.code == "many-levels" for finding in cohort.findings):
        steps.append(f"each category kept its {MAX_LEVELS} commonest levels")
    if preparation.log:
        steps.append("numbers without negative values were logged")
    elif preparation.shapes:
        steps.append("a number was logged where that lessened its skew")
    if preparation.shapes:
        steps.append(
            "a number was replaced by its own four-knot restricted cubic spline where score and likelihood-ratio "
            "tests both rejected a straight line (p < 0.001, at a false discovery rate of 5%)"
        )
    steps.append("numbers were " + ("Pareto-scaled" if preparation.pareto else "standardised"))
    grouped = cohort.groups.max() + 1 < len(cohort.groups)
    together = " Rows of one patient, and duplicate rows, stayed on one side of every split." if grouped else ""
    return f"Every step that learns from data saw training rows only: {'; '.join(steps)}.{together}"


def shortcuts_text(selection: SelectorSettings, cohort: Cohort) -> str:
    """What a long table's rankings approximated, with a space before it. Nothing if all were exact."""
    if not selection.approximates(len(cohort.y)):
        return ""
    return (
        f" Wherever over {PRESETS[selection.preset].exact_up_to:,} rows were ranked, approximations saved time: "
        f"trees cut each number into {BANDS} bands, and during elimination the tree split no node with under "
        f"{LEAST_SHARE:.0%} as many rows as the rarer outcome had, while the SVM revised which rows lay inside its "
        f"margin only after losing {1 - LAZY_SHARE:.0%} of its features."
    )


def selection_text(selection: SelectorSettings) -> str:
    keep, step = selection.chi2_keep, selection.step
    kept = f"at most {keep:,} features" if keep >= 1 else f"the features with p ≤ {keep:g}"
    dropped = counted(int(step), "feature") if step >= 1 else f"{step:.0%} of the remaining features"
    return (
        f"A chi-square filter kept {kept}, and recursive elimination dropped {dropped} a round. "
        f"Scaling and penalties followed the preset '{PRESETS[selection.preset].label}'."
    )
