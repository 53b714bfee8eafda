"""The proof's construction, drawn many times at once."""

import math
from dataclasses import dataclass

import torch

from ...certified.array import Array
from ...certified.arrays.interval_arrays import Intervals
from .examined_problem import Target
from .monte_carlo import CONFIDENCE
from .node_draws import Sampler
from .polynomial_mesh import CHUNK
from .sup_error import component_masses, mesh_for

_OVERSAMPLING = 16


@dataclass(frozen=True)
class Draws:
    """`mean` holds the expected sup error with `CONFIDENCE`. The best draw has `nodes`, on the cube, and `signs`."""

    mean: Intervals
    average: float
    nodes: Array
    signs: Array


def iid_draws(target: Target, count: int, samples: int, generator: torch.Generator) -> Draws:
    sampler, weight = Sampler(target, generator), float(target.mass.middle) / count
    goal = 0.002 * target.scale / math.sqrt(count)
    mesh = mesh_for(target, goal, sampler.nodes(1, count), weight, target.weight_bound, 2**18 / target.components)
    masses = torch.cat([part for _, part, _ in component_masses(target, mesh)]).to(generator.device)
    errors, slacks, best, factor = [], [], (math.inf, masses, masses), 1.0
    step = max(1, CHUNK // max(masses.numel(), count * target.components))
    for start in range(0, samples, step):
        nodes = sampler.nodes(min(step, samples - start), count)
        signs = sampler.signs(nodes)
        largest, factor = mesh.extremes(
            mesh.apply(masses - weight * mesh.spread(nodes, signs)), _OVERSAMPLING // target.dimension
        )
        errors.append(largest.reshape(len(nodes), -1).amax(1))
        slacks.append(mesh.remainders(nodes, weight, target.weight_bound))
        i = int(errors[-1].argmin())
        best = min(best, (float(errors[-1][i]), nodes[i], signs[i]), key=lambda entry: entry[0])
    average, slack = float(torch.cat(errors).mean()), float(torch.cat(slacks).mean())
    slack += float(target.tau.hi) * max(model.error for model in target.models) + 1e-7 * target.scale
    # McDiarmid: a node with its signs moves the error by at most 2 tau mass/n.
    slack += target.scale * math.sqrt(2 * math.log(2 / (1 - CONFIDENCE)) / (count * samples))
    mean = Intervals(max(average - slack, 0.0), factor * average + slack)
    return Draws(mean, average, best[1].cpu().numpy(), best[2].cpu().numpy())


def screened(parameters: Array, count: int, components: int, samples: int = 24) -> dict[str, Array]:
    """Rough values of `error` and `R`, with gradients, for rows of (width, growth, frequency, phase).

    The kernel is exp(-((x - t)/width)^2) on [0, 1], the density is proportional to exp(growth*t) with mass 1, and
    weight m is cos((m + 1)*frequency*t + phase). All rows share their random numbers.
    """
    generator = torch.Generator().manual_seed(0)
    levels, coins = (
        torch.rand((samples, rows, count), generator=generator).to(parameters) for rows in (1, components + 1)
    )
    width, growth, frequency, phase = parameters.T[..., None, None, None]
    grid, orders = torch.linspace(0, 1, 17).to(parameters)[:, None], torch.arange(1, components + 1).to(parameters)

    def sections(levels: Array) -> tuple[Array, Array]:
        t = torch.log1p(levels * torch.expm1(growth)) / growth
        return torch.exp(-(((grid - t) / width) ** 2)), torch.cos(orders[:, None] * frequency * t + phase)

    kernel, weights = sections((torch.arange(64).to(parameters) + 0.5) / 64)
    exact = weights @ kernel.mT / 64
    kernel, weights = sections(levels)
    signs = torch.where(2 * coins[:, 1:] - 1 < weights, 1.0, -1.0).to(parameters)
    error = (signs @ kernel.mT / count - exact).abs().amax((2, 3)).mean(1)
    sums = torch.where(coins[:, :1] < 0.5, 1.0, -1.0).to(parameters) @ kernel.mT
    return {"error": error, "R": sums.abs().amax((2, 3)).mean(1) / math.sqrt(count)}
