"""The transformed kernel R of a mixture as a small matrix, in orthonormal bases of its modes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import mpmath
import numpy as np

from ....certified.arb import Ball, acb_mat, arb, arb_mat
from ....certified.array import Array
from ....certified.interval import Interval
from ....certified.singular_values import leading_singular_values
from ..spectrum import Spectrum
from .inner_products import ARB, MPMATH, Numbers, coordinates, gram, working_precision
from .mixture import Mixture, Mode, Row, monomial

_DIGITS = 35
# From the singular values and a coding size, the diagonal of the expansion that is kept. What it leaves out is 0.
Diagonal = Callable[[list[Ball], int], list[Ball]]


def leading(values: list[Ball], rank: int) -> list[Ball]:
    return values[:rank]


def _cholesky(products: Array, numbers: Numbers) -> Array:
    """Row i holds the coordinates of function i."""
    rows = numbers.array(np.zeros(products.shape))
    for i, j in zip(*np.tril_indices(len(products)), strict=True):
        rest = products[i, j] - sum(rows[i, :j] * rows[j, :j])
        rows[i, j] = numbers.sqrt(rest) if i == j else rest / rows[j, j]
    return rows


def _matrices(row: Row, numbers: Numbers, degree: int = 0, width: int | None = None) -> list[Array]:
    """In common bases, whose first `degree` members span u, ..., u^degree. With a width, of R's projection on it."""

    def expanded(own: list[Mode]) -> Array:
        modes = list(dict.fromkeys([*(monomial(k + 1, row.alpha) for k in range(degree)), *own]))
        if width is None:
            products = gram(modes, row.alpha, numbers)
        else:
            projected = coordinates(modes, row.alpha, width, numbers)
            products = projected @ projected.T
        return _cholesky(products, numbers)[[modes.index(mode) for mode in own]]

    left, right = expanded(row.firsts), expanded(row.seconds)
    return [left.T @ weights @ right for weights in numbers.array(row.weights)]


def _lying(matrix: Array) -> Array:
    """With no more rows than columns."""
    return matrix if len(matrix) <= len(matrix.T) else matrix.T


@dataclass(frozen=True, eq=False)
class Kernel:
    """Entries are balls."""

    matrix: Array

    @cached_property
    def values(self) -> list[Interval]:
        """The singular values, largest first."""
        largest, matrix = max(float(abs(entry)) for entry in self.matrix.flat) or 1, _lying(self.matrix)
        with working_precision():
            return leading_singular_values(matrix, len(matrix), (largest * 10.0**-_DIGITS) ** 2)[:-1]

    @property
    def spectrum(self) -> Spectrum:
        return Spectrum(self.values, Interval.of(0), _DIGITS)

    def singular_value(self, k: int) -> Interval:
        """From k = 1."""
        return self.values[k - 1] if k <= len(self.values) else Interval.of(0)

    def tail(self, rank: int, width: int | None = None) -> Interval:
        """The sum of sigma_n^2 over rank < n <= width."""
        with working_precision():
            return sum((value**2 for value in self.values[rank:width]), Interval.of(0))

    def distance(self, other: "Kernel") -> Interval:
        with working_precision():
            return Interval.of(_energy(self.matrix - other.matrix).nonnegative_part().sqrt())

    def projection(self, degree: int) -> "Kernel":
        """On the polynomials of that degree which vanish on the axes, if `kernels` was given at least that degree."""
        kept = np.full_like(self.matrix, arb(0))
        kept[:degree, :degree] = self.matrix[:degree, :degree]
        return Kernel(kept)

    def truncation_error(self, rank: int, diagonal: Diagonal = leading) -> Interval | None:
        """The left side of (73), from enclosed eigenfunctions; None where eigenvalues cannot be told apart."""
        with working_precision():
            rest = matrix = _lying(self.matrix)
            try:
                squares, vectors = acb_mat(arb_mat((matrix @ matrix.T).tolist())).eig(right=True)
            except ValueError:
                return None
            order = sorted(range(len(squares)), key=lambda i: -squares[i].real.mid())
            values = [squares[i].real.sqrt() for i in order]
            for mode, value, kept in zip(np.array(vectors.tolist()).T[order], values, diagonal(values, rank)):  # noqa: B905
                # A complex multiple of a real vector gives the same projection by this formula.
                projection = np.outer(mode, mode) / sum(mode * mode)
                rest = rest - np.vectorize(lambda entry: entry.real)(projection) @ matrix * (kept / value)
            energy = _energy(rest)
            return Interval.of(energy) if energy.is_finite() else None


def _energy(matrix: Array) -> Ball:
    return sum((entry * entry for entry in matrix.flat), arb(0))


def kernels(*mixtures: Mixture, degree: int = 0) -> list[Kernel]:
    """For mixtures with one alpha."""
    with working_precision():
        return [Kernel(matrix) for matrix in _matrices(Row.of(mixtures), ARB, degree)]


def row_kernel(channels: Sequence[Mixture], width: int | None = None) -> Kernel:
    """The row of operators (R_1 ... R_d), or of their projections on polynomials of a degree above their ranks."""
    with working_precision():
        return Kernel(np.hstack(_matrices(Row.of(channels), ARB, width=width)))


def reference_eigenvalues(channels: Sequence[Mixture], width: int | None = None) -> list[Any]:
    """The squared singular values of that row, largest first, by mpmath."""
    with working_precision():
        matrix = _lying(np.hstack(_matrices(Row.of(channels), MPMATH, width=width)))
        values: Any = mpmath.eigsy(mpmath.matrix((matrix @ matrix.T).tolist()), eigvals_only=True)
        return sorted(map(abs, values), reverse=True)
