"""Tactics for definedness and smoothness."""

from collections.abc import Iterator
from itertools import product

from ....theory.terms.definedness import Conditions, domain
from ....theory.terms.term import BINDERS, is_infinite, subterms
from ...kernel.goal import Goal, Regular, Undefined
from ...kernel.normal.context import context_of
from ...kernel.rules.logic import cases
from ...kernel.rules.regularity import defined_by_enclosure, open_conditions, outside_domain, regular, undefined_part
from ...kernel.theorem import Theorem
from ..toolkit.prover import Prover, first
from ..toolkit.samples import is_plausible


def _plausible_ways(goal: Goal, ways: Conditions) -> Iterator[int]:
    return (i for i, way in enumerate(ways) if all(is_plausible(goal.showing(fact)) for fact in way))


def by_operations(goal: Goal, prover: Prover) -> Theorem | None:
    assert isinstance(goal.target, Regular)
    if goal.target.term.op in BINDERS:
        return prover.by(goal, defined_by_enclosure)
    choices = {}
    for node, ways in open_conditions(goal).items():
        proved = (i for i in _plausible_ways(goal, ways) if all(prover.prove(goal.showing(f)) for f in ways[i]))
        if (choice := next(proved, None)) is None:
            return _by_cases(goal, ways, prover)
        choices[node] = choice
    return prover.by(goal, regular, choices=choices)


def _by_cases(goal: Goal, ways: Conditions, prover: Prover) -> Theorem | None:
    """An operation can be defined for different reasons at different points, as x^y is at x = 0."""
    test = ways[0][0] if len(ways) > 1 else None
    if test is None or context_of(goal).shows(test.negated()) or test in goal.given:
        return None
    return prover.by(goal, cases, test=test)


def by_leaving_the_domain(goal: Goal, prover: Prover) -> Theorem | None:
    assert isinstance(goal.target, Undefined)
    term = goal.target.term
    for part in subterms(term):
        if part is not term and part.args and not is_infinite(part):
            may_fail = part.op in BINDERS or () not in domain(part)
            if may_fail and (theorem := prover.by(goal, undefined_part, part=part)):
                return theorem
    if term.op in BINDERS:
        return None
    choices = product(*(range(len(way)) for way in domain(term)))
    return first(prover.by(goal, outside_domain, choices=choice) for choice in choices)
