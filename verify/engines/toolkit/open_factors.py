"""The core of a goal: the one factor of its normal form whose sign is in question."""

from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

from gmpy2 import mpq

from ....theory.terms.relation import Relation
from ....theory.terms.term import ONE, ZERO, Term
from ...kernel.goal import Goal
from ...kernel.normal.context import context_of
from ...kernel.normal.polynomial import Form, Rational, atom, form_term, ordered
from ...kernel.normal.signs import NONZERO, raised
from ...kernel.rules.algebra import combine
from ...kernel.theorem import Rule, Theorem
from .coefficients import total
from .prover import Continuation, Prover


@dataclass(frozen=True)
class Core:
    """The goal's gap is `weight` times `term`, and the weight's sign suits the goal."""

    term: Term
    weight: Term
    summands: tuple[Form, ...]
    relation: Relation  # The term against zero.


def with_gap(relation: Relation, gap: Term) -> Relation:
    """What the relation says of its own gap, said of this one."""
    return Relation(gap, (">" if relation.is_strict else ">=") if relation.is_inequality else relation.op, ZERO)


def plain_gap(goal: Goal) -> Term:
    return context_of(goal).normal.simplified(goal.relation.gap)


def open_factors(goal: Goal) -> list[tuple[Term, Rational]]:
    """The bases, with their exponents, that leave the goal in doubt; the simplest first."""
    context, relation = context_of(goal), goal.relation

    def is_open(base: Term, n: Rational) -> bool:
        signs = raised(context.base_signs(base), n)
        return (0 in signs and relation.op not in ("<=", ">=")) or (relation.is_inequality and signs >= NONZERO)

    return [(base, n) for base, n in ordered(context.normal.form(relation.gap).powers) if is_open(base, n)]


@lru_cache(maxsize=4096)
def core_of(goal: Goal) -> Core | None:
    context, factors = context_of(goal), open_factors(goal)
    if len(factors) != 1 or factors[0][1] != 1:
        return None
    normal, factor = context.normal, atom(factors[0][0])
    weight = normal.product(normal.form(goal.relation.gap), normal.power(factor, mpq(-1)))
    way = -1 if goal.relation.is_inequality and 1 not in context.form_signs(weight) else 1
    summands = tuple(normal.terms(factor.scaled(way)))
    return Core(total(summands), form_term(weight.scaled(way)), summands, with_gap(goal.relation, total(summands)))


def restate(
    goal: Goal, prover: Prover, relation: Relation, weight: Term = ONE, then: Continuation | None = None
) -> Theorem | None:
    """Prove the goal from a relation whose gap, times `weight`, is the goal's or evidently below it."""
    if relation == goal.target:
        return (then or prover.prove)(goal)
    return prover.by(goal, combine, then=then, parts=((weight, relation),))


def prove_core(goal: Goal, prover: Prover) -> Theorem | None:
    """For goals that a rule has just produced, whose written form is of no use."""
    context = context_of(goal)
    if not isinstance(goal.target, Relation) or context.shows(goal.target):
        return prover.prove(goal)
    if core := core_of(goal):
        return restate(goal, prover, core.relation, core.weight)
    return restate(goal, prover, with_gap(goal.relation, plain_gap(goal)))


def by_restating(
    goal: Goal, prover: Prover, relation: Relation, weight: Term, rule: Rule, /, **parameters: Any
) -> Theorem | None:
    """Restate the goal, apply the rule to that, and prove the core of what it leaves."""
    rest = partial(prove_core, prover=prover)
    return restate(goal, prover, relation, weight, lambda restated: prover.by(restated, rule, then=rest, **parameters))
