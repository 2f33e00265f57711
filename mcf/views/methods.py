"""The sentences of the methods that studies share. Each is said only if the run did what it says."""

from collections.abc import Iterator, Sequence

import numpy as np

from mcf import __version__
from mcf.arrays import count_where
from mcf.cohort.cohort import Cohort
from mcf.cohort.holdout import rule
from mcf.cohort.preparation import MAX_LEVELS, Preparation, Prepared, fit_preparation
from mcf.cohort.quality import QC_FILTER
from mcf.cohort.samples import NORMALISED
from mcf.selectors import PRESETS, SelectorSettings
from mcf.selectors.bins import BANDS
from mcf.selectors.tree import LEAST_SHARE
from mcf.selectors.voters import LAZY_SHARE
from mcf.tables.wording import counted, quoted
from mcf.views.common import sentences

_AVERAGING = (
    "ROC curves are averaged vertically. The 95% intervals and paired differences allow for overlapping training sets "
    "(Nadeau and Bengio)."
)
INTERVALS = f"AUC is the mean over splits, and {_AVERAGING}"
TIMED_INTERVALS = (
    "The C-index is Harrell's. ROC curves and their AUC are taken at the horizon, weighted by the inverse of the "
    f"chance of remaining uncensored (Uno). Both measures are means over splits, and {_AVERAGING}"
)
# What the methods of every comparison answer.
COMPARISON_ITEMS = "9a (part), 11, 12a, 12b, 12c (part), 12e (part)"
ELIMINATING, WITH_TREES = {"mcf-rfe", "svm-rfe"}, {"mcf-rfe", "aw-dt"}


def software_text() -> str:
    return f"The analysis ran in mcf, version {__version__}."


def origin_text(description: str, cohort: Cohort) -> str:
    """For a table that was joined, or built from logs. Its `description` has the counts."""
    return f"How the table was made: {description} {cohort.window}".rstrip()


def set_aside_text(cohort: Cohort) -> str:
    if not cohort.question.sets_aside:
        return ""
    return f"The rows where {rule(cohort.question)} were set aside, and this run made its models without them."


def folds_text(cohort: Cohort, folds: int, repeats: int | str) -> str:
    if cohort.sites is None:
        return f"{repeats} × stratified {folds}-fold cross-validation"
    return f"{folds}-fold cross-validation that held out whole sites of {quoted(cohort.question.split_by)}, once each"


def together_text(cohort: Cohort) -> str:
    if cohort.n_patients < len(cohort.y):
        return "Rows of one patient stayed on one side of every split."
    shared = cohort.groups.max() + 1 < len(cohort.groups)
    return "Duplicate or matched rows stayed on one side of every split." if shared else ""


def fill_name(preparation: Preparation) -> str:
    return "the median" if preparation.impute == "median" else "half the smallest positive value"


def scaling_name(preparation: Preparation) -> str:
    return "Pareto-scaled" if preparation.pareto else "standardised"


def gap_kinds(cohort: Cohort) -> tuple[bool, bool]:
    """Whether any feature has gaps, and whether a category has blanks, which are 0 in every level."""
    several = np.bincount(cohort.sources) > 1
    blanks = several & (np.bincount(cohort.sources, cohort.X.sum(axis=0)) < len(cohort.y))
    return bool(count_where(cohort.X, np.isnan).any()), bool(blanks.any())


def samples_text(cohort: Cohort) -> str:
    """The filter on QC samples and the normalisation, which come before all other preparation."""
    said = [finding.public for finding in cohort.findings if finding.code in (QC_FILTER, NORMALISED)]
    learns = cohort.samples and cohort.samples.normalisation.reference
    return sentences(*said, "That profile was learnt again from each training part." if learns else "")


def preparation_text(cohort: Cohort, preparation: Preparation, fitted: Sequence[Prepared] = ()) -> str:
    """Logs and curves are named if all the patients call for any, or if one of the `fitted` preparations has any."""
    learnt = [fit_preparation(cohort.X, cohort.sources, preparation, cohort.y), *fitted]
    steps = [*_filling_steps(cohort, preparation), *_shaping_steps(preparation, learnt)]
    return sentences(
        samples_text(cohort),
        "" if any(gap_kinds(cohort)) else "No candidate feature had a gap.",
        f"Every step that learns from data saw training rows only: {'; '.join(steps)}.",
        together_text(cohort),
    )


def _filling_steps(cohort: Cohort, preparation: Preparation) -> Iterator[str]:
    gaps, blanks = gap_kinds(cohort)
    if gaps and preparation.max_missing < 1:
        yield f"any feature with more than {preparation.max_missing:.0%} gaps was removed"
    if gaps:
        yield f"gaps were filled with {fill_name(preparation)} (the commoner value, for yes/no features)"
    if blanks:
        yield "a blank category counted as none of its levels"
    if count_where(cohort.X, np.isinf).any():
        yield "values beyond an unstated limit were filled from the nearer end of the recorded values"
    if any(finding.code == "many-levels" for finding in cohort.findings):
        yield f"each category kept its {MAX_LEVELS} commonest levels"


def _shaping_steps(preparation: Preparation, learnt: Sequence[Prepared]) -> Iterator[str]:
    if any(each.floor.any() for each in learnt):
        yield (
            "numbers without negative values were logged"
            if preparation.log
            else "a number was logged where that lessened its skew"
        )
    if any(each.curves for each in learnt):
        yield (
            "a number was replaced by its own four-knot restricted cubic spline where score and likelihood-ratio "
            "tests both rejected a straight line (p < 0.001, at a false discovery rate of 5%)"
        )
    yield f"numbers were {scaling_name(preparation)}"


def shortcuts_text(selection: SelectorSettings, selectors: Sequence[str], rows: int, timed: bool = False) -> str:
    """What these selectors approximated, when ranking at most so many `rows`. Nothing if all were exact."""
    taken = {
        f"trees cut each number into {BANDS} bands": WITH_TREES,
        f"during elimination the tree split no node with under {LEAST_SHARE:.0%} as many rows as the rarer outcome "
        "had": set() if timed else {"mcf-rfe"},
        f"the SVM revised which rows lay inside its margin only after losing {1 - LAZY_SHARE:.0%} of its "
        "features": ELIMINATING,
    }
    said = [text for text, users in taken.items() if users.intersection(selectors)]
    if not (said and selection.approximates(rows)):
        return ""
    most = PRESETS[selection.preset].exact_up_to
    return f"Wherever over {most:,} rows were ranked, approximations saved time: {'; '.join(said)}."


def selection_text(
    selection: SelectorSettings, selectors: Sequence[str], features: float = np.inf, timed: bool = False
) -> str:
    """For a ranking of so many `features`. A cutoff that they all fit under is no filter."""
    keep, step = selection.chi2_keep, selection.step
    kept = f"at most {counted(int(keep), 'feature')}" if keep >= 1 else f"the features with p ≤ {keep:g}"
    dropped = counted(int(step), "feature") if step >= 1 else f"{step:.0%} of the remaining features"
    test = " (Cox's score test)" if timed else ""
    return sentences(
        f"A chi-square filter{test} first kept {kept}." if keep < features else "",
        _timed_forms_text(selectors) if timed else "",
        f"Recursive elimination dropped {dropped} a round." if ELIMINATING.intersection(selectors) else "",
        f"Scaling and penalties followed the preset '{PRESETS[selection.preset].label}'.",
    )


def _timed_forms_text(selectors: Sequence[str]) -> str:
    forms = {
        "the SVM parted positive from negative martingale residuals, "
        "with each residual's size as its margin": ELIMINATING | {"aw-svm"},
        "the regression was fitted to the martingale residuals": {"mcf-rfe", "aw-lr"},
        "the tree split by the deviance of a constant hazard in each node": WITH_TREES,
        "the lasso was a Cox model's": {"lasso"},
        "mRMR measured relevance to the martingale residuals": {"mrmr"},
        "the chi-square ranking was by Cox's score test": {"chi2"},
    }
    said = "; ".join(text for text, users in forms.items() if users.intersection(selectors))
    return f"The selection paper covers two classes only, so these forms extend it to censored times: {said}."


def ranked_features(cohort: Cohort, given: Sequence[str]) -> int:
    """How many features are left to rank beside the `given` columns."""
    others = cohort.sources[~cohort.features["column"].isin(given)]
    return int(np.minimum(np.bincount(others), MAX_LEVELS).sum())
