"""Ridge regression that stays exact, by rank-one updates, as features leave and patients come and go.

It minimises ridge·‖w‖² + ‖target − Zw‖² over the included patients. With no ridge it finds the least-squares
weights of minimum norm, and then includes every patient.
"""

from abc import ABC, abstractmethod
from copy import copy
from typing import NamedTuple

import numpy as np

from mcf.arrays import Flags, Floats, Ints
from mcf.compiled import kernel
from mcf.linear.design import (
    Design,
    column_products,
    combine_columns,
    project_on_columns,
    read_column,
    read_row,
    row_products,
)
from mcf.linear.symmetric import add_outer, add_unknown, clear, column_of, remove_unknown, ridge_inverse, times
from mcf.linear.vectors import add_multiple, dot

# An eigenvalue under this share of the largest is rounding.
RANK_TOLERANCE = 1e-12
# A pivot between these two is neither safely zero nor safe to divide by.
ZERO_PIVOT, SAFE_PIVOT = 1e-11, 1e-5


class Products(NamedTuple):
    """ZᵀZ for these ascending columns, over the included rows."""

    columns: Ints
    included: Flags
    matrix: Floats


def products_of(design: Design, columns: Ints, included: Flags, known: Products | None = None) -> Products:
    """Sums add over rows, so from `known` products of more columns only the rows that differ need be read."""
    if known is None or np.count_nonzero(included != known.included) >= np.count_nonzero(included):
        return Products(columns, included.copy(), column_products(design, columns, included))
    places = known.columns.searchsorted(columns)
    matrix = known.matrix.take(places, 0).take(places, 1)
    if (gained := included & ~known.included).any():
        matrix += column_products(design, columns, gained)
    if (lost := known.included & ~included).any():
        matrix -= column_products(design, columns, lost)
    return Products(columns, included.copy(), matrix)


class LeastSquares(ABC):
    """`columns` never changes: one that was dropped has weight zero."""

    def __init__(
        self, design: Design, columns: Ints, target: Floats, included: Flags, ridge: float, known: Products | None
    ) -> None:
        self.products = known
        self.design, self.columns, self.target, self.ridge = design, columns, target, ridge
        self.included, self.alive = included.copy(), np.ones(len(columns), bool)
        self._invert()

    @abstractmethod
    def _invert(self) -> None: ...

    @abstractmethod
    def weights(self) -> Floats: ...

    @abstractmethod
    def fitted(self) -> Floats: ...

    def drop(self, places: Ints) -> bool:
        """Drop `columns[places]`. False if rounding would spoil the update: this fit is then of no more use."""
        return all(map(self._drop_one, places))

    @abstractmethod
    def _drop_one(self, place: int) -> bool: ...

    @abstractmethod
    def toggle(self, rows: Ints) -> None:
        """Include each of these patients who is not, and leave out each who is."""

    def copy(self) -> "LeastSquares":
        twin = copy(self)
        vars(twin).update({key: part.copy() for key, part in vars(self).items() if isinstance(part, np.ndarray)})
        return twin


def least_squares(
    design: Design, columns: Ints, target: Floats, included: Flags, ridge: float, known: Products | None = None
) -> LeastSquares:
    side = _PatientSide if suits_patient_side(design, len(columns)) else _FeatureSide
    return side(design, columns, target, included, ridge, known)


def suits_patient_side(design: Design, columns: int) -> bool:
    return columns > 1.5 * design.n_rows


class _FeatureSide(LeastSquares):
    """Keeps (ZᵀZ + ridge)⁻¹ and, while columns depend on each other, the projection on its null space."""

    def _invert(self) -> None:
        self.products = products_of(self.design, self.columns, self.included, self.products)
        self._inverse, null = _inverse_and_null_space(self.products.matrix.copy(), self.ridge)
        self._nullity = null.shape[1]
        self._null = null @ null.T if self._nullity else null
        moments = project_on_columns(self.design, self.columns, self.target * self.included)
        self._weights = times(self._inverse, moments)

    def weights(self) -> Floats:
        return self._weights

    def fitted(self) -> Floats:
        return combine_columns(self.design, self.columns, self._weights)

    def drop(self, places: Ints) -> bool:
        return super().drop(places) if self._nullity else _drop_free(self._inverse, self._weights, self.alive, places)

    def _drop_one(self, place: int) -> bool:
        dependence = self._null[place, place] if self._nullity else 0.0
        if dependence > SAFE_PIVOT:
            self._drop_dependent(place)
            return True
        return dependence < ZERO_PIVOT and _drop_free(self._inverse, self._weights, self.alive, np.array([place]))

    def _drop_dependent(self, place: int) -> None:
        """The others take over its weight, along the null space, and the fit stays as it is."""
        self.alive[place] = False
        along = column_of(self._null, place) / self._null[place, place]
        remove_unknown(self._null, self._weights, place)
        _project_out(self._inverse, along, column_of(self._inverse, place), self._inverse[place, place])
        clear(self._inverse, place)
        self._nullity -= 1

    def toggle(self, rows: Ints) -> None:
        _toggle_rows(self.design, self.columns, self.target, self.included, self._inverse, self._weights, rows)


class _PatientSide(LeastSquares):
    """Keeps (ZZᵀ + ridge)⁻¹ over the included patients, with zeros for the others."""

    def _invert(self) -> None:
        self._gram = row_products(self.design, self.columns)
        inside = np.ix_(self.included, self.included)
        self._inverse = np.zeros_like(self._gram)
        self._inverse[inside] = _inverse_and_null_space(self._gram[inside], self.ridge)[0]

    def weights(self) -> Floats:
        weights = np.zeros(len(self.columns))
        weights[self.alive] = project_on_columns(self.design, self.columns[self.alive], self._shares())
        return weights

    def fitted(self) -> Floats:
        return times(self._gram, self._shares())

    def _shares(self) -> Floats:
        return times(self._inverse, self.target)

    def _drop_one(self, place: int) -> bool:
        self.alive[place] = False
        column = read_column(self.design, self.columns[place])
        add_outer(self._gram, -1.0, column, column)
        solved = times(self._inverse, column)
        pivot = 1 - column @ solved
        if pivot > SAFE_PIVOT:
            add_outer(self._inverse, 1 / pivot, solved, solved)
        elif abs(pivot) < ZERO_PIVOT and not self.ridge:
            # No other column spans this direction, so it joins the null space.
            lost = solved / np.linalg.norm(solved)
            image = times(self._inverse, lost)
            _project_out(self._inverse, lost, image, lost @ image)
        else:
            return False
        return True

    def toggle(self, rows: Ints) -> None:
        for row in rows:
            if self.included[row]:
                remove_unknown(self._inverse, np.zeros(len(self.target)), row)
            else:
                add_unknown(self._inverse, column_of(self._gram, row), row, self.ridge)
            self.included[row] ^= True


def _inverse_and_null_space(gram: Floats, ridge: float) -> tuple[Floats, Floats]:
    if ridge:
        return ridge_inverse(gram, ridge), np.empty((len(gram), 0))
    values, vectors = np.linalg.eigh(gram)
    spanned = values > RANK_TOLERANCE * max(values[-1], 0.0)
    root = vectors[:, spanned] / np.sqrt(values[spanned])
    return root @ root.T, vectors[:, ~spanned]


def _project_out(matrix: Floats, along: Floats, image: Floats, corner: float) -> None:
    """M ← P·M·Pᵀ for P = I − along·vᵀ, given image = M·v and corner = vᵀ·M·v."""
    half = image - corner / 2 * along
    add_outer(matrix, -1.0, along, half)
    add_outer(matrix, -1.0, half, along)


@kernel
def _drop_free(inverse: Floats, weights: Floats, alive: Flags, places: Ints) -> bool:
    """Drop columns that depend on no others."""
    for place in places:
        if not inverse[place, place] > 0:
            return False
        alive[place] = False
        remove_unknown(inverse, weights, place)
    return True


@kernel
def _toggle_rows(
    design: Design, columns: Ints, target: Floats, included: Flags, inverse: Floats, weights: Floats, rows: Ints
) -> None:
    for row in rows:
        values = read_row(design, columns, row)
        solved = times(inverse, values)
        scale = 1 / (dot(values, solved) + (-1.0 if included[row] else 1.0))
        add_multiple(weights, scale * (target[row] - dot(values, weights)), solved)
        add_outer(inverse, -scale, solved, solved)
        included[row] = not included[row]
