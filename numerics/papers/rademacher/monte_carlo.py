"""The Rademacher complexity (2.3) of a kernel's sections under the density's law, by Monte Carlo."""

import math
from dataclasses import dataclass

import torch

from ...certified.array import Array
from ...certified.arrays.interval_arrays import is_slow
from ...search.device import CPU, working_size
from .examined_problem import CERTIFIED_DIMENSIONS, Target
from .node_draws import Sampler, sobol
from .polynomial_mesh import PolynomialMesh
from .sketch import stretched
from .sup_error import Mesh, mesh_for

CONFIDENCE = 0.999
_WORK = 4e10  # Floating-point operations: a second or two on one core.
_LEAST_SAMPLES, _MOST_SAMPLES = 200, 100_000
_PROPOSAL_COST = 500
_PROBES = 64
_OVERSAMPLING = (32, 12, 4)  # By dimension.
_MESH_POINTS = 2**16
ACCURACY = 0.004
_BLOCK = 2**20  # Elements in a working array that stays in a CPU's cache.


@dataclass(frozen=True)
class Complexity:
    """R_n lies between `lo` and `hi` with probability `confidence`, over the draws."""

    lo: float
    hi: float
    samples: int
    confidence: float = CONFIDENCE


class Suprema:
    """Brackets sup_x |sum of signs_i K(x, t_i)|/sqrt(n) for batches of draws, to about `accuracy` times tau."""

    def __init__(
        self, target: Target, count: int, generator: torch.Generator, accuracy: float, device: torch.device = CPU
    ) -> None:
        self.target, self.count, self.device, self.sampler = target, count, device, Sampler(target, generator)
        self.mesh: Mesh | None = None
        d = target.dimension
        self.oversampling = _OVERSAMPLING[min(d, CERTIFIED_DIMENSIONS) - 1]
        if d <= CERTIFIED_DIMENSIONS:
            goal = accuracy * float(target.tau.hi) / 4
            self.mesh = mesh_for(target, goal, self.sampler.nodes(1, count), count**-0.5, 0.0, _MESH_POINTS)
        else:
            self._spread = stretched(sobol(_PROBES, d, generator)).to(device)

    @property
    def cost(self) -> float:
        """Of one draw, in floating-point operations."""
        if self.mesh is None:
            return 20 * self.target.kernel.size * (30 if is_slow(self.target.kernel) else 1) * 2 * _PROBES * self.count
        sizes, d = [basis.size for basis in self.mesh.bases], self.target.dimension
        grid = math.prod(sizes)
        if isinstance(self.mesh, PolynomialMesh):
            fine = grid * self.oversampling**d * (2 * sizes[0] + 30)
            return self.count * (2 * grid + 100 * sum(sizes)) + fine + 2 * grid * self.mesh.row_length
        return self.count * 400 * 2**d + (4 * grid**2 if self.target.profile is None else 2000 * 2**d * grid)

    def draw(self, samples: int) -> tuple[Array, Array]:
        """The lower and the upper ends."""
        width = 2 * _PROBES if self.mesh is None else sum(basis.degree + 1 for basis in self.mesh.bases)
        grid = 0 if self.mesh is None else math.prod(2 * basis.size for basis in self.mesh.bases)
        # The draws come in the same blocks on any device. A GPU takes several blocks at once.
        block = max(1, _BLOCK // max(self.count * width, grid))
        blocks = [min(block, samples - start) for start in range(0, samples, block)]
        together = max(1, working_size(self.device, _BLOCK) // (block * max(self.count * width, grid)))
        ends = []
        for start in range(0, len(blocks), together):
            drawn = zip(*map(self._block, blocks[start : start + together]), strict=True)
            ends.append(self.bracket(*(torch.cat(parts).to(self.device) for parts in drawn)))
        return torch.cat([lo for lo, _ in ends]), torch.cat([hi for _, hi in ends])

    def _block(self, samples: int) -> tuple[Array, Array]:
        nodes = self.sampler.nodes(samples, self.count)
        return nodes, nodes.new_empty(nodes.shape[:2]).random_(2, generator=self.sampler.generator).mul_(2).sub_(1)

    def bracket(self, nodes: Array, signs: Array) -> tuple[Array, Array]:
        """For `nodes` (batch, n, d) and `signs` (batch, n). Past three dimensions the upper end is the trivial one."""
        weight, tau = self.count**-0.5, float(self.target.tau.hi)
        if self.mesh is None:
            probes = torch.cat([nodes[:, :_PROBES], self._spread.expand(len(nodes), -1, -1)], dim=1)
            sums = self.target.kernel_values(probes[:, :, None], nodes[:, None]).nan_to_num(0) @ signs[..., None]
            lower = weight * sums.abs().flatten(1).amax(1)
            return lower, torch.full_like(lower, tau / weight)
        largest, factor = self.mesh.extremes(
            self.mesh.apply(self.mesh.spread(nodes, signs[:, None])), self.oversampling
        )
        slack = self.mesh.remainders(nodes, weight, 0.0) + 1e-7 * tau  # The second term is for rounding.
        return (weight * largest - slack).clamp(min=0), (weight * factor * largest + slack).clamp(max=tau / weight)


def complexity(
    target: Target, count: int, seed: int = 0, device: torch.device | str = "cpu", samples: int | None = None
) -> Complexity:
    """The confidence needs no normal approximation, and the interval allows for the supremum over all of the box."""
    # With few samples, a finer supremum would not show in the interval.
    accuracy = max(ACCURACY, 2 / math.sqrt(samples or math.inf))
    suprema = Suprema(target, count, torch.Generator().manual_seed(seed), accuracy, torch.device(device))
    affordable = _WORK / (suprema.cost + count * _PROPOSAL_COST / suprema.sampler.rate)
    samples = samples or int(min(max(affordable, _LEAST_SAMPLES), _MOST_SAMPLES))
    lower, upper = suprema.draw(samples)
    tau = float(target.tau.hi)
    lo, hi = float(lower.mean()) - _deviation(lower, count, tau), float(upper.mean()) + _deviation(upper, count, tau)
    return Complexity(max(lo, 0.0), min(hi, tau * math.sqrt(count)), samples)


def _deviation(ends: Array, count: int, tau: float) -> float:
    """One side of the interval, by the smaller of two bounds that share its risk."""
    samples, risk = len(ends), (1 - CONFIDENCE) / 4
    # McDiarmid, for the true suprema: each of the n*samples nodes, with its sign, moves one by 2 tau/sqrt(n) at most.
    by_differences = tau * math.sqrt(2 * math.log(1 / risk) / samples)
    # The empirical Bernstein bound of Maurer and Pontil (2009), for ends that lie in [0, tau sqrt(n)].
    level = math.log(2 / risk)
    by_variance = math.sqrt(2 * float(ends.var()) * level / samples) + 7 * tau * count**0.5 * level / (
        3 * (samples - 1)
    )
    return min(by_differences, by_variance)
