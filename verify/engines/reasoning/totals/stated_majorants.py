"""An integral or a series is finite if a hypothesis bounds its body by one that has a finite total."""

from collections.abc import Iterator

from .....theory.terms.definitions import fresh_symbols, length
from .....theory.terms.renaming import with_variable
from .....theory.terms.term import Term, all_subterms, call
from ....kernel.goal import Sequent
from ....kernel.rules.sequent_totals import dominate, is_real_relation
from ....kernel.sequents.linear_form import linear_form
from ....kernel.theorem import Theorem
from ...toolkit.prover import first
from ..instantiation import clauses
from ..matching import filled
from ..reasoner import Reasoner


def _bounds(goal: Sequent, body: Term, variable: Term) -> Iterator[Term]:
    """The larger side of each hypothesis whose smaller side has the body's size."""
    form = linear_form()
    size = form.term(length(body))
    for clause in (clause for fact in goal.given if fact.op == "forall" for clause in clauses(fact)):
        relation = clause.conclusion
        if [own.sort for own in clause.variables] == [variable.sort] and is_real_relation(relation):
            sides = filled(relation, {clause.variables[0].name: variable}).args
            pairs = {"==": (sides, sides[::-1]), "<=": (sides,), "<": (sides,), "!=": ()}.get(
                relation.op, (sides[::-1],)
            )
            larger = (large for small, large in pairs if form.term(length(small)) is size)
            yield from map(length, larger) if relation.op == "==" else larger


def by_a_stated_majorant(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    total = linear_form().opened(goal.target.args[0])
    (variable,) = fresh_symbols("x", total.args[1].sort, *goal.given, *all_subterms(total))
    kind = "sequence" if total.op == "Sum" else "function"
    bounds = _bounds(goal, with_variable(total, variable).args[0], variable)
    sizes = (size for bound in bounds for size in (bound, length(bound)))
    return first(reasoner.each(goal, dominate, bound=call(kind, size, variable)) for size in sizes)
