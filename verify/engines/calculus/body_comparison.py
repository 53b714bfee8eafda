"""The tactic that bounds a sum or an integral by one with a simpler body."""

from collections.abc import Iterator

from ....numerics.certified.derivative import derivative
from ....theory.terms.relation import Relation
from ....theory.terms.term import ONE, OO, ZERO, Term, add, binders_in, call, has_binder, is_infinite, substitute
from ...kernel.goal import Goal
from ...kernel.normal.context import context_of
from ...kernel.normal.signs import NEGATIVE, POSITIVE
from ...kernel.rules.algebra import combine
from ...kernel.rules.binders import compare_bodies, linearity
from ...kernel.scope import Scope
from ...kernel.theorem import Theorem
from ..toolkit.integration.closed_forms import Move, plan, with_ends
from ..toolkit.integration.cruder_bodies import cruder_bodies
from ..toolkit.open_factors import restate, with_gap
from ..toolkit.prover import Prover, first
from ..toolkit.samples import is_plausible
from ..toolkit.variable_bounds import linear_in
from .evaluation import orienting

# A body to compare with, and the way to evaluate its sum or integral if that is known.
Candidate = tuple[Term, Move | None]


def _spread(scope: Scope, bound: Term) -> Iterator[Candidate]:
    """The bound as a sum or integral over the same range: its own such parts, and the rest spread evenly."""
    simplified, parts = context_of(scope.goal).normal.simplified, []
    for other in binders_in(bound):
        line = linear_in(other, bound) if (other.op, other.args[2:]) == (scope.part.op, scope.part.args[2:]) else None
        if line and not has_binder(line[0]):
            parts.append((line[0], substitute(other.args[0], {other.args[1].name: scope.x})))
            bound = simplified(bound - line[0] * other)
    if bound is not ZERO:
        if any(map(is_infinite, (scope.lower, scope.upper))) or (not scope.is_integral and not parts):
            return
        parts.append((simplified(bound / (scope.upper - scope.lower + int(not scope.is_integral))), ONE))
    yield add(*(factor * body for factor, body in parts)), (linearity, {"parts": tuple(parts)})


def _differentiated(scope: Scope, bound: Term) -> Iterator[Candidate]:
    """The bound as the integral of its own derivative in a limit."""
    for end, way in ((scope.upper, 1), (scope.lower, -1)):
        if scope.is_integral and end.op == "sym" and end.name in bound.free and not has_binder(bound):
            primitive = substitute(bound if way == 1 else -bound, {end.name: scope.x})
            slope = context_of(scope.inside()).normal.simplified(derivative(primitive, scope.x.name))
            yield slope, with_ends(scope, primitive)


def _candidates(scope: Scope, bound: Term) -> Iterator[Candidate]:
    yield from _spread(scope, bound)
    yield from _differentiated(scope, bound)
    if scope.is_integral or scope.upper is OO:
        yield from ((body, None) for body in dict.fromkeys(cruder_bodies(scope)))


def _through(scope: Scope, candidate: Candidate, prover: Prover) -> Theorem | None:
    """The goal compares the scope's part with a bound; put the candidate's sum or integral between them."""
    goal, (body, move) = scope.goal, candidate
    part, op, bound = goal.relation.lhs, goal.relation.op, goal.relation.rhs
    prover.spend(2)
    if not is_plausible(scope.inside().showing(Relation(scope.body, op, body))):
        return None
    between, weak = scope.of(body), op[0] + "="
    if move is None:
        found = plan(goal, between)
        if found is None or not is_plausible(goal.showing(Relation(found.value, weak, bound))):
            return None
    rest = goal.showing(Relation(between, weak, bound))
    known = [prover.by(own, move[0], part=between, **move[1]) for own in (goal.defined(between), rest)] if move else []
    if not all(known):
        return None
    compared = prover.by(goal.showing(Relation(part, op, between)), compare_bodies)
    parts = (ONE, Relation(part, op, between)), (ONE, rest.relation)
    return compared and prover.by(goal, combine, compared, *known, parts=parts)


def _bounded(goal: Goal, prover: Prover) -> Theorem | None:
    scope = Scope(goal, goal.relation.lhs)
    if theorem := prover.by(goal, compare_bodies):
        return theorem
    candidates = _candidates(scope, goal.relation.rhs) if goal.relation.rhs is not ZERO else ()
    return first(_through(scope, candidate, prover) for candidate in candidates if prover.work > 0)


def by_comparison(goal: Goal, prover: Prover) -> Theorem | None:
    relation, context = goal.relation, context_of(goal)
    if relation.op == "!=" or not has_binder(relation.gap):
        return None
    gap = context.normal.simplified(relation.gap)
    for part in binders_in(gap):
        line = linear_in(part, gap) if part.op in ("Sum", "Integral") else None
        signs = line and context.signs(line[0])
        if not line or signs not in (POSITIVE, NEGATIVE) or not (part.free or has_binder(line[1])):
            continue
        if step := orienting(goal, part):
            return prover.finish(step)
        op = with_gap(relation, gap).op
        isolated = Relation(part, op if signs == POSITIVE else op.replace(">", "<"), context.normal.simplified(line[1]))
        weight = call("abs", line[0]) if relation.is_inequality else -line[0]
        return restate(goal, prover, isolated, weight, lambda restated: _bounded(restated, prover))
    return None
