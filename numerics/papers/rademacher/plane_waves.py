"""The problem that the tables and figures measure: a Gaussian kernel on the square, with plane waves as weights."""

from dataclasses import dataclass

import torch

from ....theory.papers.rademacher import error_bounds
from ...certified.interval import Interval
from . import guarantees
from .construction import Builder
from .examined_problem import Target
from .iid import iid_draws
from .monte_carlo import complexity
from .problem import Problem

_COMPLEXITY_DRAWS = 4000
_IID_DRAWS = 32


def plane_waves(components: int) -> Problem:
    weights = [
        f"cos({3 * m % 8 + 1}*t1 + {(m // 8 + 5 * m) % 8 - 3}*t2 + {m % 7} + {m // 64}/10)" for m in range(components)
    ]
    return Problem.of([[0, 1], [0, 1]], "exp(-((x1 - t1)^2 + (x2 - t2)^2)/0.08)", 1, weights)


@dataclass(frozen=True)
class Measured:
    complexity: Interval
    bound: Interval
    iid_bound: Interval
    uniform_bound: Interval
    iid_mean: float
    error: Interval
    shared: guarantees.Parameters
    separate: guarantees.Parameters


def measured(components: int, count: int, effort: float, seed: int = 0, device: torch.device | str = "cpu") -> Measured:
    target = Target(plane_waves(components))
    builder = Builder(target, seed, device)
    values = guarantees.quantities(target, count, complexity(target, count, seed, device, _COMPLEXITY_DRAWS))
    shared, separate = guarantees.parameter_counts(target, values)
    return Measured(
        complexity=values["R"],
        bound=guarantees.value(error_bounds.shared_bound(), values),
        iid_bound=guarantees.value(error_bounds.IID_BOUND, values),
        uniform_bound=guarantees.value(error_bounds.UNIFORM_BOUND, values),
        iid_mean=iid_draws(target, count, _IID_DRAWS, builder.generator).average,
        error=guarantees.as_interval(builder.error(builder.best(count, effort))),
        shared=shared,
        separate=separate,
    )
