"""Functions that formulas give: their gradients, and their properties by way of their derivatives."""

from collections.abc import Iterator
from contextlib import suppress

from .....theory.terms.definitions import fresh_symbols
from .....theory.terms.propositions import TRUE, compare
from .....theory.terms.term import ONE, Term, all_subterms, call, replace, subterms
from ....kernel.goal import RejectedError, Sequent
from ....kernel.rules.continuity import continuous_formula
from ....kernel.rules.gradients import derivative_of, differentiate_formula
from ....kernel.rules.sequent_logic import substitute_equal
from ....kernel.sequents.combination import Factor, scaled, term_of, total, transposed
from ....kernel.sequents.domain_conditions import ORDERS
from ....kernel.sequents.linear_form import LinearForm
from ....kernel.sequents.totals import is_finite_sum
from ....kernel.theorem import Theorem
from ..instantiation import lemma_fact
from ..pool import Pool, closed_parts
from ..reasoner import Fact, Reasoner
from ..totals.inside import Inside
from .first_order import PROPERTIES, values_of
from .quoting import new_lemma

_OF_SLOPES = ("lipschitz", "increasing", "decreasing")


def coefficient_of(linear: Term, v: Term, form: LinearForm) -> Term:
    """The vector whose inner product with v is this."""
    parts = []
    for (monomial, _), value in form(linear).items():
        own = [atom for atom, _ in monomial if v.name in atom.free]
        if len(own) != 1 or own[0].op != "dot":
            raise RejectedError("the direction is not in one inner product")
        (((_, word), _),) = form(own[0].args[1]).items()
        word = (Factor(own[0].args[0], True), *word)
        column = word[1:] if word[0].atom is v else transposed(word[:-1])
        parts.append(scaled({(frozenset(), column): value}, 1, monomial - {(own[0], 1)}))
    return term_of(total(parts), v.sort)


def derivative_fact(term: Term, pool: Pool) -> Fact:
    """What a gradient or a second derivative of a formula is."""
    function, point = term.args
    sort, goal, reasoner, depth = function.sort.domain, pool.goal, pool.reasoner, pool.reasoner.depth
    (v,) = fresh_symbols("v", sort, term, goal.target, *goal.given) if sort.size else (ONE,)
    slope, _ = derivative_of(function, ORDERS[term.op], point, v)
    statement = compare(term, "==", coefficient_of(slope, v, pool.form) if sort.size else slope)

    def prove() -> Theorem | None:
        with reasoner.at(max(depth, 2)):
            return reasoner.each(goal.showing(statement), differentiate_formula)

    return Fact(statement, prove)


def _of_formulas(terms: list[Term]) -> list[Term]:
    return [term for term in terms if term.op in ORDERS and term.args[0].op == "function"]


def _of_named_formulas(pool: Pool) -> Iterator[Fact]:
    """A hypothesis may give a declared function's formula."""
    for fact in pool.stating("forall") if pool.of("grad") else ():
        body, z, condition = pool.form.opened(fact.statement, pool.goal.names).args
        for value, formula in (body.args, body.args[::-1]) if body.op == "==" and condition is TRUE else ():
            if value.op == "apply" and value.args[1] is z and value.args[0] not in all_subterms(formula):
                for f, x in (term.args for term in pool.of("grad") if term.args[0] is value.args[0]):
                    h = call("function", formula, z)
                    yield from new_lemma(pool, f"gradients-of-equals-{z.sort.kind}", f=f, h=h, x=x)


def _under_sums(pool: Pool) -> Iterator[Fact]:
    for whole in (term for term in pool.fresh if is_finite_sum(term) and _of_formulas(list(all_subterms(term)))):
        inside = Inside(pool, [whole])
        body = inside.bodies[whole]
        values = {term: derivative_fact(term, pool).statement.args[1] for term in _of_formulas(list(subterms(body)))}
        if values:
            yield inside.lifted(body - replace(body, values), "==", pool.reasoner.prove)


def derivative_facts(pool: Pool) -> Iterator[Fact]:
    yield from _of_named_formulas(pool)
    yield from _under_sums(pool)
    for term in _of_formulas(pool.fresh):
        with suppress(RejectedError):
            yield derivative_fact(term, pool)


def has_derivative(goal: Sequent) -> bool:
    return goal.target.op not in ("defined", "finite") and bool(_of_formulas(list(all_subterms(goal.target))))


def by_derivative(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    """Write out a derivative in the target."""
    pool = Pool(goal, reasoner)
    written = set(all_subterms(goal.target))
    for term in _of_formulas([part for part in closed_parts(goal.target, pool.form) if part in written])[:1]:
        fact, (hole,) = derivative_fact(term, pool), fresh_symbols("z", term.sort, goal.target, *goal.given)
        context, new = replace(goal.target, {term: hole}), fact.statement.args[1]
        return fact.theorem and reasoner.each(
            goal, substitute_equal, fact, context=context, hole=hole, old=term, new=new
        )
    return None


def is_about_smoothness(goal: Sequent) -> bool:
    return goal.target.op == "differentiable" and goal.target.args[0].op == "function"


def by_differentiation(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    return reasoner.each(goal, differentiate_formula)


def is_about_continuity(goal: Sequent) -> bool:
    return goal.target.op == "continuous" and goal.target.args[0].op == "function"


def by_continuous_operations(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    return reasoner.each(goal, continuous_formula)


def is_property(goal: Sequent) -> bool:
    return goal.target.op in (*PROPERTIES, "increasing", "decreasing")


def by_characterisation(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    """A property, from what it says of the first or the second derivative."""
    target = goal.target
    function, values = target.args[0], values_of(target)
    if "C" in values or function.sort.kind != "function" or function.sort.inner.kind != "real":
        return None
    written = {node.op for node in all_subterms(*goal.given) if node.op in ORDERS and node.args[0] is function}
    if function.op == "function":
        written.add("grad" if function.sort.domain.size or target.op in _OF_SLOPES else "hessian")
        if any(node.op == "apply" for node in all_subterms(function)):  # An unknown may have only one derivative.
            written.add("grad")
    for op in (op for op in ORDERS if op in written and (op == "grad" or target.op not in _OF_SLOPES)):
        name = f"{target.op.replace('_', '-')}-by-{op}-{function.sort.domain.kind}"
        if target.op == "smooth" and op == "grad":
            continue
        with reasoner.at(reasoner.depth + 2):
            if (fact := lemma_fact(Pool(goal, reasoner), name, **values)) and fact.theorem:
                return fact.theorem
    return None
