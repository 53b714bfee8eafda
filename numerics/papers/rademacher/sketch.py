"""A few probe points at which matching the components is nearly as good as matching them everywhere."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import scipy.linalg
import torch

from ....theory.terms.term import Term
from ...certified.array import Array
from ...certified.arrays.interval_arrays import is_slow
from ...search.device import CPU, working_size
from .bases import grid_masses
from .examined_problem import CERTIFIED_DIMENSIONS, Target
from .linear_mesh import LinearMesh, finest_cells
from .node_draws import even_nodes, sobol, uniform
from .polynomial_mesh import PolynomialMesh
from .sup_error import Mesh, component_masses

_CANDIDATES = 4096
_SOBOL_POINTS = 2**15
_CACHED_NUMBERS = 2**16
_FINEST_MODE = 1e-9
_NEGLIGIBLE = 1e-2


@dataclass(frozen=True)
class Sketch:
    """`values` are the components at `probes`, in floats and divided by the mass.

    With a `mixing` matrix, features and residuals are those combinations of the probes that it lists.
    """

    target: Target
    probes: Array
    values: Array
    mixing: Array | None = None

    @property
    def size(self) -> int:
        return len(self.probes if self.mixing is None else self.mixing)

    def features(self, nodes: Array) -> Array:
        """The kernel at the nodes, one column each."""
        return self._mixed(torch.cat([self._kernel(part) for part in nodes.split(self._step)], dim=1))

    def residual(self, nodes: Array, signs: Array) -> Array:
        """One row for each component, of n times the error."""
        parts = zip(nodes.split(self._step), signs.split(self._step, dim=1), strict=True)
        total = sum(self._kernel(part) @ part_signs.to(part).T for part, part_signs in parts)
        return self._mixed(total - len(nodes) * self.values.T).T

    def worst(self, nodes: Array, signs: Array) -> tuple[float, int, Array]:
        """The largest error at a probe, its component and the probe."""
        sizes = self.residual(nodes, signs).abs().nan_to_num(0) * float(self.target.mass.middle) / len(nodes)
        component, probe = divmod(int(sizes.argmax()), self.size)
        return float(sizes[component, probe]), component, self.probes[probe]

    def compressed(self, most: int, reach: int, generator: torch.Generator) -> tuple["Sketch", Array]:
        """The same sum of squares from at most `most` probes, in the modes that matter if `reach` can be matched.

        Also returns the modes: orthonormal columns that take its residuals to those at all the probes.
        """
        most = min(most, len(self.probes))
        points = stretched(sobol(most + most // 2 + 32, self.target.dimension, generator))
        sample = self.features(points.to(self.probes))
        sample[0, 0] += 1e-300  # A kernel may vanish at every point tried.
        # Pivoting on random sums of the kernel picks probes that determine the others.
        mixed = sample @ (uniform(generator, sample.shape[1], most) - 0.5).to(sample)
        factors = scipy.linalg.lu(mixed.cpu().numpy(), p_indices=True, check_finite=False)
        pivots = abs(np.diag(factors[-1]))
        floor = max(_FINEST_MODE * pivots.max(), _NEGLIGIBLE**2 * pivots[min(reach, most - 1) :].max())
        chosen = np.argsort(factors[0])[: 1 + np.flatnonzero(pivots >= floor)[-1]].tolist()
        interpolation = torch.linalg.lstsq(sample[chosen].T, sample.T, driver="gels").solution
        basis, metric = torch.linalg.qr(interpolation.T)
        modes, strengths, _ = torch.linalg.svd(metric @ sample[chosen], full_matrices=False)
        modes = modes[:, strengths >= _NEGLIGIBLE * strengths[min(reach, len(strengths) - 1)]]
        return Sketch(self.target, self.probes[chosen], self.values[:, chosen], modes.T @ metric), basis @ modes

    def weighted(self, modes: Array, weights: Array) -> "Sketch":
        """For a compressed sketch: the sum of squares with these weights on all the probes."""
        root = torch.linalg.cholesky(modes.T @ (weights[:, None] * modes), upper=True)
        return replace(self, mixing=root @ self.mixing)

    @cached_property
    def _step(self) -> int:
        return max(len(self.values), working_size(self.probes.device, _CACHED_NUMBERS) // len(self.probes), 16)

    def _kernel(self, nodes: Array) -> Array:
        return self.target.kernel_values(self.probes[:, None], nodes[None]).nan_to_num(0, 0, 0)

    def _mixed(self, columns: Array) -> Array:
        return columns if self.mixing is None else self.mixing @ columns


def stretched(points: Array) -> Array:
    """Uniform points, moved toward the faces as Chebyshev points are."""
    return (1 - torch.cos(torch.pi * points)) / 2


def _mesh(target: Target) -> Mesh:
    polynomial = PolynomialMesh(target, 1e-9 * float(target.tau.hi))
    if polynomial.remainder <= 1e-2 * target.tau.hi:
        return polynomial
    return LinearMesh(
        target, min(finest_cells(target, 3e7 / target.components), (2**14, 256, 32)[target.dimension - 1])
    )


def dense_sketch(target: Target, generator: torch.Generator, device: torch.device = CPU) -> Sketch:
    """On some thousands of probes."""
    if target.dimension > CERTIFIED_DIMENSIONS:
        probes = stretched(sobol(1024, target.dimension, generator)).to(device)
        return _by_sobol_points(target, target.weights, probes, generator)
    mesh = _mesh(target)
    axes = [torch.from_numpy(basis.points.middle) for basis in mesh.bases]
    grid = torch.cartesian_prod(*axes).reshape(-1, target.dimension)
    # The grid's points are thinned evenly as far as that goes, and then at random.
    stride = max(1, int((len(grid) / _CANDIDATES) ** (1 / target.dimension))) if isinstance(mesh, LinearMesh) else 1
    index = torch.arange(len(grid)).reshape([len(axis) for axis in axes])[(slice(None, None, stride),) * len(axes)]
    index = index.flatten()[uniform(generator, index.numel()).argsort()[: _CANDIDATES + 256]]
    values = torch.cat([mesh.apply(masses).flatten(1)[:, index] for _, masses, _ in component_masses(target, mesh)])
    return Sketch(target, grid[index].to(device), values.to(device) / float(target.mass.middle))


def plane_probes(point: Array) -> tuple[Array, Array]:
    """One side of a regular grid in the first two coordinates, and its points, with the others as in `point`."""
    shown = min(len(point), 2)
    side = torch.linspace(0, 1, (1025, 65)[shown - 1], dtype=torch.float64)
    probes = point.repeat(len(side) ** shown, 1)
    probes[:, :shown] = torch.cartesian_prod(*[side] * shown).reshape(-1, shown)
    return side, probes


def plane_sketch(target: Target, component: int, point: Array) -> Sketch:
    """One component at the `plane_probes`."""
    side, probes = plane_probes(point)
    if target.dimension > CERTIFIED_DIMENSIONS:
        return _by_sobol_points(target, [target.weights[component]], probes, torch.Generator().manual_seed(0))
    mesh = _mesh(target)
    values = mesh.apply(torch.from_numpy(grid_masses(target.models[component], mesh.bases)[0])).numpy()
    for j, basis in enumerate(mesh.bases):
        values = values.reshape(basis.size, -1).T @ basis.at((side if j < 2 else point[j : j + 1]).numpy())
    return Sketch(target, probes, torch.from_numpy(values.reshape(1, -1)) / float(target.mass.middle))


def _by_sobol_points(target: Target, weights: Sequence[Term], probes: Array, generator: torch.Generator) -> Sketch:
    count = _SOBOL_POINTS // (16 if is_slow(target.kernel) else 1)
    nodes, ratio = (x.to(probes) for x in even_nodes(target, count, generator))
    empty, total = Sketch(target, probes, probes.new_zeros((len(weights), 1))), 0
    for part, shares in zip(nodes.split(4096), ratio.split(4096), strict=True):
        total += empty.residual(part, torch.stack([target.values(weight, part) * shares for weight in weights]))
    return Sketch(target, probes, total / count)
