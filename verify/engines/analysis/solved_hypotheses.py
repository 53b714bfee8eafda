"""The tactic that turns a hypothesis which is not linear into a bound on a variable."""

from ....theory.terms.relation import FALSE, Relation, below
from ....theory.terms.term import sym
from ...kernel.goal import Goal
from ...kernel.normal.context import context_for, context_of
from ...kernel.rules.logic import absurd, cases, lemma, weaken
from ...kernel.theorem import Theorem
from ..toolkit.prover import Prover
from ..toolkit.roots import sign_changes
from ..toolkit.samples import observed_signs, points_of, values
from ..toolkit.variable_bounds import bounds_on


def _unsolved(goal: Goal, name: str) -> list[Relation]:
    solved = {bound.source for bound in bounds_on(name, goal.given, goal.integers)}
    return [fact for fact in goal.given if name in fact.free and fact.is_inequality and fact not in solved]


def _implied_bound(goal: Goal, prover: Prover, fact: Relation, bound: Relation) -> Theorem | None:
    """Beyond the bound, the hypothesis `fact` would be false."""
    others = tuple(other for other in goal.given if other != fact)
    beyond = Goal((*others, bound.negated()), fact.negated(), goal.integers)
    if not prover.prove(beyond):
        return None
    branch = goal.showing(bound).assuming(bound.negated())
    negation = prover.by(branch.showing(fact.negated()), weaken, given=beyond.given)
    contradiction = negation and prover.by(branch.showing(FALSE), lemma, fact=fact.negated())
    return contradiction and prover.by(goal.showing(bound), cases, prover.by(branch, absurd), test=bound)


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
