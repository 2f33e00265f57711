"""Symmetric matrices of which only the lower triangle is kept up to date."""

import numpy as np

from mcf.arrays import Floats
from mcf.compiled import kernel
from mcf.linear.lapack import cholesky, inverse_from_cholesky


def ridge_inverse(gram: Floats, ridge: float) -> Floats:
    """(gram + ridge)⁻¹, in place of `gram`."""
    return inverse_from_cholesky(ridge_factor(gram, ridge))


def ridge_factor(gram: Floats, ridge: float) -> Floats:
    """The lower Cholesky factor of gram + ridge, in place of `gram`."""
    diagonal = gram.diagonal()
    # A ridge that is lost in the rounding of the products would leave the matrix singular.
    np.fill_diagonal(gram, diagonal + np.maximum(ridge, 1e-13 * diagonal))
    return cholesky(gram)


@kernel
def add_outer(matrix: Floats, scale: float, left: Floats, right: Floats) -> None:
    for i in range(len(left)):
        multiple = scale * left[i]
        if multiple != 0:
            for j in range(i + 1):
                matrix[i, j] += multiple * right[j]


@kernel
def times(matrix: Floats, vector: Floats) -> Floats:
    product = np.empty(len(vector))
    for i in range(len(vector)):
        entry = vector[i]
        total = matrix[i, i] * entry
        for j in range(i):
            total += matrix[i, j] * vector[j]
            product[j] += matrix[i, j] * entry
        product[i] = total
    return product


@kernel
def column_of(matrix: Floats, j: int) -> Floats:
    column = np.empty(len(matrix))
    for i in range(len(matrix)):
        column[i] = matrix[max(i, j), min(i, j)]
    return column


@kernel
def clear(matrix: Floats, j: int) -> None:
    for i in range(len(matrix)):
        matrix[max(i, j), min(i, j)] = 0.0


@kernel
def remove_unknown(inverse: Floats, solution: Floats, j: int) -> None:
    """Update a system's inverse and solution for the loss of unknown j, whose entries become zeros."""
    column = column_of(inverse, j)
    add_outer(inverse, -1 / column[j], column, column)
    clear(inverse, j)
    multiple = solution[j] / column[j]
    for i in range(len(column)):
        solution[i] -= multiple * column[i]
    solution[j] = 0.0


def add_unknown(inverse: Floats, products: Floats, j: int, ridge: float) -> None:
    """The reverse, given column j of the system without its ridge."""
    border = times(inverse, products)
    border[j] = -1.0
    add_outer(inverse, 1 / (ridge - products @ border), border, border)
