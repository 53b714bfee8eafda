"""Piecewise polynomials on the half-line, held as their values at Gauss nodes: rows run over nodes, then channels."""

import math
from collections.abc import Iterator
from functools import cache, cached_property

import numpy as np
from numpy.polynomial import legendre
from scipy.sparse import csr_array

from ....certified.arb import precision
from ....certified.array import Array
from ....certified.legendre import legendre_rule
from ..rectangles import BOUND_BITS, Span
from ..stepping import expm1
from .dynamics import Dynamics

_SHIFTS = 120


def polynomials(x: Array, order: int) -> Array:
    """Orthonormal on [0, 1]."""
    return legendre.legvander(2 * x - 1, order - 1) * np.sqrt(2 * np.arange(order) + 1)


@cache
def unit_rule(order: int) -> tuple[Array, Array, Array]:
    """Nodes and weights on [0, 1], and the matrix from values there to orthonormal Legendre coefficients."""
    with precision(2 * BOUND_BITS):
        nodes, weights = np.array(legendre_rule(order), dtype=float)
    return nodes, weights, np.linalg.inv(polynomials(nodes, order))


class TimeAxis:
    """The panels start at 0 and leave no gap, and their lengths are powers of two."""

    def __init__(self, panels: list[Span], order: int) -> None:
        self.order, (self.starts, ends) = order, np.array(panels).T
        self.lengths, self.end = ends - self.starts, ends[-1]
        nodes, weights, self._analysis = unit_rule(order)
        self.times = (self.starts[:, None] + self.lengths[:, None] * nodes).ravel()
        self.weights = np.outer(self.lengths, weights).ravel()

    def _by_panel(self, values: Array) -> Array:
        return values.reshape(len(self.starts), self.order, -1)

    def _shift(self, shift: float) -> tuple[Array, Array]:
        """For each node plus `shift`, its panel and the weights of that panel's values. Past the end they are zero."""
        times = self.times + shift
        panel = np.searchsorted(self.starts, times, side="right") - 1
        within = np.minimum((times - self.starts[panel]) / self.lengths[panel], 1)
        return panel, np.where(times[:, None] < self.end, polynomials(within, self.order) @ self._analysis, 0)

    @cached_property
    def _shifts(self) -> list[csr_array]:
        count, matrices = len(self.times), []
        for group in np.array_split(np.arange(count), min(_SHIFTS, count)):
            panel, rows = self._shift(self.times[group].mean())
            columns = (self.order * panel[:, None] + np.arange(self.order)).ravel()
            entries = math.sqrt(self.weights[group].sum()) * rows.ravel()
            matrices.append(csr_array((entries, columns, self.order * np.arange(count + 1)), shape=(count, count)))
        return matrices

    def shifted(self, values: Array) -> Iterator[Array]:
        """The functions at t + h, for each h of a quadrature rule, times the root of its weight."""
        return ((shift @ values.reshape(len(self.times), -1)).reshape(values.shape) for shift in self._shifts)

    @cached_property
    def _slopes(self) -> Array:
        """Entry (i, j) is the integral of the derivative of polynomial i times polynomial j."""
        i, j = np.ogrid[: self.order, : self.order]
        return np.where((i > j) & ((i - j) % 2 == 1), 2 * np.sqrt((2 * i + 1) * (2 * j + 1)), 0)

    def galerkin(self, values: Array, channels: int) -> tuple[Array, Array]:
        """A and B with f' = A f and f(0) = B as nearly as may be, for orthonormal columns f.

        Each jump counts towards the panel before it, which makes A + A^T + B B^T negative semidefinite.
        """
        parts = (self._analysis @ self._by_panel(values)).reshape(len(self.starts), self.order, channels, -1)
        first, last = np.einsum("ei,picm->epcm", polynomials(np.array([0.0, 1.0]), self.order), parts)
        jumps = np.concatenate([first[1:], 0 * first[:1]]) - last
        inside = np.tensordot(np.einsum("ij,picm->pjcm", self._slopes, parts), parts, ((0, 1, 2), (0, 1, 2)))
        return inside + np.tensordot(jumps, last, ((0, 1), (0, 1))), first[0].T

    def states(self, dynamics: Dynamics) -> Array:
        """One column for each state. Doubling the steps shares the work between the panels."""
        fractions, length = np.append(unit_rule(self.order)[0], 1), self.lengths.min()
        changes = [expm1(np.multiply.outer(fractions * length, dynamics.generator))]
        levels = [round(math.log2(panel / length)) for panel in self.lengths]
        while len(changes) <= max(levels):
            changes.append(2 * changes[-1] + changes[-1] @ changes[-1])
        blocks, state = [], dynamics.inputs
        for level in levels:
            moved = state + changes[level] @ state
            blocks.append(moved[:-1])
            state = moved[-1]
        return np.concatenate(blocks).swapaxes(1, 2).reshape(-1, dynamics.width)
