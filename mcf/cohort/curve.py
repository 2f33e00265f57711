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
    return take_logs(values.astype(float), floor)


def take_logs(values: Floats, floor: Any) -> Floats:
    """As `logged`, in place."""
    has_floor = np.greater(floor, 0)
    if has_floor.any():
        # A masked log is several times slower than a whole one.
        logs, safe = values if has_floor.all() else values.copy(), np.where(has_floor, floor, 1.0)
        np.log2(np.divide(np.maximum(logs, safe, out=logs), safe, out=logs), out=logs)
        if logs is not values:
            np.copyto(values, logs, where=has_floor)
    return values
