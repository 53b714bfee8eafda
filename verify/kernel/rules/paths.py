"""The rule that refutes a claim along a path, on which no value of the constants is enough."""

from contextlib import suppress

from ....theory.terms.definedness import domain
from ....theory.terms.relation import Relation, below, positive
from ....theory.terms.term import BINDERS, ONE, Term, is_infinite, subterms, sym
from ..goal import Fails, Goal, RejectedError, require
from ..limits.at_infinity import TRUSTS, holds_eventually
from ..normal.context import Context, context_for
from ..theorem import rule


def _is_eventually_true(relation: Relation, parameter: str, context: Context) -> bool:
    """Where it is defined. The context knows that the parameter is whole, so it can remove floors and (-1)^n."""
    if context.shows(relation):
        return True
    for write in (lambda side: side, context.normal.simplified):
        with suppress(RejectedError):
            return holds_eventually(relation.map(write), parameter, context)
    return False


def _is_eventually_defined(term: Term, parameter: str, context: Context) -> bool:
    return all(
        context.range(node).total
        if node.op in BINDERS
        else any(all(_is_eventually_true(fact, parameter, context) for fact in way) for way in domain(node))
        for node in subterms(term)
    )


def _along(parameter: str, **_: object) -> str:
    return (
        f"Whatever the constants are, for all large whole {parameter} this path meets the hypotheses, "
        "and asymptotic expansions show that the statement fails on it."
    )


@rule(_along, method="path", trusts=TRUSTS)
def along_path(goal: Fails, path: dict[str, Term], parameter: str, link: int, bound: Term | None) -> list[Goal]:
    """For any positive constants and all large whole values of `parameter`, the path's point refutes the claim.

    The statement need not be defined there, since it fails where it is not. A `bound` on its gap, such as a closed
    form, may stand in for a gap that has no expansion.
    """
    claim, constants = goal.claim, goal.claim.constant_names
    require(path.keys() == set(claim.variables), "the path must give exactly the variables")
    require(parameter not in constants and 0 <= link < len(claim.statement), "no such parameter or relation")
    absolute = {constant.name for constant in claim.constants if not constant.parameters}
    for name, value in path.items():
        allowed = absolute if name in claim.parameters else constants | {parameter}
        require(value.free <= allowed, f"{name} may not depend on {sorted(value.free - allowed)}")
    given = (below(ONE, sym(parameter)), *(positive(sym(name)) for name in sorted(constants)))
    context = context_for(given, frozenset({parameter}))
    hypotheses = [fact.substitute(path) for fact in claim.given]
    require(all(context.is_integer(path[name]) for name in claim.integers & path.keys()), "a value may not be whole")
    relation = claim.statement[link].substitute(path)
    require(not any(map(is_infinite, relation.sides)), "no expansion outgrows oo")
    require(bound is None or relation.is_inequality, "only an inequality's gap can be bounded")
    for fact in (*hypotheses, relation.negated() if bound is None else positive(-bound)):
        require(_is_eventually_true(fact, parameter, context), f"{fact} is not known to hold in the end")
    for term in (*path.values(), *(fact.gap for fact in hypotheses)):
        require(_is_eventually_defined(term, parameter, context), f"{term} is not known to be defined in the end")
    if bound is None:
        return []
    require(bound.free <= constants | {parameter}, "the bound may hold only the parameter and the constants")
    return Goal((*given, *hypotheses), relation, frozenset({parameter})).establish(below(relation.gap, bound))
