"""What the paper's theorems promise for a problem."""

import math
from dataclasses import dataclass
from typing import Any

import torch

from ....theory.formula.sympy_bridge import from_sympy
from ....theory.papers.rademacher import error_bounds
from ...certified.arb import arb, precision
from ...certified.arrays.interval_arrays import Intervals
from ...certified.enclosure import enclose
from ...certified.interval import Interval
from .examined_problem import Target
from .monte_carlo import Complexity
from .node_draws import even_nodes


def as_interval(ends: Intervals | Complexity) -> Interval:
    return Interval(arb(float(ends.lo)), arb(float(ends.hi)))


def quantities(target: Target, count: int, complexity: Complexity) -> dict[str, Interval]:
    """The symbols of `theory.rademacher.bounds`. Any bound on the kernel may serve as tau."""
    return {
        "mass": as_interval(target.mass),
        "tau": Interval.of(float(target.tau.hi)),
        "R": as_interval(complexity),
        "n": Interval.of(count),
        "k": Interval.of(target.components),
    }


def value(expression: Any, values: dict[str, Interval]) -> Interval:
    with precision(64):
        return enclose(from_sympy(expression), values)


@dataclass(frozen=True)
class Parameters:
    nodes: int
    reals: int
    bits: int


def parameter_counts(target: Target, values: dict[str, Interval]) -> tuple[Parameters, Parameters]:
    """For shared nodes, and for separate nodes that (4.3) asks for to reach the error that (4.18) promises.

    R is taken at the middle of its interval, and to be the same for each component's own law and count.
    """
    count, d = round(float(values["n"].lo)), target.dimension
    values = values | {"R": Interval.of(values["R"].ball.mid())}
    values["epsilon"] = value(error_bounds.shared_bound(), values)
    for_all_the_mass = float(value(error_bounds.scalar_nodes(), values).lo)
    separate = sum(math.ceil(for_all_the_mass * share**2 - 1e-6) for share in _shares_of_the_mass(target))
    return Parameters(count, count * d, count * target.components), Parameters(separate, separate * d, separate)


def _shares_of_the_mass(target: Target) -> list[float]:
    """Estimates of ||lambda_m||/||lambda||."""
    points, ratio = even_nodes(target, 2**13, torch.Generator().manual_seed(0))
    return [float(target.values(weight, points).nan_to_num(0).abs() @ ratio / ratio.sum()) for weight in target.weights]
