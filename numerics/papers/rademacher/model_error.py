"""The certified supremum, over the whole box and all outputs, of the difference between two kernel models.

A fitted model's coefficients are large and nearly cancel, so each sum is enclosed directly, with the least rounding.
"""

import math
from collections.abc import Iterator, Mapping
from functools import cached_property

import numpy as np
import torch

from ...certified.array import Array
from ...certified.arrays.cubature import SUM_PAD
from ...certified.arrays.interval_arrays import EPSILON, Intervals, enclose_arrays, tensor_grid
from .definiteness import is_positive_definite
from .examined_problem import CERTIFIED_DIMENSIONS, Target
from .kernel_model import KernelModel
from .linear_mesh import LinearMesh
from .polynomial_mesh import CHUNK, PolynomialMesh
from .sup_error import extremes_rounding, mesh_for

_TABLE, _TERMS = 2**16, (8, 128)  # Kernel values enclosed at once, and the least and most points among them.
_GOAL = 0.01  # For the mesh's remainder, as a share of the error.
_WORK = 2e8  # Grid points, over all outputs.
_TIGHT = 1.25  # An enclosure whose ends are within this factor is not worth improving.


def _groups(coefficients: Array, grid_size: int) -> Iterator[Array]:
    step = max(1, 4 * CHUNK // grid_size)
    return (coefficients[:, start : start + step] for start in range(0, coefficients.shape[1], step))


def _inner_products(coefficients: Array, values: Intervals) -> Intervals:
    """For each column."""
    products = coefficients * values.middle
    total = np.array([math.fsum(column) for column in products.T])
    error = (abs(coefficients) * values.radius + 2 * EPSILON * abs(products)).sum(axis=0) * SUM_PAD
    return Intervals.rounded(total - error, total + error)


class ModelError:
    """Nodes are in the problem's own coordinates, and lie in its box."""

    def __init__(self, model: KernelModel, target: Target) -> None:
        self.model, self.target = model, target
        self.definite = is_positive_definite(model.problem.kernel, target.xs, target.ts)
        self.on_a_grid = target.dimension <= CERTIFIED_DIMENSIONS

    def enclose(self, nodes: Array, coefficients: Array, suspect: Array) -> Intervals:
        """`suspect` is a point where the error seems largest. The upper end is infinite if no method applies."""
        points, signed = np.vstack([self.model.points, nodes]), np.vstack([-self.model.coefficients, coefficients])
        seen = float(abs(self._sums_at(suspect[None], points, signed)).lo.max())
        error = Intervals(seen, np.inf)
        if self.on_a_grid:
            error = self._by_mesh(points, signed, _GOAL * seen).clamped(seen, np.inf)
        if self.definite and not error.hi <= _TIGHT * error.lo:
            error = error.clamped(0, self._by_norm(nodes, coefficients))
        return error

    def _on_the_cube(self, names: list[str], points: Array) -> dict[str, Intervals]:
        unit, pad = self.target.problem.to_unit(points), self.target.problem.position_error
        return {name: Intervals(x - pad, x + pad).clamped(0, 1) for name, x in zip(names, unit.T, strict=True)}

    def _sums_at(self, places: Array, points: Array, coefficients: Array) -> Intervals:
        return self._sums(self._on_the_cube(self.target.xs, places), points, coefficients)

    def _sums(self, places: Mapping[str, Intervals], points: Array, coefficients: Array) -> Intervals:
        """The model with these points and coefficients at `places`, whose arrays broadcast. Outputs come last."""
        shape, tau = np.broadcast_shapes(*(x.lo.shape for x in places.values())), self.target.tau.hi
        places = {name: x.rearranged(lambda end: end[..., None]) for name, x in places.items()}
        step = int(np.clip(_TABLE // math.prod(shape), *_TERMS))
        summing = (step + len(points) // step + 4) * EPSILON
        total, error = (np.zeros((math.prod(shape), coefficients.shape[1])) for _ in range(2))
        for start in range(0, len(points), step):
            part = coefficients[start : start + step]
            columns = self._on_the_cube(self.target.ts, points[start : start + step])
            values = enclose_arrays(self.target.kernel, places | columns).clamped(-tau, tau)
            middle, radius = (
                np.broadcast_to(x, (*shape, len(part))).reshape(-1, len(part)) for x in (values.middle, values.radius)
            )
            total += middle @ part
            error += (radius + summing * abs(middle)) @ abs(part)
        return Intervals.rounded(total - error * SUM_PAD, total + error * SUM_PAD)

    def _by_mesh(self, points: Array, signed: Array, goal: float) -> Intervals:
        unit = torch.from_numpy(self.target.problem.to_unit(points).clip(0, 1))[None]
        loads = torch.from_numpy(abs(signed).max(axis=1))
        goal = max(goal, EPSILON * float(loads.sum() * self.target.tau.hi))
        mesh = mesh_for(self.target, goal, unit, loads, 0.0, _WORK / signed.shape[1])
        slack = float(mesh.remainders(unit, loads, 0.0))
        lower = upper = 0.0
        for group in _groups(signed, math.prod(basis.size for basis in mesh.bases)):
            if isinstance(mesh, PolynomialMesh):
                values, at_grid = self._on_chebyshev_points(mesh, points, group)
            else:
                values, at_grid = self._by_interpolation(mesh, unit, group)
            largest, factor = mesh.extremes(values, 24 // self.target.dimension)
            margin = (slack + factor * extremes_rounding(mesh, values, at_grid)) * SUM_PAD
            lower = max(lower, float(np.nan_to_num(largest.numpy() - margin, nan=0.0).max()))
            upper = max(upper, float(np.nan_to_num(factor * largest.numpy() + margin, nan=np.inf, posinf=np.inf).max()))
        return Intervals.rounded(lower, upper).clamped(0, np.inf)

    def _on_chebyshev_points(self, mesh: PolynomialMesh, points: Array, group: Array) -> tuple[Array, Array]:
        """Only x is interpolated, which the mesh's remainder covers, as it takes x first."""
        sums = self._sums(tensor_grid(self.target.xs, [basis.points for basis in mesh.bases]), points, group)
        values = sums.middle.T.reshape(-1, *(basis.size for basis in mesh.bases))
        return torch.from_numpy(values), sums.radius.max(axis=0)

    def _by_interpolation(self, mesh: LinearMesh, unit: Array, group: Array) -> tuple[Array, Array]:
        masses = mesh.spread(unit, torch.from_numpy(group.T)[None])[0]
        spreading = mesh.spread_rounding(len(group), self.target.problem.position_error)
        return mesh.apply(masses), (self.target.tau.hi * spreading + mesh.kernel_rounding) * abs(group).sum(axis=0)

    @cached_property
    def squared_norms(self) -> Intervals:
        """Of the model's outputs, in the kernel's Hilbert space."""
        points, coefficients = self.model.points, self.model.coefficients
        return _inner_products(coefficients, self._sums_at(points, points, coefficients))

    def _by_norm(self, nodes: Array, coefficients: Array) -> float:
        """In any dimension, |e(x)| is at most the norm of e times sqrt(K(x, x)), and so times sqrt(tau)."""
        points, doubled = np.vstack([self.model.points, nodes]), np.vstack([-2 * self.model.coefficients, coefficients])
        squares = self.squared_norms + _inner_products(coefficients, self._sums_at(nodes, points, doubled))
        return math.sqrt(max(float(squares.hi.max()), 0.0) * self.target.tau.hi) * SUM_PAD
