"""Tactics for floors and parity."""

from itertools import islice
from math import lcm

from ....theory.terms.relation import below, nonnegative
from ....theory.terms.term import ONE, ZERO, Term, call, fresh_name, num, replace, substitute, subterms, sym
from ...kernel.goal import Goal
from ...kernel.normal.context import context_for, context_of
from ...kernel.normal.polynomial import is_alternating
from ...kernel.rules.induction import integer_arithmetic, residues
from ...kernel.theorem import Theorem
from ..toolkit.coefficients import slope
from ..toolkit.complexity import transcendentals
from ..toolkit.open_factors import plain_gap, with_gap
from ..toolkit.prover import Prover, instance

_MAX_MODULUS = 12
_Z3_WORK = 20
_Z3_SECONDS = 0.5


def whole_names(goal: Goal) -> list[str]:
    return sorted(plain_gap(goal).free & goal.integers) if goal.integers else []


def period_in(goal: Goal, name: str) -> int:
    """Of the signs and fractional parts that depend on the variable."""
    period, context = 1, context_of(goal)
    for node in (node for node in subterms(plain_gap(goal)) if name in node.free):
        if is_alternating(node):
            period = lcm(period, 2)
        elif node.op == "floor" and node.free <= goal.integers:
            rate = slope(node.args[0], sym(name), context)
            period = lcm(period, rate.value.denominator) if rate and rate.value else period
    return period


def by_residues(goal: Goal, prover: Prover) -> Theorem | None:
    for name in whole_names(goal) if prover.work > 0 else ():
        if 1 < (period := period_in(goal, name)) <= _MAX_MODULUS:
            return prover.by(goal, residues, variable=name, modulus=period)
    return None


def floors_in(term: Term) -> list[Term]:
    return [node for node in subterms(term) if node.op == "floor" and node.free]


def by_fractional_parts(goal: Goal, prover: Prover) -> Theorem | None:
    """Write x as whole periods and a rest. The periods come out of the floors, and what is left in them is bounded."""
    gap, context = plain_gap(goal), context_of(goal)
    if prover.work <= 0 or any(atom.op != "floor" for atom in transcendentals(gap)):
        return None
    for name in sorted(frozenset[str]().union(*(floor.free for floor in floors_in(gap))) - goal.integers):
        x, j = sym(name), sym(fresh_name("j", goal.names))
        whole = goal.integers | {j.name}
        for period in range(1, _MAX_MODULUS + 1) if not context.range(x).is_bounded else ():
            moved = context_for((), whole).normal.simplified(substitute(gap, {name: period * j + x}))
            if not any(j.name in floor.free for floor in floors_in(moved)):
                given = (
                    *(fact.substitute({name: period * j + x}) for fact in goal.given),
                    nonnegative(x),
                    below(x, num(period), strict=True),
                )
                values = {j.name: call("floor", x / period), name: x - period * call("floor", x / period)}
                target = with_gap(goal.relation, moved)
                return prover.finish(instance(goal, Goal(given, target, whole), values))
    return None


def by_whole_numbers(goal: Goal, prover: Prover) -> Theorem | None:
    gap = plain_gap(goal)
    if prover.work <= 0 or prover.level > 1 + prover.effort or any(a.op != "floor" for a in transcendentals(gap)):
        return None
    if not whole_names(goal) and not floors_in(gap):
        return None
    prover.spend(_Z3_WORK)
    with prover.patience(_Z3_SECONDS):
        return prover.by(goal, integer_arithmetic)


def by_naming_floors(goal: Goal, prover: Prover) -> Theorem | None:
    """A floor becomes an integer variable, which monotonicity can then move to either end of its range."""
    gap, context = plain_gap(goal), context_of(goal)
    floor = next(iter(floors_in(gap)), None)
    if floor is None:
        return None
    j, x = sym(fresh_name("j", goal.names)), floor.args[0]
    known = filter(context.shows, (below(ONE, floor), nonnegative(floor), below(floor, -ONE), below(floor, ZERO)))
    facts = (below(floor, x), below(x - 1, floor, strict=True), *islice(known, 1))
    named = {floor: j}
    given = tuple(fact.map(lambda side: replace(side, named)) for fact in facts)
    target = with_gap(goal.relation, replace(gap, named))
    return prover.finish(instance(goal, Goal(goal.given + given, target, goal.integers | {j.name}), {j.name: floor}))
