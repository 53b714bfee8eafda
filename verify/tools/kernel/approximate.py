"""From a problem to its approximation, error and bound."""

import math
from fractions import Fraction
from pathlib import Path

from ....numerics.papers.rademacher import guarantees
from ....numerics.papers.rademacher.construction import Builder, Construction
from ....numerics.papers.rademacher.examined_problem import CERTIFIED_DIMENSIONS, Target
from ....numerics.papers.rademacher.fewest import fewest_nodes
from ....numerics.papers.rademacher.monte_carlo import complexity
from ....numerics.papers.rademacher.problem import Problem
from ....numerics.search.device import torch_device
from ....numerics.search.threads import one_thread
from ....theory.errors import InputError
from ....theory.papers.rademacher.error_bounds import shared_bound
from .approximation import KernelApproximation
from .problem_file import read_kernel_problem

DEFAULT_NODES = 256
MAX_NODES = 100_000
MAX_SIGNS = 2**25
_SEARCH_NODES = 8192
_SEARCH_EFFORT = 0.3
_LEAST_TOLERANCE = 1e-7  # As a share of mass times tau.


@one_thread()
def approximate_kernel(
    problem: Problem | Path | str,
    nodes: int | Fraction | None = None,
    *,
    method: str = "best",
    tolerance: float | Fraction | None = None,
    seed: int = 0,
    device: str = "auto",
) -> KernelApproximation:
    """Build shared nodes and signs for a problem, or for the TOML file that holds one.

    With a `tolerance`, it looks for the fewest nodes that meet it, and `nodes` is the most that it may use.
    """
    location = "" if isinstance(problem, Problem) else str(problem)
    problem = problem if isinstance(problem, Problem) else read_kernel_problem(problem)
    _check_options(problem, nodes, method, tolerance)
    try:
        target = Target(problem)
    except InputError as error:
        raise error.at(location) from None
    builder = Builder(target, seed, torch_device(device))
    if tolerance is None:
        count = int(nodes or DEFAULT_NODES)
        built, met = builder.iid(count) if method == "iid" else builder.best(count), True
    else:
        tolerance = float(min(tolerance, 10**300))
        built, met = _search(builder, method, tolerance, int(nodes or _SEARCH_NODES))
    count = len(built.nodes)
    rademacher = complexity(target, count, seed, builder.device)
    values = guarantees.quantities(target, count, rademacher)
    error = builder.error(built)
    if target.dimension > CERTIFIED_DIMENSIONS:
        error.hi = math.inf
    shared, separate = guarantees.parameter_counts(target, values)
    return KernelApproximation(
        method=method,
        nodes=built.nodes,
        signs=built.signs,
        mass=values["mass"],
        tau=guarantees.as_interval(target.tau),
        error=guarantees.as_interval(error),
        estimate=max(builder.estimate(built), float(error.lo)),
        rademacher=rademacher,
        bound=guarantees.value(shared_bound(), values),
        shared=shared,
        componentwise=separate,
        tolerance=tolerance,
        meets_tolerance=met and (tolerance is None or bool(error.lo <= tolerance)),
        builder=builder,
    )


def _search(builder: Builder, method: str, tolerance: float, most: int) -> tuple[Construction, bool]:
    if tolerance < (least := _LEAST_TOLERANCE * builder.target.scale):
        raise InputError(f"the tolerance is below {least:.2g}, the least that can be certified for this problem")
    build = builder.iid if method == "iid" else lambda count: builder.best(count, _SEARCH_EFFORT, 0.8 * tolerance)
    return fewest_nodes(builder, build, tolerance, most)


def _check_options(
    problem: Problem, nodes: int | Fraction | None, method: str, tolerance: float | Fraction | None
) -> None:
    if method not in ("best", "iid"):
        raise InputError(f"the method must be 'best' or 'iid', not {method!r}")
    most = min(MAX_NODES, MAX_SIGNS // len(problem.weights))
    if nodes is not None and not (1 <= nodes <= most and nodes == int(nodes)):
        raise InputError(f"the number of nodes must be a whole number from 1 to {most:,}, not {nodes}")
    if tolerance is not None and not tolerance > 0:
        raise InputError(f"the tolerance must be positive, not {tolerance}")
