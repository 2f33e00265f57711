"""The patients that a model was made from, beside others, in the model's own columns."""

import numpy as np
import pandas as pd

from mcf.arrays import Flags, Floats, dense
from mcf.cohort.description import quartiles, written_quartiles
from mcf.cohort.preparation import within_limits
from mcf.models.panel.model import PanelModel
from mcf.models.panel.terms import Term
from mcf.stats.effects import standardised_differences


def side_by_side(
    model: PanelModel, X: Floats, trained_X: Floats | None, y: Flags | None = None, patients: int | None = None
) -> pd.DataFrame:
    """Without `trained_X`, the development side is the summary in the model's file, and there are no differences."""
    new, trained = dense(within_limits(X)), model.training
    table = pd.DataFrame({"feature": [term.label for term in model.terms]})
    if trained_X is None:
        table = table.assign(development=list(map(_stated, model.terms)), validation=_described(model, new))
    else:
        old = dense(within_limits(trained_X))
        differences = standardised_differences(np.vstack([new, old]), np.arange(len(new) + len(old)) < len(new))
        table = table.assign(development=_described(model, old), validation=_described(model, new))
        table["standardised_difference"] = differences.round(2)
    counts: list[tuple] = [("Rows", f"{trained.rows:,}", f"{len(X):,}")]
    if trained.patients and patients:
        repeats = (trained.patients, patients) != (trained.rows, len(X))
        counts = [("Patients", f"{trained.patients:,}", f"{patients:,}"), *(counts if repeats else [])]
    events = None if y is None else _share(int(y.sum()), len(y))
    during = ", during follow-up" if trained.horizon else ""
    counts.append((f"{trained.outcome} = {trained.event}{during}", _share(trained.events, trained.rows), events))
    return pd.concat([pd.DataFrame(counts, columns=table.columns[:3]), table], ignore_index=True)


def _described(model: PanelModel, X: Floats) -> list[str]:
    return [_measured(term, values) for term, values in zip(model.terms, X.T, strict=True)]


def _measured(term: Term, values: Floats) -> str:
    if not len(known := values[~np.isnan(values)]):
        return "no values"
    blank = f", {len(values) - len(known):,} blank" if len(known) < len(values) else ""
    return (quartiles(known) if term.level is None else _share(int(known.sum()), len(known))) + blank


def _stated(term: Term) -> str | None:
    if term.level is not None:
        return f"{term.mean:.1%}"
    return f"about {written_quartiles(*term.quartiles)}" if term.quartiles else None


def _share(count: int, total: int) -> str:
    return f"{count:,} ({count / total:.1%})"
