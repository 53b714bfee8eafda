"""From a problem to its approximation, error and bound."""

import math
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any, overload

from ....numerics.papers.rademacher import guarantees
from ....numerics.papers.rademacher.construction import Builder
from ....numerics.papers.rademacher.examined_problem import Target
from ....numerics.papers.rademacher.fewest import fewest_nodes
from ....numerics.papers.rademacher.kernel_model import KernelModel
from ....numerics.papers.rademacher.monte_carlo import complexity
from ....numerics.papers.rademacher.problem import Problem
from ....numerics.papers.rademacher.reduced_set import Reducer
from ....numerics.search.device import torch_device
from ....numerics.search.threads import one_thread
from ....theory.errors import InputError
from ....theory.papers.rademacher.error_bounds import shared_bound
from .approximation import KernelApproximation
from .compression import KernelCompression
from .problem_file import read_kernel_problem

DEFAULT_NODES = 256
MAX_NODES = 100_000
MAX_SIGNS = 2**25
_SEARCH_NODES = 8192
MODEL_NODES, MAX_MODEL_NODES = 64, 1024
_SEARCH_EFFORT = 0.3
_AIM = 0.8  # Of the tolerance, which leaves room for the width of the certificate.
_LEAST_TOLERANCE = 1e-7  # As a share of mass times tau.


Count = int | Fraction | None
Tolerance = float | Fraction | None


@overload
def approximate_kernel(
    problem: Problem,
    nodes: Count = ...,
    *,
    method: str = ...,
    tolerance: Tolerance = ...,
    seed: int = ...,
    device: str = ...,
) -> KernelApproximation: ...
@overload
def approximate_kernel(
    problem: KernelModel,
    nodes: Count = ...,
    *,
    method: str = ...,
    tolerance: Tolerance = ...,
    seed: int = ...,
    device: str = ...,
) -> KernelCompression: ...
@overload
def approximate_kernel(
    problem: Problem | KernelModel | Path | str,
    nodes: Count = ...,
    *,
    method: str = ...,
    tolerance: Tolerance = ...,
    seed: int = ...,
    device: str = ...,
) -> KernelApproximation | KernelCompression: ...
@one_thread()
def approximate_kernel(
    problem: Problem | KernelModel | Path | str,
    nodes: Count = None,
    *,
    method: str = "best",
    tolerance: Tolerance = None,
    seed: int = 0,
    device: str = "auto",
) -> KernelApproximation | KernelCompression:
    """Build shared nodes for a problem or a fitted model, or for the TOML file that holds one.

    With a `tolerance`, it looks for the fewest nodes that meet it, and `nodes` is the most that it may use.
    """
    location = ""
    if not isinstance(problem, Problem | KernelModel):
        location, problem = str(problem), read_kernel_problem(problem)
    _check_options(problem, nodes, method, tolerance)
    tolerance = None if tolerance is None else float(min(tolerance, 10**300))
    try:
        target = Target(problem if isinstance(problem, Problem) else problem.problem)
    except InputError as error:
        raise error.at(location) from None
    if isinstance(problem, KernelModel):
        return _compression(Reducer(problem, target, seed, torch_device(device)), nodes, method, tolerance)
    return _approximation(Builder(target, seed, torch_device(device)), nodes, method, tolerance, seed)


def _built(
    builder: Any, counts: tuple[int, int], nodes: Count, method: str, tolerance: float | None
) -> tuple[Any, bool]:
    """By a `Builder` or a `Reducer`, and whether it met the tolerance. `counts` stand in for `nodes`."""
    if tolerance is None:
        return (builder.iid if method == "iid" else builder.best)(int(nodes or counts[0])), True
    build = builder.iid if method == "iid" else partial(builder.best, effort=_SEARCH_EFFORT, enough=_AIM * tolerance)
    return fewest_nodes(builder, build, tolerance, int(nodes or counts[1]))


def _compression(builder: Reducer, nodes: Count, method: str, tolerance: float | None) -> KernelCompression:
    built, met = _built(builder, (MODEL_NODES, MAX_MODEL_NODES), nodes, method, tolerance)
    error = builder.error(built)
    return KernelCompression(
        method=method,
        nodes=built.nodes,
        coefficients=built.coefficients,
        error=guarantees.as_interval(error),
        estimate=max(float(builder.probed(built)[1].abs().max()), float(error.lo)),
        tolerance=tolerance,
        meets_tolerance=met and (tolerance is None or bool(error.lo <= tolerance)),
        builder=builder,
    )


def _approximation(
    builder: Builder, nodes: Count, method: str, tolerance: float | None, seed: int
) -> KernelApproximation:
    target = builder.target
    if tolerance is not None and tolerance < (least := _LEAST_TOLERANCE * target.scale):
        raise InputError(f"the tolerance is below {least:.2g}, the least that can be certified for this problem")
    built, met = _built(builder, (DEFAULT_NODES, _SEARCH_NODES), nodes, method, tolerance)
    count = len(built.nodes)
    rademacher = complexity(target, count, seed, builder.device)
    values = guarantees.quantities(target, count, rademacher)
    error = builder.error(built)
    if not builder.certifies:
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


def _check_options(problem: Problem | KernelModel, nodes: Count, method: str, tolerance: Tolerance) -> None:
    if method not in ("best", "iid"):
        raise InputError(f"the method must be 'best' or 'iid', not {method!r}")
    most = MAX_MODEL_NODES if isinstance(problem, KernelModel) else min(MAX_NODES, MAX_SIGNS // len(problem.weights))
    if nodes is not None and not (1 <= nodes <= most and nodes == int(nodes)):
        raise InputError(f"the number of nodes must be a whole number from 1 to {most:,}, not {nodes}")
    if tolerance is not None and not tolerance > 0:
        raise InputError(f"the tolerance must be positive, not {tolerance}")
