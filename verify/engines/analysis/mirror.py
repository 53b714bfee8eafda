"""Without loss of generality: one case as the mirror image of another."""

from collections.abc import Iterator
from itertools import combinations

from ....theory.terms.relation import Relation
from ....theory.terms.term import Term, substitute, sym
from ...kernel.goal import Goal
from ...kernel.rules.logic import generalise
from ...kernel.theorem import Theorem
from ..toolkit.prover import Prover
from ..toolkit.samples import is_plausible, observed_signs, points_of

_PROBES = 6


def _mirrors(goal: Goal, test: Relation) -> Iterator[dict[str, Term]]:
    yield {name: -sym(name) for name in sorted(test.free)}
    yield {name: -sym(name) for name in sorted(goal.free)}
    yield from ({a: sym(b), b: sym(a)} for a, b in combinations(sorted(test.free), 2))


def by_mirroring(goal: Goal, prover: Prover, proved: Goal) -> Theorem | None:
    """`proved` has the same target, and differs in its last hypothesis."""
    points, target = points_of(goal)[:_PROBES], goal.target
    if not points or not isinstance(target, Relation):
        return None
    for values in _mirrors(goal, proved.given[-1]):
        if observed_signs(target.gap - substitute(target.gap, values), points):
            continue
        if all(is_plausible(goal.showing(fact.substitute(values))) for fact in proved.given):
            with prover.within(0):
                image = {"given": proved.given, "target": target, "integers": tuple(sorted(goal.integers))}
                return prover.by(goal, generalise, **image, values=values)
    return None
