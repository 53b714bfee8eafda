"""A source of facts: the properties of a function that a hypothesis gives by way of its derivatives."""

from collections.abc import Iterator

from .....theory.terms.definitions import length
from .....theory.terms.propositions import as_relation
from .....theory.terms.sort import REAL
from .....theory.terms.term import ZERO, Term, all_subterms, call
from ....kernel.sequents.combination import term_of
from ....kernel.sequents.domain_conditions import ORDERS
from ..instantiation import Clause, clauses
from ..matching import unknowns
from ..pool import Pool
from ..reasoner import Fact


def _multiple(term: Term, pool: Pool) -> Term | None:
    """A fixed number, or the one that multiplies the identity."""
    form = pool.form(term)
    return None if unknowns(pool.form.term(term)) or any(word for _, word in form) else term_of(form, REAL)


def _properties(clause: Clause, f: Term, pool: Pool) -> Iterator[Term]:
    small, large = as_relation(clause.conclusion).sides
    x, *others = clause.variables
    slope = call("grad", f, x)
    if small.op == "hessian" and (bound := _multiple(large, pool)):
        yield call("concave", f) if bound is ZERO else call("smooth", f, bound)
    elif large.op == "hessian" and (bound := _multiple(small, pool)):
        yield call("convex", f) if bound is ZERO else call("strongly_convex", f, bound)
    elif small.op == "abs" and small.args[0].op == "hessian" and (bound := _multiple(large, pool)):
        yield call("smooth", f, bound)
    elif small is length(slope) and (bound := _multiple(large, pool)):
        yield call("lipschitz", f, bound)
    elif (small, large) in ((ZERO, slope), (slope, ZERO)):
        yield call("increasing" if small is ZERO else "decreasing", f)
    elif len(others) == 1 and small.op in ("norm", "abs"):
        is_change = not pool.form(small - length(slope - call("grad", f, others[0])))
        if is_change and (bound := _multiple(large / length(x - others[0]), pool)):
            yield call("smooth", f, bound)


def named_properties(pool: Pool) -> Iterator[Fact]:
    for clause in (
        clause for fact in pool.stating("forall") if pool.generation == 1 for clause in clauses(fact.statement)
    ):
        is_everywhere = all(condition.op == "true" for condition in clause.conditions)
        if is_everywhere and clause.variables and clause.conclusion.op in ("<=", ">=", "<", ">"):
            derived = (node for node in all_subterms(clause.conclusion) if node.op in ORDERS)
            for f in dict.fromkeys(node.args[0] for node in derived if node.args[1] is clause.variables[0]):
                if not unknowns(f):
                    yield from (
                        pool.conjecture(own) for own in _properties(clause, f, pool) if own is not pool.goal.target
                    )
