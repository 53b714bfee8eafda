"""What is measured on site problems, which are the instances of Theorems 3.1, 4.1 and 4.7 and of Corollary 4.10."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from ....numerics.certified.arb import fraction, precision
from ....numerics.certified.array import Array
from ....numerics.certified.enclosure import enclose
from ....numerics.certified.interval import Interval
from ....numerics.papers.rademacher.finite import Finite
from ....numerics.papers.rademacher.lattice_walks import Walk
from ....numerics.papers.rademacher.radial_kernels import BesselPotential, Radial
from ....numerics.papers.rademacher.site_problem import (
    BITS,
    DRAWS,
    WEIGHT_UNIT,
    Construction,
    SiteProblem,
    between_fractions,
    proof_draws,
)
from ....numerics.papers.rademacher.whole_kernels import DotProduct, Walsh, signed
from ....numerics.search.reference import reference_value
from ....theory.formula.sympy_bridge import from_sympy
from ....theory.papers.rademacher import error_bounds
from ....theory.terms.term import Term
from ...checks.kinds import Growth, Quantity
from ...checks.kinds.bound import Quantities
from . import measures
from .measures import DIGITS

AS_DRAWN = f"So do the proof's own draws, on the average of {DRAWS}."
SHARED_NODES = from_sympy(error_bounds.SHARED_NODES)
_FLOAT_AGREEMENT = 1e-12


@dataclass(frozen=True)
class Least:
    """A problem on Walsh's kernel, for the least error that any nodes and signs can have."""

    problem: SiteProblem

    def describe(self) -> dict[str, str]:
        return self.problem.describe() | {"nodes and signs": "the best"}


@dataclass(frozen=True)
class Accuracy:
    problem: SiteProblem
    epsilon: Fraction

    @staticmethod
    def of(count: Term, problem: SiteProblem, share: Fraction) -> "Accuracy":
        """With enough nodes for `count`, which is (4.3) or (4.24), when epsilon is this share of mass times tau."""
        epsilon, problem = share * problem.mass * fraction(problem.kernel.tau.hi), replace(problem, n=1)
        while True:
            with precision(BITS):
                needed = enclose(count, _sizes(problem) | {"epsilon": Interval.of(epsilon)})
            if needed.hi < problem.n:
                return Accuracy(problem, epsilon)
            problem = replace(problem, n=math.floor(fraction(needed.hi)) + 1)

    def describe(self) -> dict[str, str]:
        return self.problem.describe() | {"epsilon": f"{float(self.epsilon):.6g}"}


Instance = SiteProblem | Least | Accuracy | Finite


def sizes(instance: Instance) -> Mapping[str, int]:
    if isinstance(instance, Finite):
        return {"n": instance.n, "k": len(instance.weights), "sites": len(instance.odds)}
    problem = instance if isinstance(instance, SiteProblem) else instance.problem
    if isinstance(problem.kernel, BesselPotential):
        return {"n": problem.n, "d": problem.kernel.dimension, "r": problem.kernel.r, "sites": problem.kernel.sites}
    return {"n": problem.n, "k": problem.k, "sites": problem.kernel.sites}


def _sizes(problem: SiteProblem) -> dict[str, Interval]:
    with precision(BITS):
        exact = {name: Interval.of(getattr(problem, name)) for name in ("mass", "n", "k")}
    return exact | {"tau": problem.kernel.tau, "R": problem.complexity()}


def compared_walk(walk: Walk) -> dict[str, Quantity]:
    estimates = {"mpmath": walk.reference_distance()}
    return {"one coordinate's term of R_n": Quantity(walk.mean_distance(), estimates, digits=DIGITS, scale=1.0)}


def _cross_checked(problem: SiteProblem, signed_counts: Array) -> dict[str, Quantity]:
    kernel = problem.kernel
    if isinstance(kernel, DotProduct):
        return compared_walk(next(iter(signed(kernel.walks(problem.site_odds, problem.n)))))
    if not isinstance(kernel, Radial):
        return {}
    from ....numerics.search.floats import torch_function

    rows = problem.residuals(signed_counts).reshape(-1, kernel.sites)
    formula, in_numpy = kernel.largest_at_probes(rows)
    estimates = {
        "NumPy": in_numpy,
        "torch": float(torch_function(formula)({})[0]),
        "mpmath": reference_value(formula, digits=DIGITS + 5) or 0.0,
    }
    scale = float(abs(rows).sum(axis=1).max()) * float(kernel.tau.hi)
    with precision(BITS):
        value = enclose(formula)
    return {"the error at a point": Quantity(value, estimates, 0.0, _FLOAT_AGREEMENT * scale, DIGITS, scale)}


def _least(problem: SiteProblem) -> Interval:
    """From Parseval's floor up to the best of the draws, and of the bent nodes where there are n of those."""
    assert isinstance(problem.kernel, Walsh)
    errors, bent = problem.errors(proof_draws(problem)), problem.kernel.bent_sites()
    if bent.sum() == problem.n and (abs(problem.weights) == WEIGHT_UNIT).all():
        errors += problem.errors(bent * problem.weights[None] // WEIGHT_UNIT)
    return between_fractions(problem.rounding_floor(), min(hi for _, hi in errors))


def quantities(construction: Construction, instance: Instance) -> Quantities | None:
    """None if the error may be zero, as such an instance could refute no bound."""
    found = _quantities(construction, instance)
    error = found["error"]
    return None if isinstance(error, Interval) and error.lo <= 0 else found


def _quantities(construction: Construction, instance: Instance) -> Quantities:
    """`error` is the average over the construction's draws, but the least there is on `Least` and `Finite`."""
    if isinstance(instance, Finite):
        return measures.least_error(instance)
    if isinstance(instance, Least):
        return _sizes(instance.problem) | {"error": _least(instance.problem)}
    if isinstance(instance, Accuracy):
        return {**_quantities(construction, instance.problem), "epsilon": instance.epsilon}
    signed_counts = construction(instance)
    lo, hi = (sum(ends, Fraction(0)) / DRAWS for ends in zip(*instance.errors(signed_counts), strict=True))
    found: dict[str, Any] = _sizes(instance) | {"error": between_fractions(lo, hi)}
    if isinstance(instance.kernel, BesselPotential):
        found["h"] = instance.kernel.dimension + 1
    return found | _cross_checked(instance, signed_counts)


def at_some_accuracy(count: Term, construction: Construction, instance: Instance) -> Quantities | None:
    """An instance that has no epsilon gets the least that `count` allows."""
    found = quantities(construction, instance)
    return found if found is None or "epsilon" in found else measures.with_least_accuracy(count, found)


def bent_family(words: str, components_for_each_side: int) -> Growth:
    """On side^2 points, n = side (side - 1)/2 nodes err by at least 1/side, and the bent ones by 1/(side - 1)."""
    halves = {2**half * (2**half - 1) // 2: half for half in range(2, 7)}

    def instance(n: int) -> Least:
        k = max(1, components_for_each_side * 2 ** halves[n])
        return Least(SiteProblem(Walsh(2 * halves[n]), (1,), (WEIGHT_UNIT,), k, n))

    return Growth(f"the best nodes for Walsh's kernel on about 2n points{words}", "n", list(halves), instance, -0.5)
