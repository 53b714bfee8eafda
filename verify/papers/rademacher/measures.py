"""What is measured on each kind of instance. Only the continuous ones need torch, which is loaded when they come."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from importlib import import_module
from typing import Any

from ....numerics.certified.arb import ball, fraction, precision
from ....numerics.certified.enclosure import enclose
from ....numerics.certified.interval import Interval
from ....numerics.papers.rademacher import binomial_sums
from ....numerics.papers.rademacher.binomial_sums import complexity_of
from ....numerics.papers.rademacher.finite import Finite, mean, quantile
from ....numerics.papers.rademacher.lattice_walks import Walk
from ....theory.terms.term import Term, call, substitute, sym
from ...checks.kinds import Bound, Measurement
from ...checks.kinds.bound import Quantities
from .instances import Block, Digits, Scattered, Triple

DIGITS = 30  # To which mpmath must agree with Arb.
_CONTINUOUS = f"{__package__}.continuous"
WITH_TORCH = ("hypothesis", "torch", _CONTINUOUS)


@dataclass(frozen=True)
class MonteCarloBound(Bound):
    """On a continuous instance R is a confidence interval, so it can support the claim but never refute it."""

    def __call__(self, instance: Any) -> list[Measurement]:
        return [replace(found, certain=not isinstance(instance, Triple)) for found in super().__call__(instance)]


def continuous(name: str, instance: Any) -> Quantities:
    return getattr(import_module(_CONTINUOUS), name)(instance)


def _common(problem: Finite) -> dict[str, Any]:
    complexity = complexity_of(problem.mean_signed_sum(), problem.n)
    return {"R": complexity, "tau": problem.tau, "mass": 1, "n": problem.n, "k": len(problem.weights)}


def least_error(problem: Finite) -> Quantities:
    """The least error of the form (4.23)."""
    return _common(problem) | {"error": problem.best_error()}


def _scattered(instance: Scattered) -> Quantities:
    """The total variation is twice the mass of the sites that get no node."""
    n, sites = instance.n, instance.sites
    walk = Walk.of([(1, 1), (0, sites - 1)], n).with_fair_signs()
    with precision(128):
        complexity = walk.mean_distance() * Interval.of(sites / ball(n).sqrt())
    return {"error": 2 * Fraction(sites - 1, sites) ** n, "R": complexity, "tau": 1, "mass": 1, "n": n, "k": 1}


def mean_error(instance: Finite | Digits | Scattered | Triple) -> Quantities:
    """Of the proof's construction."""
    if isinstance(instance, Scattered):
        return _scattered(instance)
    if isinstance(instance, Triple):
        return continuous("mean_draw", instance)
    if isinstance(instance, Finite):
        return _common(instance) | {"error": mean(instance.iid_law())}
    n, k = instance.n, instance.k
    complexity = complexity_of(binomial_sums.constant_sum(n), n)
    return {"error": binomial_sums.digits_error(n, k), "R": complexity, "tau": 1, "mass": 1, "n": n, "k": k}


def with_every_weight(problem: Finite) -> Finite:
    """One component for each weight with values in {-1, 0, 1}, up to sign, beside its own."""
    every = list(itertools.product((2, 0, -2), repeat=len(problem.odds)))
    return replace(problem, weights=(*problem.weights, *every[: len(every) // 2 + 1]))


def with_signs_plus(problem: Finite) -> Finite:
    return replace(problem, weights=((2,) * len(problem.odds),))


def with_least_accuracy(needed: Term, found: Mapping[str, Any]) -> Quantities:
    """With an epsilon just above the least for which n is the `needed` number of nodes."""
    least = call("sqrt", substitute(needed, {"epsilon": 1}) / sym("n"))
    box = {name: x if isinstance(x, Interval) else Interval.of(x) for name, x in found.items() if name in least.free}
    return {**found, "epsilon": fraction(enclose(least, box).hi) * Fraction(1001, 1000)}


def deviation(instance: Block | dict[str, Any]) -> Quantities:
    """`error` is the deviation that is exceeded with probability at most delta."""
    if isinstance(instance, Block):
        n, risk = instance.n, instance.delta
        error = quantile(binomial_sums.block_law(n, instance.p), risk)
        return {
            "error": error,
            "R": complexity_of(binomial_sums.block_sum(n, instance.p), n),
            "tau": 1,
            "n": n,
            "delta": risk,
        }
    problem, risk = with_signs_plus(instance["class"]), instance["delta"]
    return _common(problem) | {"error": quantile(problem.iid_law(), risk), "delta": risk}


def weighted_complexity(problem: Finite) -> Quantities:
    return _common(problem) | {"R_m": complexity_of(problem.weighted(0).mean_signed_sum(), problem.n)}


def halved_weight(problem: Finite) -> Quantities:
    return weighted_complexity(replace(problem, weights=(tuple(half // 2 for half in problem.weights[0]),)))


def rounding(problem: Finite) -> Quantities:
    return {"rounding": problem.rounding_error(), "R_hat": problem.signed_sum(range(len(problem.odds)))}


def spectrum(problem: Finite) -> Quantities:
    """`l_1` is a Rayleigh quotient, which the largest eigenvalue is no less than."""
    diagonal = [Fraction(row[i], problem.unit) for i, row in enumerate(problem.kernel)]
    rayleigh = max(value * odds for value, odds in zip(diagonal, problem.odds, strict=True)) / sum(problem.odds)
    return {"s_K": enclose(call("sqrt", max(diagonal))), "trace": problem.trace, "l_1": rayleigh, "n": problem.n}


def trace(instance: Finite | Triple) -> Quantities:
    if isinstance(instance, Triple):
        return continuous("trace_quantities", instance)
    return {**_common(instance), **spectrum(instance)}
