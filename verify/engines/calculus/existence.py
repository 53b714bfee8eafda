"""Tactics that show sums, products, integrals and derivatives to be defined, smooth or undefined."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from ....theory.terms.definedness import domain
from ....theory.terms.relation import below, equal, positive
from ....theory.terms.term import BINDERS, ONE, ZERO, Term, call, has_binder, is_infinite, num, replace, subterms
from ...kernel.goal import Goal, Regular, RejectedError
from ...kernel.normal.context import context_of
from ...kernel.rules import binder_regularity as rules
from ...kernel.rules.logic import cases
from ...kernel.scope import Scope
from ...kernel.theorem import Theorem
from ..toolkit.case_splits import is_settled
from ..toolkit.integration.closed_forms import is_reversed
from ..toolkit.integration.cruder_bodies import cruder_bodies
from ..toolkit.prover import STEP_WORK, Prover, first
from ..toolkit.roots import roots
from ..toolkit.samples import is_plausible
from .evaluation import by_evaluation, orienting, subject

_POWERS = (num(2), num(Fraction(5, 4)), num(Fraction(101, 100)))
_BITS = (0, 256, 1200, 2400, rules.MAX_BITS)  # By effort.
_PRECISE_WORK = 100
_BESIDE = num(Fraction(1, 1000))  # How far to each side of its point a derivative is looked at.


def _powers(scope: Scope, end: Term, way: int) -> Iterator[Term]:
    """Guesses at a power for `convergent`: half way to the one at which the body decays, and then plain ones."""
    with suppress(RejectedError):
        size = scope.tail(end, way)
        decay = scope.limit(-call("log", call("abs", size)) / call("log", scope.x))
        if not is_infinite(decay):
            yield context_of(scope.goal).normal.simplified((1 + decay) / 2)
    yield from _POWERS


def _power_at(scope: Scope, end: Term, way: int, prover: Prover) -> tuple[Term | None] | None:
    """What `convergent` needs at one end; None if nothing will do."""
    closed = scope.inside((way == 1, way == -1)).showing(Regular(scope.body, "continuous", scope.x.name))
    if not is_infinite(end):
        with suppress(RejectedError):
            if not scope.is_integral or (context_of(scope.goal).normal.form(scope.at(end)) and prover.prove(closed)):
                return (None,)
    for power in _powers(scope, end, way):
        prover.spend()
        with suppress(RejectedError):
            size = scope.limit(scope.tail(end, way) * scope.x**power)
            if not is_infinite(size) and is_plausible(scope.goal.showing(below(ONE, power, strict=True))):
                return (power,)
    return None


def _by_domination(scope: Scope, prover: Prover) -> Theorem | None:
    """By a simpler body, with fewer parameters."""
    inside, x = scope.inside(), scope.x
    simplified = context_of(inside).normal.simplified
    powers = {node: ONE for node in subterms(scope.body) if node.op == "pow" and x.name in node.args[1].free}
    for bound in (call("abs", body) for body in (replace(scope.body, powers), *cruder_bodies(scope))):
        prover.spend(2)
        with suppress(RejectedError):
            bound = simplified(bound)
            is_larger = below(call("abs", scope.body), bound)
            is_promising = bound.free < scope.body.free and prover.work > 0 and is_plausible(inside.showing(is_larger))
            if is_promising and prover.prove(scope.goal.defined(scope.of(bound))):
                return prover.by(scope.goal, rules.dominated, bound=bound)
    return None


def _by_convergence(scope: Scope, prover: Prover) -> Theorem | None:
    goal = scope.goal
    if step := orienting(goal, scope.part):
        return prover.finish(step)
    lower = _power_at(scope, scope.lower, 1, prover)
    if upper := lower and _power_at(scope, scope.upper, -1, prover):
        return prover.by(goal, rules.convergent, powers=(*(lower or ()), *upper))
    if theorem := _by_domination(scope, prover):
        return theorem
    # The growth of z^k is known once the sign of z is.
    bases = (node.args[0] for node in subterms(scope.body) if node.op == "pow" and scope.x.name in node.args[1].free)
    tests = (test for base in bases if scope.x.name not in base.free for test in (positive(base), equal(base, ZERO)))
    return next((prover.by(goal, cases, test=test) for test in tests if not is_settled(goal, test)), None)


def by_existence(goal: Goal, prover: Prover) -> Theorem | None:
    assert isinstance(goal.target, Regular)
    part, is_smoothness = goal.target.term, goal.target.grade != "defined"
    if part.op not in BINDERS:
        return None
    if part.op == "Derivative":
        return prover.by(goal, rules.smooth_derivative) if is_smoothness else by_evaluation(goal, prover)
    if part.op != "Integral" and not any(map(is_infinite, part.args[2:])):
        return prover.by(goal, rules.termwise) or by_evaluation(goal, prover)
    if is_smoothness:
        return prover.by(goal, rules.smooth_integral, singular=rules.likely_singular(goal))
    theorem = by_evaluation(goal, prover) or (part.op != "Product" and _by_convergence(Scope(goal, part), prover))
    return theorem or by_precision(goal, prover)


def _without_derivative(goal: Goal, prover: Prover) -> Theorem | None:
    prover.spend(4 * STEP_WORK)
    jumps = (prover.by(goal, rules.slope_jumps, ways=ways, width=_BESIDE) for ways in ((1,), (-1,), (1, -1)))
    return first(jumps) or first(prover.by(goal, rules.one_sided, way=way, width=_BESIDE) for way in (1, -1))


def _by_undefined_stretch(scope: Scope, prover: Prover) -> Theorem | None:
    """Between a limit and a point at which the integrand leaves its domain."""
    nodes = (node for node in subterms(scope.body) if node.op not in BINDERS and scope.x.name in node.free)
    edges = (fact.gap for node in nodes for fact in domain(node)[0] if fact.is_inequality)
    places = dict.fromkeys(root for edge in edges for root in roots(edge, scope.x.name, context_of(scope.goal)))
    prover.spend(STEP_WORK * len(places))
    stretches = (pair for place in places for end in scope.part.args[2:] for pair in ((end, place), (place, end)))
    return first(prover.by(scope.goal, rules.undefined_stretch, low=low, high=high) for low, high in stretches)


def by_divergence(goal: Goal, prover: Prover) -> Theorem | None:
    part = subject(goal)
    if part.op not in BINDERS:
        return None
    if theorem := prover.by(goal, rules.undefined_by_enclosure):
        return theorem
    if part.op != "Integral":
        return _without_derivative(goal, prover) if part.op == "Derivative" else None
    scope = Scope(goal, part)
    if theorem := _by_undefined_stretch(scope, prover):
        return theorem
    if part.free or context_of(goal).range(part).total or is_reversed(scope):
        return None
    context = context_of(scope.inside())
    poles = [node.args[1] for node in subterms(context.normal.simplified(scope.body)) if node.op == "div"]
    places = dict.fromkeys(root for pole in poles for root in roots(pole, scope.x.name, context))
    prover.spend(2 * STEP_WORK * len(places))
    return first(prover.by(goal, rules.pole, at=at, way=way) for at in places for way in (1, -1))


def by_precision(goal: Goal, prover: Prover) -> Theorem | None:
    """For numbers that agree to many digits, and for sums and integrals that need more work than usual."""
    term = subject(goal)
    if term.free or not has_binder(term) or not _BITS[prover.effort]:
        return None
    if not isinstance(goal.target, Regular) and goal.relation.op == "==":
        return None
    if prover.effort > 2 and any(node.op == "Integral" for node in subterms(term)):
        return None  # Quadrature gains no more.
    prover.spend(_PRECISE_WORK)
    return prover.by(goal, rules.precisely, bits=_BITS[prover.effort])
