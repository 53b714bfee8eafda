"""Any bounded kernel as a piecewise multilinear function of x and t, with a certified remainder on each pair of cells.

A kernel of x - t is a convolution, which affords a much finer grid.
"""

import itertools
import math
from collections.abc import Callable, Mapping
from functools import cached_property, reduce
from typing import Any

import numpy as np
import scipy.fft
import torch

from ....theory.terms.term import all_subterms
from ...certified.array import Array
from ...certified.arrays.interval_arrays import (
    EPSILON,
    LIBRARY_ERROR,
    Intervals,
    between,
    enclose_arrays,
    is_slow,
    tensor_grid,
)
from ...certified.derivative import NoDerivativeError
from ...search.device import Resident
from .bases import Hats
from .examined_problem import Target
from .rewriting import second_derivative

_PAD = 2.0**-32  # Exceeds the error in any node's position, so a node lies in the padded cell that it is counted in.
_MAX_TABLE = 4_500_000
_MAX_CELLS = 2**16


def finest_cells(target: Target, work: float) -> int:
    """The most cells to an axis for which one application costs at most `work` and the kernel's table is affordable."""
    # Offsets repeat their distances, so a slow function is called less often on them.
    table = _MAX_TABLE / ((64 if target.profile is None else 16) if is_slow(target.kernel) else 1)
    if target.profile is None:
        side = min(table, 200 * work) ** (1 / (2 * target.dimension))
    else:
        side = min(table, work) ** (1 / target.dimension) / 2
    return min(_MAX_CELLS, 2 ** max(1, int(math.log2(side))))


class LinearMesh:
    """It has the methods of `PolynomialMesh`."""

    def __init__(self, target: Target, cells: int) -> None:
        self.target, self.cells = target, cells
        self.bases = [Hats(cells)] * target.dimension
        self._term = target.kernel if target.profile is None else target.profile
        self._names = target.xs + target.ts if target.profile is None else target.xs

    def _table(self, axis: Intervals, compute: Callable[[Mapping[str, Intervals]], Array]) -> Array:
        grid, first = tensor_grid(self._names, [axis] * len(self._names)), self._names[0]
        step = max(1, 2**15 // len(axis.lo) ** (len(self._names) - 1))
        parts = (grid[first].rearranged(lambda end, i=i: end[i : i + step]) for i in range(0, len(axis.lo), step))
        return np.concatenate([compute(grid | {first: part}) for part in parts])

    def _operator(self, table: Array) -> tuple[Callable[[Array], Array], float]:
        """The sum against a table over pairs or over offsets, and its rounding error for each unit of mass."""
        d, side = self.target.dimension, len(table)
        if self.target.profile is None:
            matrix = Resident(torch.from_numpy(table).reshape(side**d, -1))
            error = float(abs(table).max()) * (side**d + 2) * EPSILON
            return lambda masses: (masses.flatten(-d) @ matrix.on(masses.device).T).reshape(masses.shape), error
        shape: Any = [scipy.fft.next_fast_len(side, real=True)] * d
        spectrum = Resident(torch.fft.rfftn(torch.from_numpy(table), shape))
        kept = (..., *[slice(side // 2, side)] * d)

        def convolve(masses: Array) -> Array:
            return torch.fft.irfftn(torch.fft.rfftn(masses, shape) * spectrum.on(masses.device), shape)[kept]

        # Percival (2003) bounds an FFT convolution's error by about 7 EPSILON log2(size) times the two l2 norms.
        return convolve, float(np.linalg.norm(table.ravel())) * math.log2(math.prod(shape)) * LIBRARY_ERROR

    @cached_property
    def _kernel(self) -> tuple[Callable[[Array], Array], float]:
        points = np.arange(0 if self.target.profile is None else -self.cells, self.cells + 1) / self.cells
        bound, radii = float(self.target.tau.hi), []

        def values(grid: Mapping[str, Intervals]) -> Array:
            found = enclose_arrays(self._term, grid).clamped(-bound, bound)
            radii.append(float(found.radius.max()))
            return found.middle

        operator, error = self._operator(self._table(Intervals(points, points), values))
        return operator, error + max(radii)

    @cached_property
    def _remainder(self) -> tuple[Callable[[Array], Array], float]:
        """On a pair of cells the error is at most the oscillation, and at most h^2/8 times the second derivatives."""
        reach = 1 if self.target.profile is None else 2
        try:
            curvatures = [second_derivative(self._term, name) for name in self._names]
        except NoDerivativeError:
            curvatures = []
        steps = [node for node in all_subterms(self._term) if node.op in ("floor", "ceiling")]
        bound = float(self.target.tau.hi)

        def errors(grid: Mapping[str, Intervals]) -> Array:
            oscillation = 2 * enclose_arrays(self._term, grid).clamped(-bound, bound).radius
            bend = sum(enclose_arrays(term, grid).magnitude for term in curvatures) if curvatures else np.inf
            for step in steps:
                bend = np.where(enclose_arrays(step, grid).radius > 0, np.inf, bend)
            return np.minimum(oscillation, reach * bend / (8 * self.cells**2)) * (1 + 1e-3)

        ends = np.arange(-self.cells * (reach - 1), self.cells + 1) / self.cells
        padded = Intervals(ends[:-reach] - _PAD, ends[reach:] + _PAD).clamped(ends[0], 1)
        return self._operator(self._table(padded, errors))

    @cached_property
    def _cell_masses(self) -> Array:
        grid = tensor_grid(self.target.ts, [between(basis.breaks) for basis in self.bases])
        largest = np.minimum(enclose_arrays(self.target.density, grid).magnitude, self.target.density_bound)
        return torch.from_numpy(largest / self.cells**self.target.dimension)

    @property
    def kernel_rounding(self) -> float:
        return self._kernel[1]

    def spread(self, nodes: Array, signs: Array) -> Array:
        d, size = self.target.dimension, self.cells + 1
        cell, place = self.bases[0].locate(nodes)
        masses = nodes.new_zeros((*signs.shape[:2], size**d))
        for corner in itertools.product((0, 1), repeat=d):
            share = reduce(torch.mul, (place[..., j] if up else 1 - place[..., j] for j, up in enumerate(corner)))
            index = _flat(cell + cell.new_tensor(corner), size)
            masses.scatter_add_(2, index[:, None].expand(signs.shape), signs * share[:, None])
        return masses.unflatten(2, [size] * d)

    def spread_rounding(self, nodes: int, position_error: float) -> float:
        return 2 * sum(basis.rounding(position_error) for basis in self.bases) + 8 * (nodes + 2) * EPSILON

    def apply(self, masses: Array) -> Array:
        return self._kernel[0](masses)

    def extremes(self, values: Array, oversampling: int) -> tuple[Array, float]:
        """A multilinear function is largest at a grid point, so no finer grid is needed."""
        return values.abs().flatten(-self.target.dimension).amax(-1).flatten(), 1.0

    def remainders(self, nodes: Array, weight: float | Array, density_bound: float) -> Array:
        d = self.target.dimension
        index = _flat(self.bases[0].locate(nodes)[0], self.cells)
        weights = weight * torch.ones_like(nodes[..., 0])
        load = (
            nodes.new_zeros((len(nodes), self.cells**d)).scatter_add_(1, index, weights).unflatten(1, [self.cells] * d)
        )
        if density_bound:
            load += density_bound * self._cell_masses.to(load)
        operator, rounding = self._remainder
        return operator(load).flatten(1).amax(1) + rounding * load.flatten(1).sum(1)


def _flat(indices: Array, size: int) -> Array:
    return reduce(lambda total, index: total * size + index, indices.unbind(-1))
