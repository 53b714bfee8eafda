"""An analytic kernel as a polynomial in x and t, with a certified remainder."""

import math
from collections.abc import Sequence
from functools import cached_property, lru_cache, reduce
from typing import Any

import numpy as np
import torch

from ....theory.terms.term import Term
from ...certified.array import Array
from ...certified.arrays.cubature import independent_factors
from ...certified.arrays.ellipse_arrays import MANY_RHOS, Decay, decay
from ...certified.arrays.interval_arrays import EPSILON, Intervals, enclose_arrays, is_slow, tensor_grid
from ...search.device import Resident, working_size
from .bases import Chebyshev, chebyshev_values
from .examined_problem import Target

CHUNK = 2**21  # Elements in a working array.
_MAX_DEGREE = 400
_MAX_GRID = 150_000
_MAX_MATRIX = 30_000_000


@lru_cache(maxsize=8)
def _decays(kernel: Term, names: tuple[str, ...]) -> list[Decay]:
    return [decay(kernel, dict.fromkeys(names, Intervals(0.0, 1.0)), name, MANY_RHOS) for name in names]


class PolynomialMesh:
    """`remainder` bounds the kernel's distance from its interpolant: at most `goal` if the budget allows."""

    def __init__(self, target: Target, goal: float) -> None:
        self.target = target
        blocks = [{x, t} for x, t in zip(target.xs, target.ts, strict=True)]
        # A Gaussian, for one, is a product over the axes, and then needs only one small matrix for each.
        self._factors = [
            (factor, [j for j, block in enumerate(blocks) if block & factor.free])
            for factor in independent_factors(target.kernel, blocks)
        ]
        used = {j for _, axes in self._factors for j in axes}
        self._factors[0][1].extend(set(range(len(blocks))) - used)
        decays = _decays(target.kernel, (*target.xs, *target.ts))
        degrees, self.remainder = [1] * len(blocks), math.inf
        while all(np.isfinite(found.sizes).any() for found in decays):
            self.bases = [Chebyshev(degree) for degree in degrees]
            errors = self._errors(decays)
            self.remainder, worst = sum(errors), int(np.argmax(errors))
            degrees[worst] += 1 + degrees[worst] // 32
            if self.remainder <= goal or not self._affordable(degrees):
                break

    def _errors(self, decays: Sequence[Decay]) -> list[float]:
        """Interpolating one variable after another, each error passes through the interpolations before it."""
        errors, gain = [0.0] * len(self.bases), 1.0
        for i, found in enumerate(decays):
            basis = self.bases[i % len(errors)]
            errors[i % len(errors)] += gain * 2 * float(found.truncation(basis.degree))
            gain *= basis.lebesgue
        return errors

    def _affordable(self, degrees: Sequence[int]) -> bool:
        entries = sum(
            math.prod(degrees[j] + 1 for j in axes) ** 2 * (300 if is_slow(factor) else 1)
            for factor, axes in self._factors
        )
        return max(degrees) <= _MAX_DEGREE and math.prod(degrees) <= _MAX_GRID and entries <= _MAX_MATRIX

    @cached_property
    def _matrices(self) -> tuple[list[Resident], float]:
        """Each factor on the grid, and a bound on the error in the kernel's values that their product gives."""
        matrices, exact, inexact = [], 1.0, 0.0
        for factor, axes in self._factors:
            names = [names[j] for names in (self.target.xs, self.target.ts) for j in axes]
            grid = tensor_grid(names, [self.bases[j].points for j in axes] * 2)
            matrix, radius = np.empty([self.bases[j].size for j in axes] * 2), 0.0
            step = max(1, 2**16 // matrix[0].size)
            for rows in (slice(start, start + step) for start in range(0, len(matrix), step)):
                first = grid[names[0]].rearranged(lambda end, rows=rows: end[rows])
                values = enclose_arrays(factor, grid | {names[0]: first})
                matrix[rows], radius = values.middle, max(radius, float(values.radius.max()))
            size = float(max(matrix.max(), -matrix.min()))
            radius += size * (math.isqrt(matrix.size) + 2) * EPSILON
            exact, inexact = exact * size, inexact * (size + radius) + exact * radius
            matrices.append(Resident(torch.from_numpy(matrix)))
        return matrices, inexact

    @property
    def row_length(self) -> int:
        """The multiplications that `apply` makes for each grid point."""
        return sum(math.prod(self.bases[j].size for j in axes) for _, axes in self._factors)

    @property
    def kernel_rounding(self) -> float:
        """The error of `apply`, for each unit of mass."""
        return self._matrices[1]

    def spread(self, nodes: Array, signs: Array) -> Array:
        """The grid's masses, (batch, k, *grid), for `nodes` (batch, n, d) and `signs` (batch, k, n)."""
        sizes = [signs.shape[1], *(basis.size for basis in self.bases)]
        # The factors are multiplied out in two groups, so that the sum over the nodes is one matrix product.
        split = min(range(1, len(sizes)), key=lambda i: math.prod(sizes[:i]) + math.prod(sizes[i:]))
        room = working_size(nodes.device, CHUNK)
        step = max(64, room // (len(nodes) * (math.prod(sizes[:split]) + math.prod(sizes[split:]))))
        total = nodes.new_zeros((len(nodes), math.prod(sizes[:split]), math.prod(sizes[split:])))
        for part, part_signs in zip(nodes.split(step, dim=1), signs.split(step, dim=2), strict=True):
            factors = [part_signs.to(nodes.dtype)]
            factors += [
                chebyshev_values(part[..., j], basis.degree).transpose(0, 1) for j, basis in enumerate(self.bases)
            ]
            total.baddbmm_(reduce(_row_products, factors[:split]), reduce(_row_products, factors[split:]).mT)
        return _along_axes(total.reshape(-1, *sizes), [_from_moments(basis, nodes.device) for basis in self.bases])

    def spread_rounding(self, nodes: int, position_error: float) -> float:
        """The l1 error of `spread` for each unit of mass: from the basis, and from summing each moment."""
        basis_error = sum(basis.rounding(position_error) for basis in self.bases)
        summing = (nodes + 8 + sum(basis.size for basis in self.bases)) * EPSILON
        return (
            math.prod(b.lebesgue for b in self.bases) * basis_error
            + math.prod(2 * b.size for b in self.bases) * summing
        )

    def apply(self, masses: Array) -> Array:
        """The kernel's sums against the masses, on the same grid. The grid's axes come last."""
        first = masses.ndim - len(self.bases)
        for matrix, (_, axes) in zip(self._matrices[0], self._factors, strict=True):
            places, last = [first + j for j in axes], list(range(-len(axes), 0))
            summed: Any = (places, last)
            masses = torch.tensordot(masses, matrix.on(masses.device), summed).movedim(last, places)
        return masses

    def extremes(self, values: Array, oversampling: int) -> tuple[Array, float]:
        """The largest size of each interpolant on a finer grid, and the factor by which its supremum may exceed that.

        The factor is Ehlich and Zeller's: 1/cos(pi*degree/(2*steps)) for each axis.
        """
        matrices = [_refinement(basis, oversampling, values.device) for basis in self.bases]
        rows = values.reshape(-1, *(basis.size for basis in self.bases))
        step = max(1, working_size(values.device, CHUNK // 8) // math.prod(map(len, matrices)))
        largest = []
        for part in rows.split(step):
            fine = _along_axes(part, matrices).flatten(1)
            largest.append(torch.maximum(fine.amax(1), -fine.amin(1)))
        curved = sum(basis.degree > 1 for basis in self.bases)
        return torch.cat(largest), (1 + 1e-9) / math.cos(math.pi / (2 * oversampling)) ** curved

    def remainders(self, nodes: Array, weight: float | Array, density_bound: float) -> Array:
        """Bounds the remainder's integral against `weight` at each node plus `density_bound` times the density."""
        total = total_weight(nodes, weight) + density_bound * self.target.variation
        return nodes.new_full(nodes.shape[:1], self.remainder * total)


def total_weight(nodes: Array, weight: float | Array) -> float:
    """Of one batch's nodes, which have one weight for all or one each."""
    return float(weight.sum()) if torch.is_tensor(weight) else weight * nodes.shape[1]


@lru_cache(maxsize=64)
def _refinement(basis: Chebyshev, oversampling: int, device: torch.device) -> Array:
    return torch.as_tensor(basis.at(Chebyshev(basis.degree * oversampling).points.middle).T, device=device)


@lru_cache(maxsize=64)
def _from_moments(basis: Chebyshev, device: torch.device) -> Array:
    return torch.as_tensor(basis.from_moments, device=device)


def _row_products(a: Array, b: Array) -> Array:
    return (a[:, :, None] * b[:, None]).flatten(1, 2)


def _along_axes(values: Array, matrices: Sequence[Array]) -> Array:
    """Apply one matrix to each of the last axes."""
    for place, matrix in zip(range(-1, -len(matrices) - 1, -1), reversed(matrices), strict=True):
        before, after = values.shape[:place], values.shape[values.ndim + place + 1 :]
        product = values @ matrix.T if place == -1 else matrix @ values.reshape(-1, values.shape[place], after.numel())
        values = product.reshape(*before, len(matrix), *after)
    return values
