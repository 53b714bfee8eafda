"""The rule that compares orders of magnitude."""

from ..goal import Goal, require
from ..normal.context import context_of
from ..queries.magnitudes import Magnitudes
from ..theorem import rule
from .smt import answer_of

_MAX_RESOURCES = 10**8


def negation_of(goal: Goal) -> Magnitudes:
    query = Magnitudes(context_of(goal))
    for fact in (*goal.given, goal.relation.negated()):
        query.assume(fact)
    return query


@rule(
    "Bound each sum by a multiple of its largest term. In logarithms, what is left is linear arithmetic.",
    method="orders of magnitude",
    trusts="z3",
)
def compare_orders(goal: Goal, resources: int) -> list[Goal]:
    import z3

    require(0 < resources <= _MAX_RESOURCES, "the resource limit is out of range")
    answer = answer_of(z3.SimpleSolver(ctx=z3.Context()), str(negation_of(goal)), resources)
    require(answer == "unsat", "z3 did not refute the negation")
    return []
