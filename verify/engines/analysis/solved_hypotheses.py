"""Tactics that put to use a hypothesis which is not linear in a variable of the target."""

from itertools import islice

from ....theory.terms.definedness import domain
from ....theory.terms.relation import FALSE, Relation, below, equal
from ....theory.terms.term import subterms, sym
from ...kernel.goal import Goal
from ...kernel.normal.context import context_for, context_of
from ...kernel.rules.logic import absurd, cases, eliminate, lemma, weaken
from ...kernel.theorem import Theorem
from ..toolkit.complexity import is_algebraic, transcendentals
from ..toolkit.open_factors import restate
from ..toolkit.prover import Prover, first
from ..toolkit.roots import roots, sign_changes
from ..toolkit.samples import is_plausible, observed_signs, points_of, values
from ..toolkit.variable_bounds import bounds_on, linear_root


def _unsolved(goal: Goal, name: str) -> list[Relation]:
    solved = {bound.source for bound in bounds_on(name, goal.given, goal.integers)}
    return [fact for fact in goal.given if name in fact.free and fact.is_inequality and fact not in solved]


def _implied_bound(goal: Goal, prover: Prover, fact: Relation, bound: Relation) -> Theorem | None:
    """Beyond the bound, the hypothesis `fact` would be false."""
    inside = (need for node in subterms(fact.gap) if len(domain(node)) == 1 for need in domain(node)[0] if need.free)
    others = (*(other for other in goal.given if other != fact), *filter(context_of(goal).shows, inside))
    beyond = Goal((*others, bound.negated()), fact.negated(), goal.integers)
    if not prover.prove(beyond):
        return None
    branch = goal.showing(bound).assuming(bound.negated())
    negation = prover.by(branch.showing(fact.negated()), weaken, given=beyond.given)
    contradiction = negation and prover.by(branch.showing(FALSE), lemma, fact=fact.negated())
    return contradiction and prover.by(goal.showing(bound), cases, prover.by(branch, absurd), test=bound)


def by_solving_equations(goal: Goal, prover: Prover) -> Theorem | None:
    """Eliminate a variable for which an equation has just one solution, as 1/p + 1/q = 1 has for q."""
    equations = [fact for fact in goal.given if fact.op == "=="]
    if equations and is_algebraic(goal.relation.gap):
        return None  # Algebra makes better use of the equation than of its roots.
    for fact in equations:
        for name in sorted(fact.free & goal.target.free - goal.integers, reverse=True):
            found = (root for root in roots(fact.gap, name, context_of(goal)) if root is not sym(name))
            value = next((root for root in found if is_plausible(goal.showing(equal(sym(name), root)))), None)
            if value and _solution(goal, prover, fact, equal(sym(name), value)):
                return prover.by(goal, eliminate, variable=name, value=value)
    return None


def _solution(goal: Goal, prover: Prover, equation: Relation, solved: Relation) -> Theorem | None:
    """Where the one is a multiple of the other, that is the proof."""
    weight = context_of(goal).normal.simplified(solved.gap / equation.gap)
    return restate(goal.showing(solved), prover, equation, weight) or prover.prove(goal.showing(solved))


def by_contraposition(goal: Goal, prover: Prover) -> Theorem | None:
    """A bound on x from a hypothesis on f(x): they change places, and then f can be estimated."""
    target = goal.relation
    names = [name for name in sorted(target.free) if linear_root(target.gap, name)] if target.is_inequality else []
    plain = context_of(goal).normal.simplified
    facts = dict.fromkeys(f for name in names for f in _unsolved(goal, name) if transcendentals(plain(f.gap), name))
    return first(_implied_bound(goal, prover, fact, target) for fact in islice(facts, prover.tries))


def by_solving_hypotheses(goal: Goal, prover: Prover) -> Theorem | None:
    context, points = context_of(goal), points_of(goal)
    for name in sorted(goal.target.free):
        for fact in _unsolved(goal, name):
            others = context_for(tuple(other for other in goal.given if other != fact), goal.integers)
            if len(fact.free) > 1 and any(fact not in _unsolved(goal, other) for other in fact.free):
                continue
            for root in sign_changes(fact.gap, name, others):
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
                        return prover.by(goal, lemma, proved, fact=bound)
    return None


def _is_slack(goal: Goal, name: str, bound: Relation) -> bool:
    """Whether the plain bounds on the variable already give this one."""
    plain = tuple(known.source for known in bounds_on(name, goal.given, goal.integers))
    return context_for(plain, goal.integers).shows(bound)
