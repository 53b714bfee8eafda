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
