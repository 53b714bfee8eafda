"""The certified supremum, over the whole box and all components, of the error of a shared-node approximation."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction

import numpy as np
import torch

from ....theory.terms.term import substitute
from ...certified.array import Array
from ...certified.arrays.cubature import SUM_PAD, integral
from ...certified.arrays.interval_arrays import EPSILON, Intervals, enclose_arrays
from .bases import grid_masses
from .examined_problem import MAX_RULE_POINTS, Target
from .linear_mesh import LinearMesh, finest_cells
from .polynomial_mesh import CHUNK, PolynomialMesh, total_weight

Mesh = PolynomialMesh | LinearMesh

_WORK = 2e8  # Grid points, over all components.
_FINEST_GOAL = 1e-11


def mesh_for(target: Target, goal: float, nodes: Array, weight: float | Array, density: float, work: float) -> Mesh:
    """The cheaper mesh whose `remainders(nodes, weight, density)` are within `goal`, or else the most accurate one."""
    polynomial = PolynomialMesh(target, goal / (total_weight(nodes, weight) + density * target.variation))
    reached = float(polynomial.remainders(nodes, weight, density).max())
    if reached <= goal:
        return polynomial
    finest = finest_cells(target, work)
    cells = min(finest, (256, 32, 8)[target.dimension - 1])
    while True:
        linear = LinearMesh(target, cells)
        slack = float(linear.remainders(nodes, weight, density).max())
        if reached <= slack * (cells / finest) ** 2:
            return polynomial
        if slack <= goal or cells == finest:
            return linear
        cells = min(finest, cells * 2 ** math.ceil(math.log2(slack / goal) / 2))


def component_masses(target: Target, mesh: Mesh) -> Iterator[tuple[slice, Array, Array]]:
    """Groups of components, their masses on the grid, and each one's l1 error."""
    step = max(1, CHUNK // math.prod(basis.size for basis in mesh.bases))
    for start in range(0, target.components, step):
        masses, errors = zip(*(grid_masses(m, mesh.bases) for m in target.models[start : start + step]), strict=True)
        yield slice(start, start + step), torch.from_numpy(np.stack(masses)), np.array(errors)


def sup_error(target: Target, nodes: Array, signs: Array, estimate: float | None = None) -> Intervals:
    """For `nodes` (n, d) on the unit cube and `signs` (k, n), in NumPy. An `estimate` of the answer saves a pass."""
    unit, weight = torch.from_numpy(nodes)[None], float(target.mass.hi) / len(nodes)
    goal = 0.01 * (estimate or 0.02 * target.scale)
    while True:
        goal = max(goal, _FINEST_GOAL * target.scale)
        mesh = mesh_for(target, goal, unit, weight, target.weight_bound, _WORK / target.components)
        slack = float(mesh.remainders(unit, weight, target.weight_bound))
        error = _on_mesh(target, mesh, unit, torch.from_numpy(signs), slack)
        if slack <= 0.03 * error.lo or slack > goal or goal <= _FINEST_GOAL * target.scale:
            return error.clamped(0, target.largest_error)
        goal = 0.01 * float(max(error.lo, slack))


def extremes_rounding(mesh: Mesh, values: Array, at_grid: Array) -> Array:
    """For each component, the error of `mesh.extremes` if its `values` err by `at_grid`."""
    evaluation = sum(basis.rounding(4 * EPSILON) for basis in mesh.bases) * values.abs().flatten(1).amax(1).numpy()
    return math.prod(basis.lebesgue for basis in mesh.bases) * (at_grid + evaluation)


def _on_mesh(target: Target, mesh: Mesh, nodes: Array, signs: Array, slack: float) -> Intervals:
    count, mass, tau = nodes.shape[1], float(target.mass.middle), float(target.tau.hi)
    spread_error = mass * mesh.spread_rounding(count, target.problem.position_error)
    points = math.prod(basis.size for basis in mesh.bases) * target.components
    oversampling = int(np.clip((3e8 / points) ** (1 / target.dimension), 4, 24 // target.dimension))
    lower = upper = 0.0
    for rows, masses, mass_errors in component_masses(target, mesh):
        approximant = mass / count * mesh.spread(nodes, signs[None, rows])[0]
        sizes = (masses.abs() + approximant.abs()).flatten(1).sum(1).numpy()
        values = mesh.apply(masses - approximant)
        largest, factor = mesh.extremes(values, oversampling)
        at_grid = tau * (mass_errors + spread_error) + (mesh.kernel_rounding + 4 * tau * EPSILON) * sizes
        rounding = extremes_rounding(mesh, values, at_grid)
        modelling = np.array([model.error for model in target.models[rows]]) + float(target.mass.radius)
        # The polynomial mesh meets the models' error in the remainder too.
        margin = (slack + rounding * factor + (tau + slack / mass) * modelling) * SUM_PAD
        lower = max(lower, float(np.nan_to_num(largest.numpy() - margin, nan=0.0).max()))
        upper = max(upper, float(np.nan_to_num(factor * largest.numpy() + margin, nan=np.inf, posinf=np.inf).max()))
    return Intervals.rounded(lower, upper).clamped(0, np.inf)


def component_at(target: Target, component: int, point: Sequence[Fraction], tolerance: float) -> Intervals:
    """A component's value at a point of the unit cube, in any dimension."""
    section = substitute(target.kernel, dict(zip(target.xs, point, strict=True)))
    return integral(section * target.integrands[component], target.ts, tolerance, MAX_RULE_POINTS)


def error_at(target: Target, nodes: Array, signs: Array, component: int, point: Array, tolerance: float) -> Intervals:
    """The size of one component's error at one point, which bounds the supremum from below."""
    pad = target.problem.position_error
    values = {x: Intervals(place, place) for x, place in zip(target.xs, point, strict=True)}
    values |= {t: Intervals(row - pad, row + pad).clamped(0, 1) for t, row in zip(target.ts, nodes.T, strict=True)}
    terms = enclose_arrays(target.kernel, values).clamped(-target.tau.hi, target.tau.hi)
    mean = float((signs[component] * terms.middle).mean())
    spread = float(terms.radius.mean() + target.tau.hi * (len(nodes) + 2) * EPSILON) * SUM_PAD
    approximant = target.mass * Intervals.rounded(mean - spread, mean + spread)
    return abs(component_at(target, component, [Fraction(x) for x in point], tolerance) - approximant)
