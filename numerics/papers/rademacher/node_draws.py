"""Nodes that follow the density: independent ones, as in the paper's proof, and evenly spread ones.

They are drawn on the CPU, whatever the device that uses them, so that a seed gives the same nodes everywhere.
"""

import numpy as np
import torch

from ....theory.errors import InputError
from ...certified.array import Array
from ...certified.arrays.interval_arrays import between, enclose_arrays, tensor_grid
from .examined_problem import Target

_ENVELOPE_CELLS = 4096
_MAX_BATCH = 2**20
_LEAST_RATE = 1e-3  # The share of proposals that are accepted.


def uniform(generator: torch.Generator, *shape: int) -> Array:
    return torch.rand(shape, generator=generator, dtype=torch.float64)


def sobol(count: int, dimension: int, generator: torch.Generator) -> Array:
    seed = int(uniform(generator, 1).item() * 2**31)
    engine = torch.quasirandom.SobolEngine(dimension, scramble=True, seed=seed)
    return engine.draw(count, dtype=torch.float64)


def even_nodes(target: Target, count: int, generator: torch.Generator, centred: bool = True) -> tuple[Array, Array]:
    """Sobol points, moved to follow a step function near the density; and the density's ratio to that function."""
    nodes = sobol(count, target.dimension, generator)
    if centred and target.dimension == 1:  # On a line nothing is more even than midpoints, here in Sobol's order.
        nodes = (nodes.argsort(0).argsort(0) + 0.5).to(nodes) / count
    axes = [j for j, name in enumerate(target.ts) if name in target.density.free]
    if not axes:
        return nodes, nodes.new_ones(count)
    side = min(1024, max(2, int(2 ** (16 / len(axes)))))
    middles = (torch.arange(side).to(nodes) + 0.5) / side
    centres = nodes.new_full((side ** len(axes), target.dimension), 0.5)
    centres[:, axes] = torch.cartesian_prod(*[middles] * len(axes)).reshape(-1, len(axes))
    mass = float(target.mass.middle)
    heights = target.values(target.density, centres).nan_to_num(0).clamp(min=1e-9 * mass)
    cell = torch.zeros(count, dtype=torch.long)
    for depth, j in enumerate(axes):  # Invert one conditional distribution after another.
        shares = torch.nn.functional.normalize(heights.reshape(side**depth, side, -1).sum(2), p=1, eps=1e-300).flatten()
        ends, level = shares.cumsum(0), cell + nodes[:, j]
        index = torch.searchsorted(ends, level).clamp(cell * side, cell * side + side - 1)
        nodes[:, j] = ((index % side + 1 - (ends[index] - level) / shares[index]) / side).clamp(0, 1)
        cell = index
    return nodes, target.values(target.density, nodes).nan_to_num(0) * heights.mean() / (mass * heights[cell])


class Sampler:
    """Exact sampling on the unit cube, by rejection under a step function that intervals show to cover the density."""

    def __init__(self, target: Target, generator: torch.Generator) -> None:
        self.target, self.generator, self.rate = target, generator, 1.0
        self._axes = [j for j, name in enumerate(target.ts) if name in target.density.free]
        if self._axes:
            self._side = int(_ENVELOPE_CELLS ** (1 / len(self._axes)) + 0.5)
            cells = [between(np.linspace(0, 1, self._side + 1))] * len(self._axes)
            heights = enclose_arrays(target.density, tensor_grid([target.ts[j] for j in self._axes], cells)).hi
            self._heights = torch.from_numpy(heights.clip(0, target.density_bound).ravel())
            self.rate = min(1.0, float(target.mass.middle / self._heights.mean().item()))
            if self.rate < _LEAST_RATE:
                raise InputError("the density is too concentrated to draw from; shrink the box to where it lies")

    def nodes(self, *shape: int) -> Array:
        """Points of shape (*shape, d)."""
        if not self._axes:
            return uniform(self.generator, *shape, self.target.dimension)
        wanted, kept = int(np.prod(shape)), []
        while (missing := wanted - sum(map(len, kept))) > 0:
            kept.append(self._accepted(min(_MAX_BATCH, int(1.05 * missing / self.rate) + 16)))
        return torch.cat(kept)[:wanted].reshape(*shape, -1)

    def _accepted(self, count: int) -> Array:
        cell = torch.multinomial(self._heights, count, replacement=True, generator=self.generator)
        points = uniform(self.generator, count, self.target.dimension)
        for place, j in enumerate(reversed(self._axes)):
            points[:, j] = (points[:, j] + cell // self._side**place % self._side) / self._side
        levels = uniform(self.generator, count) * self._heights[cell]
        return points[levels < self.target.values(self.target.density, points)]

    def signs(self, nodes: Array) -> Array:
        """Independent signs, (..., k, n), whose means are the weights at `nodes`, (..., n, d)."""
        draws = (
            (2 * uniform(self.generator, *nodes.shape[:-1]) - 1 < self.target.values(weight, nodes)).to(torch.int8)
            for weight in self.target.weights
        )
        return 2 * torch.stack(list(draws), dim=-2) - 1
