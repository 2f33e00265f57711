"""Restricted cubic splines: cubic between the knots, and straight beyond the outer two."""

from typing import Any

import numpy as np

from mcf.arrays import Floats

# Harrell's places for four knots.
KNOT_QUANTILES = (0.05, 0.35, 0.65, 0.95)


def bend(x: Any, knot: Any, first: Any, next_to_last: Any, last: Any) -> Any:
    """The term that starts at `knot`, in the units of x. For numbers, in a kernel too, or for arrays."""
    past, inner, outer = np.maximum(x - knot, 0.0), np.maximum(x - next_to_last, 0.0), np.maximum(x - last, 0.0)
    tail = (inner * inner * inner * (last - knot) - outer * outer * outer * (next_to_last - knot)) / (
        last - next_to_last
    )
    return (past * past * past - tail) / (last - first) ** 2


def spline_basis(x: Floats, knots: Floats) -> Floats:
    """x, and then a bend for each knot but the last two, along a new last axis, scaled as in R's rms.

    For many columns at once, `x` is columns by values and `knots` is columns by knots.
    """
    each = np.moveaxis(knots[..., np.newaxis], -2, 0)
    return np.stack([x, *(bend(x, knot, each[0], each[-2], each[-1]) for knot in each[:-2])], axis=-1)


def cube_weights(knots: Floats, bend_weights: Floats) -> Floats:
    """The same sum of bends, written out as a weight on max(x − knot, 0)³ for every knot."""
    scaled, last_gap = bend_weights / (knots[-1] - knots[0]) ** 2, knots[-1] - knots[-2]
    return np.append(
        scaled, [scaled @ (knots[:-2] - knots[-1]) / last_gap, scaled @ (knots[-2] - knots[:-2]) / last_gap]
    )
