"""What is measured on the continuous instances. This is where torch comes in."""

import itertools
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np
import torch

from ....numerics.certified.arb import precision
from ....numerics.certified.array import Array
from ....numerics.certified.arrays.cubature import integral
from ....numerics.certified.arrays.interval_arrays import Intervals, between, enclose_arrays, tensor_grid
from ....numerics.certified.enclosure import enclose
from ....numerics.certified.interval import Interval
from ....numerics.papers.rademacher import guarantees, linear_quadratic
from ....numerics.papers.rademacher.construction import Builder
from ....numerics.papers.rademacher.examined_problem import Target
from ....numerics.papers.rademacher.guarantees import as_interval
from ....numerics.papers.rademacher.iid import Draws, iid_draws
from ....numerics.papers.rademacher.monte_carlo import complexity
from ....numerics.papers.rademacher.problem import Problem
from ....numerics.papers.rademacher.sketch import plane_sketch
from ....numerics.papers.rademacher.sup_error import sup_error
from ....numerics.search.reference import reference_value
from ....theory.terms.term import Term, add, call, num, substitute, sym
from ...checks.kinds import Quantity
from ...checks.kinds.bound import Quantities
from .instances import Triple
from .measures import DIGITS

_COMPLEXITY_DRAWS = 2000
_IID_DRAWS = 200
_BITS = 224
# How near torch's value of the error at a point must be to Arb's, as a share of mass times tau.
_AGREEMENT = 1e-6
_T = sym("t1")


@lru_cache(maxsize=8)
def _sampled(triple: Triple) -> tuple[Target, dict[str, Interval], Draws]:
    target = Target(triple.problem)
    values = guarantees.quantities(target, triple.n, complexity(target, triple.n, samples=_COMPLEXITY_DRAWS))
    return target, values, iid_draws(target, triple.n, _IID_DRAWS, torch.Generator().manual_seed(0))


def mean_draw(triple: Triple) -> Quantities:
    """`error` is a confidence interval for the mean error of the proof's construction."""
    target, values, draws = _sampled(triple)
    return {**values, "error": as_interval(draws.mean), **_three_ways(triple, target, draws)}


def _three_ways(triple: Triple, target: Target, draws: Draws) -> dict[str, Quantity]:
    """The last component's error, at the point where torch finds it largest, by Arb, torch and mpmath."""
    last, nodes, signs = target.components - 1, torch.from_numpy(draws.nodes), torch.from_numpy(draws.signs[-1:])
    line = plane_sketch(target, last, nodes[0])
    errors = line.residual(nodes, signs)[0] * float(target.mass.middle) / triple.n
    worst = int(errors.abs().argmax())
    x, problem = Fraction(line.probes[worst].item()), target.problem
    section = substitute(problem.kernel, {"x1": x})
    breaks = sorted({x, *(Fraction(j, 4) for j in range(5))})
    integrand = section * problem.weights[last] * problem.density
    component = add(*(call("Integral", integrand, _T, lo, hi) for lo, hi in itertools.pairwise(breaks)))
    terms = zip(draws.signs[-1].tolist(), draws.nodes[:, 0].tolist(), strict=True)
    total = add(*(sign * substitute(section, {"t1": Fraction(node)}) for sign, node in terms))
    gap = call("Integral", problem.density, _T, 0, 1) * total / triple.n - component
    with precision(_BITS):
        enclosure = enclose(gap)
    estimates = {"torch": float(errors[worst]), "mpmath": reference_value(gap, digits=DIGITS + 3) or 0.0}
    return {
        "the error at a point": Quantity(enclosure, estimates, 0.0, _AGREEMENT * target.scale, DIGITS, target.scale)
    }


def trace_quantities(triple: Triple) -> Quantities:
    """For a kernel that is largest on its diagonal."""
    target = Target(triple.problem)
    diagonal = integral(substitute(target.kernel, {"x1": _T}) * target.density, target.ts, 1e-9, 10**4)
    return {
        "R": as_interval(complexity(target, triple.n, samples=_COMPLEXITY_DRAWS)),
        "s_K": enclose(call("sqrt", sym("tau")), {"tau": as_interval(target.tau)}),
        "trace": as_interval(diagonal / target.mass),
    }


def binarised(triple: Triple) -> Quantities:
    """The construction of Lemma 4.6 on n equal cells: the sign is 1 on the first part of each, and -1 on the rest."""
    target, breaks = Target(triple.problem), np.arange(triple.n + 1) / triple.n
    steps = []
    for j, split in enumerate(_splits(target, breaks)):
        start = Fraction(j, triple.n)
        steps += [_step(start) if j else num(1), -_step(max(start, Fraction(split)))]
    halved_gap = (target.weights[0] - (2 * add(*steps) - 1)) / 2
    difference = Target(Problem(target.problem.domain, 2 * target.kernel, target.density, (halved_gap,)))
    error = sup_error(difference, np.zeros((1, 1)), np.zeros((1, 1), dtype=np.int8))
    return {"error": as_interval(error), "mass": as_interval(target.mass), "eta": _oscillation(target, breaks)}


def _step(place: Fraction) -> Term:
    """0 before the place and 1 from there on, within [0, 1]."""
    return call("floor", (_T - place) / 2 + 1)


def _splits(target: Target, breaks: Array) -> list[float]:
    """In each cell, the point before which the density has the mass (cell's mass + c)/2 that (4.16) asks for."""
    edges = torch.from_numpy(np.linspace(breaks[:-1], breaks[1:], 4097, axis=1))
    middles = (edges[:, 1:] + edges[:, :-1])[..., None] / 2
    density = target.values(target.density, middles)
    wanted = (density * (1 + target.values(target.weights[0], middles))).sum(1) / 2
    reached = torch.nn.functional.pad(density.cumsum(1), (1, 0))
    return [float(np.interp(*row)) for row in zip(wanted.numpy(), reached.numpy(), edges.numpy(), strict=True)]


def _oscillation(target: Target, breaks: Array) -> Interval:
    """The largest oscillation (4.12) of the kernel on a pair of cells."""
    cells, names = len(breaks) - 1, target.xs + target.ts
    parts = between(np.linspace(0, 1, 32 * cells + 1))
    ends = []
    for axis in (Intervals(parts.middle, parts.middle), Intervals.rounded(parts.lo, parts.hi)):
        values = enclose_arrays(target.kernel, tensor_grid(names, [axis] * 2))
        lo, hi = (end.reshape(cells, 32, cells, 32) for end in (values.lo, values.hi))
        ends.append(((lo.max((1, 3)) - hi.min((1, 3))).max(), (hi.max((1, 3)) - lo.min((1, 3))).max()))
    return as_interval(Intervals.rounded(max(ends[0][0], 0.0), ends[1][1]))


@lru_cache(maxsize=16)
def _stage_target(time: int) -> Target:
    return Target(linear_quadratic.stages()[time].problem)


def approximate_gains(method: str, n: int, seed: int) -> list[Any]:
    builders = [Builder(_stage_target(time), seed + time) for time in range(len(linear_quadratic.stages()))]
    built = [builder.iid(n) if method == "iid" else builder.best(n, effort=0.02) for builder in builders]
    return [
        stage.approximate_gain(one.nodes, one.signs)
        for stage, one in zip(linear_quadratic.stages(), built, strict=True)
    ]


def policy_error(gains: list[Any]) -> Fraction:
    """The largest sup error among the stages, exactly."""
    pairs = zip(gains, linear_quadratic.stages(), strict=True)
    return max(linear_quadratic.exact(linear_quadratic.largest_on_square(gain - stage.gain)) for gain, stage in pairs)


def policy_quantities(instance: dict[str, Any]) -> Quantities:
    """Each stage's two components share their nodes. Everything after the choice of nodes is exact."""
    gains = approximate_gains(instance["method"], instance["n"], instance["seed"])
    return {
        "lost": linear_quadratic.lost_value(gains, (instance["x1"], instance["x2"])),
        "error": policy_error(gains),
        "factor": linear_quadratic.loss_factor(),
    }
