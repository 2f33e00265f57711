"""A first look at a table of many measurements: its samples on the leading components."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from mcf.arrays import Ints, dense
from mcf.cohort.batches import Grouping, find_batches, groupings
from mcf.cohort.cohort import Cohort
from mcf.cohort.components import MANY_MEASUREMENTS, MOST_ROWS, Components, components, evenly, explained, measurements
from mcf.cohort.preparation import fit_preparation
from mcf.figures.first_look import component_plot
from mcf.settings.question import Preparation
from mcf.tables.wording import counted, listed, quoted
from mcf.views.methods import scaling_name
from mcf.views.sections import Chart, Section, Text

TITLE = "A first look"
MOST_CELLS, FEWEST_ROWS, MOST_NAMED = 12_000_000, 6, 20


@dataclass(frozen=True, eq=False)
class Look:
    """The components of the cohort's `rows`. `colourings` has the outcome, then any site or batch."""

    rows: Ints
    found: Components
    colourings: tuple[Grouping, ...]
    note: str


def has_look(cohort: Cohort) -> bool:
    return len(cohort.y) >= FEWEST_ROWS and len(measurements(cohort)) >= MANY_MEASUREMENTS


def look_at(cohort: Cohort, preparation: Preparation) -> Look | None:
    if not has_look(cohort):
        return None
    rows, columns = evenly(len(cohort.y), MOST_ROWS), measurements(cohort)
    X, preparation = cohort.X[rows], replace(preparation, shapes=preparation.shapes is not False)
    # No outcome is given, so the classes cannot shape the picture.
    prepared = fit_preparation(X, cohort.sources, preparation)
    usable = np.flatnonzero(np.isin(prepared.columns, columns))
    if len(usable) < 2:
        return None
    prepared = prepared.subset(usable[evenly(len(usable), MOST_CELLS // len(rows))])
    note = (
        f"Principal components of {_part(len(prepared.columns), len(usable), 'measurement')} in "
        f"{_part(len(rows), len(cohort.y), 'sample')}, prepared as chosen: "
        f"{np.count_nonzero(prepared.floor):,} logged, gaps filled, and {scaling_name(preparation)}. "
        "No model uses them."
    )
    return Look(rows, components(dense(prepared.apply(X)), preparation.pareto), _colourings(cohort), note)


def _part(count: int, total: int, noun: str) -> str:
    return counted(count, noun) if count == total else f"{count:,} of the {counted(total, noun)}"


def _colourings(cohort: Cohort) -> tuple[Grouping, ...]:
    outcome = Grouping(cohort.question.outcome, (~cohort.y).astype(np.int64), (cohort.positive, cohort.negative))
    candidates = groupings(cohort)
    batches = {batch.grouping.column for batch in find_batches(cohort, candidates)}
    return outcome, *(grouping for grouping in candidates if grouping.column in batches or grouping.is_place(cohort))


def first_look(look: Look, columns: Sequence[str] = (), names: Sequence[str] | None = None) -> Section:
    """A chart for each of `columns`, or for the outcome and one batch. Only the screen gives the samples' `names`."""
    found = look.found
    points = pd.DataFrame({"pc1": found.scores[:, 0], "pc2": found.scores[:, 1], "outlying": found.outlying})
    points = points if names is None else points.assign(sample=list(names))
    chosen = [grouping for grouping in look.colourings if grouping.column in columns] or look.colourings[:2]
    charts = (_chart(look, points, grouping) for grouping in chosen)
    return Section(TITLE, (Text(_outlier_text(points)), *charts, Text(look.note, "quiet")))


def _chart(look: Look, points: pd.DataFrame, colouring: Grouping) -> Chart:
    levels, found = colouring.levels[look.rows], look.found
    shares = explained(found.scores, levels)
    # Sorted, so that a dot's place in the file says nothing of its row.
    points = points.assign(group=levels).sort_values(["pc1", "pc2"])
    table = pd.DataFrame({"component": np.arange(len(shares)) + 1, "variance": found.shares, "explained": shares})
    if "sample" in points:
        table = points.assign(group=np.array(colouring.names)[points["group"]])
    return Chart(
        f"components-{look.colourings.index(colouring) + 1}",
        f"Samples by {quoted(colouring.column)}",
        component_plot(points, colouring.names, found.shares),
        table,
        f"It explains {shares[0]:.0%} of the first component and {shares[1]:.0%} of the second.",
    )


def _outlier_text(points: pd.DataFrame) -> str:
    far = points[points["outlying"]]
    if far.empty:
        return "No sample lies far from the rest on the first two components."
    named = f": {listed(far['sample'], MOST_NAMED)}" if "sample" in far else ""
    return (
        f"{counted(len(far), 'sample')} {'lies' if len(far) == 1 else 'lie'} far from the rest on the first two "
        f"components{named}. No sample is left out for that."
    )


def look_sections(cohort: Cohort, preparation: Preparation) -> list[Section]:
    """For a report, where outlying samples are only counted."""
    look = look_at(cohort, preparation)
    return [first_look(look)] if look else []
