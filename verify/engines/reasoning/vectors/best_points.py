"""A source of facts: a statement about every vector, at the one where it says most."""

from collections.abc import Iterator

from .....theory.terms.propositions import TRUE, as_relation, compare
from .....theory.terms.sort import REAL
from .....theory.terms.term import ZERO, Term, all_subterms, call
from ....kernel.goal import RejectedError
from ....kernel.rules.sequent_totals import is_real_relation
from ....kernel.sequents.combination import monomial_term, term_of
from ..closing import suggest_cases
from ..pool import Pool
from ..reasoner import Fact
from .formulas import coefficient_of


def _best_point(statement: Term, pool: Pool) -> Term | None:
    """Where a quadratic gap is least; or a linear one, on a ball."""
    (body, z, condition), form = statement.args, pool.form
    gap, square = form(form.term(as_relation(body).gap)), (call("dot", z, z), 1)
    curvature = term_of({(m - {square}, ()): c for (m, _), c in gap.items() if square in m}, REAL)
    linear = {(m, ()): c for (m, _), c in gap.items() if square not in m and z.name in monomial_term(m).free}
    try:
        slope = coefficient_of(term_of(linear, REAL), z, form)
    except RejectedError:
        return None
    if not linear or z.name in curvature.free | slope.free:
        return None
    if curvature is not ZERO:
        return -slope / (2 * curvature)
    if condition.op != "<=" or condition.args[0] is not call("norm", z):
        return -slope if condition is TRUE else None
    size = form.term(call("norm", slope))
    if (case := compare(size, "==", ZERO)) not in pool.goal.given and call("not", case) not in pool.goal.given:
        pool.notes.setdefault(suggest_cases, case)
    return -condition.args[1] / size * slope


def _step_sizes(body: Term, t: Term, pool: Pool) -> list[Term]:
    """For a statement about a smooth function along a line, as in a line search."""
    along = {
        node.args[0]
        for node in all_subterms(body)
        if node.op == "apply" and t.name in node.args[1].free and node.args[1] is not t
    }
    return [1 / fact.statement.args[1] for fact in pool.stating("smooth") if fact.statement.args[0] in along]


def at_best_points(pool: Pool) -> Iterator[Fact]:
    for fact in pool.stating("forall"):
        body, variable, _ = fact.statement.args
        if variable.sort == REAL and pool.generation == 1:
            yield from (own for size in _step_sizes(body, variable, pool) for own in pool.drawn_from(fact, (size,)))
        is_suited = variable.sort.kind == "vector" and body.op in ("<=", ">=", "<", ">") and is_real_relation(body)
        if is_suited and pool.notes.setdefault((_best_point, fact), pool.generation) == pool.generation:
            point = _best_point(pool.form.opened(fact.statement, pool.goal.names), pool)
            yield from pool.drawn_from(fact, (point,)) if point else ()
