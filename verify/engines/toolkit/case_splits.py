"""Proofs by cases, in which one case may be the mirror image of the other."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from ....theory.terms.relation import Relation, positive
from ....theory.terms.term import Term, substitute, sym
from ...kernel.goal import Goal
from ...kernel.normal.context import context_of
from ...kernel.rules.logic import cases, lemma
from ...kernel.theorem import Theorem
from .prover import Continuation, Prover, instance
from .samples import is_plausible, observed_signs, points_of
from .variable_bounds import linear_root

_PROBES = 6


def _mirrors(goal: Goal, test: Relation) -> Iterator[dict[str, Term]]:
    yield {name: -sym(name) for name in sorted(test.free)}
    yield {name: -sym(name) for name in sorted(goal.free)}
    yield from ({a: sym(b), b: sym(a)} for a, b in combinations(sorted(test.free), 2))


def _by_mirroring(goal: Goal, prover: Prover, proved: Goal) -> Theorem | None:
    """`proved` has the same target, and differs in its last hypothesis."""
    points, target = points_of(goal)[:_PROBES], goal.target
    if not points or not isinstance(target, Relation):
        return None
    for values in _mirrors(goal, proved.given[-1]):
        if observed_signs(target.gap - substitute(target.gap, values), points):
            continue
        if all(is_plausible(goal.showing(fact.substitute(values))) for fact in proved.given):
            with prover.within(0):
                return prover.finish(instance(goal, proved, values))
    return None


def is_linear(term: Term) -> bool:
    return any(linear_root(term, name) for name in term.free)


def is_settled(goal: Goal, test: Relation) -> bool:
    context = context_of(goal)
    return bool({test, test.negated()} & set(goal.given)) or context.shows(test) or context.shows(test.negated())


def by_case(
    goal: Goal, prover: Prover, test: Relation, then: Continuation, otherwise: Continuation | None = None
) -> Theorem | None:
    first = prover.prove(goal.defined(test.gap)) and then(goal.assuming(test))
    second = first and (otherwise or prover.prove)(goal.assuming(test.negated()))
    return second and prover.by(goal, cases, first, second, test=test)


def split(
    goal: Goal, prover: Prover, test: Relation, then: Continuation | None = None, otherwise: Continuation | None = None
) -> Theorem | None:
    """As `by_case`, if the test is open. `then` serves both cases unless there is an `otherwise`."""

    def second(case: Goal) -> Theorem | None:
        return _by_mirroring(case, prover, goal.assuming(test)) or (otherwise or then or prover.prove)(case)

    return None if is_settled(goal, test) else by_case(goal, prover, test, then or prover.prove, second)


def knowing_sign(
    goal: Goal, prover: Prover, term: Term, strict: bool, then: Continuation | None = None
) -> Theorem | None:
    """Go on with the sign of `term` as a hypothesis: proved if it seems fixed, and by cases otherwise."""
    seen = observed_signs(term, points_of(goal))
    fact = positive(-term if seen == {-1} else term, strict)
    if len(seen) < 2 and fact not in goal.given and prover.prove(goal.showing(fact)):
        return prover.by(goal, lemma, then=then, fact=fact)
    return split(goal, prover, fact, then) if len(seen) == 2 or is_linear(term) else None


def assuming(goal: Goal, prover: Prover, tests: Sequence[Relation], then: Continuation) -> Theorem | None:
    """`then` proves the goal under all the tests, and the prover does the other cases."""
    if not tests:
        return then(goal)
    return by_case(goal, prover, tests[0], lambda main: assuming(main, prover, tests[1:], then))
