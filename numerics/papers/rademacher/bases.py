"""Interpolation on a grid of [0, 1], and its adjoint, which moves a measure's mass onto the grid.

`rounding` bounds the l1 error in the values of all the basis functions at one point, and `lebesgue` their l1 norm.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import Any

import flint
import numpy as np
import scipy.sparse
import torch

from ...certified.arb import arb, precision
from ...certified.array import Array
from ...certified.arrays.cubature import Axis, Sampled, gauss_legendre
from ...certified.arrays.ellipse_arrays import lebesgue_constant
from ...certified.arrays.interval_arrays import EPSILON, LIBRARY_ERROR, Intervals, intervals_around
from ...certified.legendre import legendre_rule


def chebyshev_values(points: Array, degree: int) -> Array:
    """T_0..T_degree on [0, 1], along a new first axis. By induction, T_l errs by at most 2 l^2 EPSILON."""
    values = points.new_empty((degree + 1, *points.shape))
    values[0] = 1
    torch.mul(points, 2, out=values[1]).sub_(1)
    # T_(a+b) = 2 T_a T_b - T_(a-b), with a - b = 0 or 1, takes one pass where the usual recurrence takes two.
    lowest = (points.new_tensor(-1.0), -values[1])
    for order in range(2, degree + 1):
        torch.addcmul(lowest[order % 2], values[order // 2], values[(order + 1) // 2], value=2, out=values[order])
    return values


@dataclass(frozen=True)
class Chebyshev:
    """Polynomials through the extreme points of T_degree."""

    degree: int
    breaks = (0.0, 1.0)

    @property
    def size(self) -> int:
        return self.degree + 1

    @property
    def lebesgue(self) -> float:
        return lebesgue_constant(self.degree)

    def rounding(self, position_error: float) -> float:
        """By Markov's inequality T_l has slope at most 2 l^2 here. Each column of `from_moments` has norm <= 2."""
        return self.size**3 * (2 * position_error + 8 * EPSILON) + 8 * self.size * LIBRARY_ERROR

    @cached_property
    def points(self) -> Intervals:
        with precision(80):
            return intervals_around([(1 - (arb(a) / self.degree).cos_pi()) / 2 for a in range(self.size)]).clamped(0, 1)

    @cached_property
    def from_moments(self) -> Array:
        """The matrix from the integrals of T_0, T_1, ... against a measure to its masses on the grid."""
        index = np.arange(self.size)
        halved = np.where((index == 0) | (index == self.degree), 0.5, 1.0)
        turns = np.outer(self.degree - index, index) % (2 * self.degree) / self.degree
        return np.cos(math.pi * turns) * np.outer(halved, halved) * (2 / self.degree)

    def at(self, points: Array) -> Array:
        """One row for each grid point and one column for each of `points`."""
        return self.from_moments @ chebyshev_values(torch.from_numpy(points), self.degree).numpy()


@dataclass(frozen=True)
class Hats:
    """Piecewise linear functions on equal cells."""

    cells: int
    degree = 1
    lebesgue = 1.0

    @property
    def size(self) -> int:
        return self.cells + 1

    @property
    def breaks(self) -> Array:
        """Exact, since the number of cells is a power of two."""
        return np.arange(self.size) / self.cells

    @property
    def points(self) -> Intervals:
        return Intervals(self.breaks, self.breaks)

    def rounding(self, position_error: float) -> float:
        return 4 * self.cells * position_error + 8 * EPSILON

    def locate(self, points: Array) -> tuple[Array, Array]:
        """Each point's cell and its place in it, in torch."""
        cell = (points * self.cells).floor().clamp(0, self.cells - 1)
        return cell.long(), points * self.cells - cell

    def at(self, points: Array) -> Any:
        cell, place = (part.numpy() for part in self.locate(torch.from_numpy(points)))
        return _banded(np.stack([1 - place, place], axis=1), cell, self.size).T


Basis = Chebyshev | Hats


def _banded(rows: Array, starts: Array, width: int) -> Any:
    """The sparse matrix whose row i holds `rows[i]` from column `starts[i]` on."""
    count, band = rows.shape
    columns = (starts[:, None] + np.arange(band)).ravel()
    return scipy.sparse.csr_array((rows.ravel(), columns, np.arange(count + 1) * band), shape=(count, width))


@cache
def _coefficients_from_gauss_values(order: int) -> Array:
    with precision(256):
        nodes = 2 * legendre_rule(order)[0] - 1
        vandermonde = flint.arb_mat([[node.chebyshev_t(degree) for degree in range(order)] for node in nodes])
        return np.array([float(entry) for entry in vandermonde.inv().entries()]).reshape(order, order)


@lru_cache(maxsize=64)
def _transfer(basis: Basis, axis: Axis) -> tuple[Any, float, float]:
    """The matrix from a piecewise polynomial's values to its integrals against the basis; its norm; and its error.

    Both norms are from l-infinity to l1. The integrals are by a Gauss rule that is exact on every piece.
    """
    breaks = np.array(axis.breaks)
    pieces = np.union1d(breaks, basis.breaks)
    cell = np.searchsorted(breaks, pieces[:-1], side="right") - 1
    nodes, weights = (part.middle for part in gauss_legendre((axis.order + basis.degree + 1) // 2))
    widths = np.diff(pieces)[:, None]
    local = ((pieces[:-1] - breaks[cell])[:, None] + widths * nodes) / np.diff(breaks)[cell, None]
    inverse = _coefficients_from_gauss_values(axis.order)
    lagrange = chebyshev_values(torch.from_numpy(local.ravel()), axis.order)[:-1].numpy().T @ inverse
    weighted = _banded(
        lagrange * (widths * weights).reshape(-1, 1), np.repeat(cell * axis.order, len(nodes)), axis.size
    )
    matrix = basis.at((pieces[:-1, None] + widths * nodes).ravel()) @ weighted
    lagrange_error = abs(inverse).sum() * 16 * axis.order**2 * EPSILON
    lagrange_norm = abs(lagrange).sum(axis=1).max() + lagrange_error
    summed = (len(lagrange) + axis.size + 8) * EPSILON
    error = basis.lebesgue * (lagrange_error + lagrange_norm * summed) + basis.rounding(4 * EPSILON) * lagrange_norm
    return matrix, basis.lebesgue * lagrange_norm, error


def grid_masses(model: Sampled, bases: Sequence[Basis]) -> tuple[Array, float]:
    """The integrals of the model against the product basis, and a bound on the sum of their errors."""
    masses, exact, inexact = model.values, 1.0, 0.0
    for basis, axis in zip(bases, model.axes, strict=True):
        matrix, norm, error = _transfer(basis, axis)
        masses = (matrix @ masses.reshape(axis.size, -1)).T
        exact, inexact = exact * norm, inexact * (norm + error) + exact * error
    return masses.reshape([basis.size for basis in bases]), inexact * float(abs(model.values).max())
