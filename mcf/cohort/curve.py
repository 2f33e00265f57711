"""A number's log and its curve, as they are kept in a preparation and in a model."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mcf.arrays import Floats
from mcf.stats.splines import spline_basis


@dataclass(frozen=True)
class Curve:
    """A restricted cubic spline of a number, or of its log, that is level below `low` and above `high`.

    These and the `knots` are in the number's own units. `weights` belong to the terms of `spline_basis`.
    """

    low: float
    high: float
    knots: tuple[float, float, float, float]
    weights: tuple[float, float, float]

    def at(self, values: Floats, floor: float) -> Floats:
        """For values that are already logged by `floor`. Zero stays zero, so that a sparse table stays sparse."""
        low, high, *knots = logged(np.array([self.low, self.high, *self.knots]), floor)
        terms = spline_basis(np.append(values, 0.0).clip(low, high), np.array(knots))
        # Term by term, since a matrix product's rounding depends on the number of rows.
        heights = sum(terms.T * np.array(self.weights)[:, np.newaxis], np.zeros(len(terms)))
        return heights[:-1] - heights[-1]


def logged(values: Floats, floor: Any) -> Floats:
    """log2(max(x, floor) / floor) where `floor` is positive, and x elsewhere."""
    has_floor = np.greater(floor, 0)
    if not has_floor.any():
        return values
    safe = np.where(has_floor, floor, 1.0)
    logs = np.maximum(values, safe)
    logs /= safe
    np.log2(logs, out=logs)
    return logs if has_floor.all() else np.where(has_floor, logs, values)
