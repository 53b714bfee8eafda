"""Tactics that put hypotheses to use: equations are solved, and other relations become bounds on a variable."""

from ....numerics.certified.arb import fraction
from ....theory.terms.relation import FALSE, Relation, below
from ....theory.terms.term import num, sym
from ...kernel.goal import Goal
from ...kernel.normal.context import context_for, context_of
from ...kernel.rules.logic import absurd, cases, eliminate, lemma, weaken
from ...kernel.theorem import Theorem
from ..toolkit.prover import Prover, attempt
from ..toolkit.samples import observed_signs, points_of, values
from ..toolkit.variable_bounds import bounds_on
from .cut_points import roots


def by_elimination(goal: Goal, prover: Prover) -> Theorem | None:
    for name in sorted(goal.target.free, key=lambda name: (name in goal.integers, name)):
        pinned = context_of(goal).box.get(name)
        if pinned is not None and pinned.is_point:
            return prover.by(goal, eliminate, variable=name, value=num(fraction(pinned.lo)))
        bounds = bounds_on(name, goal.given, goal.integers)
        ends = {(bound.value, bound.way) for bound in bounds}
        for bound in bounds:
            if (bound.value, -bound.way) in ends:
                return prover.by(goal, eliminate, variable=name, value=bound.value)
    return None


def _unsolved(goal: Goal, name: str) -> list[Relation]:
    solved = {bound.source for bound in bounds_on(name, goal.given, goal.integers)}
    return [fact for fact in goal.given if name in fact.free and fact.is_inequality and fact not in solved]


def _implied_bound(goal: Goal, prover: Prover, fact: Relation, bound: Relation) -> Theorem | None:
    """Beyond the bound, the hypothesis `fact` would be false."""
    others = tuple(other for other in goal.given if other != fact)
    beyond = Goal((*others, bound.negated()), fact.negated(), goal.integers)
    step = attempt(goal.showing(bound), cases, test=bound)
    if step is None or not prover.prove(beyond):
        return None
    branch = goal.showing(bound).assuming(bound.negated())
    negation = prover.by(branch.showing(fact.negated()), weaken, given=beyond.given)
    contradiction = negation and prover.by(branch.showing(FALSE), lemma, fact=fact.negated())
    return contradiction and prover.finish(step, prover.by(branch, absurd))


def by_solving_hypotheses(goal: Goal, prover: Prover) -> Theorem | None:
    context, points = context_of(goal), points_of(goal)
    for name in sorted(goal.target.free):
        for fact in _unsolved(goal, name):
            others = context_for(tuple(other for other in goal.given if other != fact), goal.integers)
            if len(fact.free) > 1 and any(fact not in _unsolved(goal, other) for other in fact.free):
                continue
            for root in roots(fact.gap, name, others):
                x, seen = sym(name), observed_signs(sym(name) - root, points)
                if not seen or not all(value.is_finite() for value in values(root, points)):
                    continue
                bound = below(*((root, x) if 1 in seen else (x, root)), strict=fact.is_strict)
                if len(seen) == 2:
                    if not {bound, bound.negated()} & set(goal.given):
                        return prover.by(goal, cases, test=bound)
                elif bound not in goal.given and not _is_slack(goal, name, bound):
                    proved = prover.prove(goal.showing(bound)) if context.shows(bound) else None
                    if proved := proved or _implied_bound(goal, prover, fact, bound):
                        step = attempt(goal, lemma, fact=bound)
                        return step and prover.finish(step, proved)
    return None


def _is_slack(goal: Goal, name: str, bound: Relation) -> bool:
    """Whether the plain bounds on the variable already give this one."""
    plain = tuple(known.source for known in bounds_on(name, goal.given, goal.integers))
    return context_for(plain, goal.integers).shows(bound)
