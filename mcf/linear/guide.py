"""A guess at the inverse Hessian, which saves the solver most of its passes over a dense table.

Its lower triangle is the inverse of a Cholesky factor, with the intercept first. The leading rows are then the guide
for the leading columns, so one factor serves every size of a ranking.
"""

import numpy as np

from mcf.arrays import Floats, Ints
from mcf.compiled import inner, kernel
from mcf.linear.design import Design, column_products
from mcf.linear.lapack import triangular_inverse
from mcf.linear.symmetric import ridge_factor
from mcf.linear.vectors import add_multiple, dot

NO_GUIDE = np.empty((0, 0))
# Added to the diagonal, as a share of it, to outweigh the rounding of single precision.
SINGLE_MARGIN = 1e-3


def is_worth_guiding(design: Design, fits: int, largest: int, rough: bool) -> bool:
    """Whether ZᵀZ pays for itself over so many fits, of up to `largest` features."""
    size, n = len(design.slot), design.n_rows
    if 2 * len(design.full) < size or size > 2_500:
        return False
    if rough:
        # Its result would show whether it was guided, so the other fits have no say.
        return n >= size
    return n >= max(1_000, 4 * size) or (fits >= 5 and n >= max(250, largest, size / 2))


def guiding_products(design: Design, rough: bool) -> Floats:
    everything = np.arange(len(design.slot)), np.ones(design.n_rows, bool)
    gram = column_products(design, *everything, np.float32 if rough else np.float64)
    np.fill_diagonal(gram, gram.diagonal() * (1 + rough * SINGLE_MARGIN))
    return gram


def build_guide(gram: Floats, order: Ints, curve: float) -> Floats:
    """For the intercept and the columns of `order`, if every patient's loss had this curve."""
    columns = np.append(len(gram) - 1, order)
    factor = ridge_factor(curve * gram.take(columns, 0).take(columns, 1), 1.0)
    return triangular_inverse(factor)


@kernel
def largest_stretch(guide: Floats, size: int) -> float:
    """A bound on how much the guide lengthens a vector of this size."""
    stretches = np.zeros(size)
    for k in range(size):
        row, total = guide[k, : k + 1], 0.0
        for j in range(len(row)):
            total += abs(row[j])
        for j in range(len(row)):
            stretches[j] += total * abs(row[j])
    return stretches.max()


@inner
def guided(guide: Floats, vector: Floats) -> Floats:
    """The guide times a vector that ends with the intercept's entry."""
    size = len(vector)
    rolled, product = np.empty(size), np.empty(size + 1)
    for k in range(size):
        rolled[k], product[k] = vector[k - 1], 0.0
    for k in range(size):
        row = guide[k, : k + 1]
        add_multiple(product[: k + 1], dot(row, rolled), row)
    product[size] = product[0]
    return product[1:]
