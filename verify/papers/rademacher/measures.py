"""What is measured on each kind of instance. Only the continuous ones need torch, which is loaded when they come."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from importlib import import_module
from typing import Any

from ....numerics.certified.arb import fraction
from ....numerics.certified.enclosure import enclose
from ....numerics.certified.interval import Interval
from ....numerics.papers.rademacher import binomial_sums
from ....numerics.papers.rademacher.binomial_sums import complexity_of
from ....numerics.papers.rademacher.finite import Finite, mean, quantile
from ....theory.terms.claim import Claim
from ....theory.terms.term import Term, call, substitute
from ...checks.kinds import Bound, Measurement, Screen
from ...checks.kinds.bound import Quantities
from .instances import Block, Digits, Triple

_CONTINUOUS = f"{__package__}.continuous"
WITH_TORCH = ("hypothesis", "torch", _CONTINUOUS)
_SCREEN_NODES = 12
# Width, growth, frequency and phase, as `numerics.rademacher.iid.screened` takes them.
_SCREEN_BOX = ((0.1, -4.0, 0.0, 0.0), (1.5, -0.01, 4.0, 6.3))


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


def least_error(instance: Finite | Triple) -> Quantities:
    """The least error of the form (4.23), or on a continuous instance the least that was found."""
    if isinstance(instance, Triple):
        return continuous("best_draw", instance)
    return _common(instance) | {"error": instance.best_error()}


def mean_error(instance: Finite | Digits | Triple) -> Quantities:
    """Of the proof's construction."""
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


def at_the_least_accuracy(needed: Term, instance: Finite | Triple) -> Quantities:
    """With an epsilon just above the least for which the instance has the `needed` number of nodes."""
    found = least_error(instance)
    box = {name: x if isinstance(x, Interval) else Interval.of(x) for name, x in found.items() if name in needed.free}
    least = enclose(call("sqrt", substitute(needed, {"epsilon": 1}) / instance.n), box)
    return {**found, "epsilon": fraction(least.hi) * Fraction(1001, 1000)}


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


def trace(instance: Finite | Triple) -> Quantities:
    """`l_1` is a Rayleigh quotient, which the largest eigenvalue is no less than."""
    if isinstance(instance, Triple):
        return continuous("trace_quantities", instance)
    diagonal = [Fraction(row[i], instance.unit) for i, row in enumerate(instance.kernel)]
    rayleigh = max(value * odds for value, odds in zip(diagonal, instance.odds, strict=True)) / sum(instance.odds)
    peak = enclose(call("sqrt", max(diagonal)))
    return _common(instance) | {"s_K": peak, "trace": instance.trace, "l_1": rayleigh}


def screen(claim: Claim, components: int, signs_only: bool = False) -> Screen:
    """Gaussian kernels with exponential densities and cosine weights, for a claim `error <= bound`."""
    bound = substitute(claim.statement[0].sides[1], {"mass": 1, "tau": 1, "n": _SCREEN_NODES, "k": components})
    # With no frequency and no phase, the weight is 1.
    upper = (*_SCREEN_BOX[1][:2], 0.0, 0.0) if signs_only else _SCREEN_BOX[1]
    return Screen(
        _SCREEN_BOX[0], upper, partial(_screened_ratio, bound, components), partial(_screened_triple, components)
    )


def _screened_ratio(bound: Term, components: int, parameters: Any) -> Any:
    from ....numerics.papers.rademacher.iid import screened
    from ....numerics.search.floats import torch_function

    found = screened(parameters, _SCREEN_NODES, components)
    return found["error"] / torch_function(bound, device=parameters.device)(found)[0]


def _screened_triple(components: int, parameters: Sequence[float]) -> Triple:
    width, growth, frequency, phase = (f"{value:.3f}" for value in parameters)
    weights = tuple(f"cos({m + 1}*{frequency}*t + {phase})" for m in range(components))
    return Triple(f"exp(-((x - t)/{width})^2)", f"exp({growth}*t)", weights, _SCREEN_NODES)
