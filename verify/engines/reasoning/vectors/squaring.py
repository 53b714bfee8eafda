"""Taking norms out of a relation by squaring it, and the definiteness of the norm."""

from collections.abc import Iterator, Sequence

from .....theory.terms.definitions import length
from .....theory.terms.propositions import as_relation, compare
from .....theory.terms.sort import REAL
from .....theory.terms.term import ZERO, Term, all_subterms, subterms
from ....kernel.goal import Sequent
from ....kernel.rules.sequent_totals import is_real_relation
from ....kernel.sequents.combination import Combination, Monomial, scaled, term_of
from ....kernel.sequents.linear_form import LinearForm, form_under
from ....kernel.sequents.totals import EXTREMA
from ....kernel.theorem import Theorem
from ..closing import Closer, closed, growing
from ..instantiation import lemma_fact
from ..lowering import atoms_of
from ..pool import Pool, is_arithmetic
from ..reasoner import Fact, Reasoner
from ..totals.termwise import with_facts

_ROOTS = ("norm", "frobenius", "abs", "sqrt")
_MOST_SUMMANDS = 4


def _has_root(monomial: Monomial) -> bool:
    """Of something other than parameters."""
    return any(n == 1 and atom.op in _ROOTS and not is_arithmetic(compare(atom, "==", ZERO)) for atom, n in monomial)


def sides_to_square(relation: Term, form: LinearForm) -> tuple[Term, Term] | None:
    """The smaller side and the larger, if one of them is nothing but norms."""
    if not is_real_relation(relation) or relation.op == "!=":
        return None
    written = as_relation(relation)
    gap = form(form.term(written.gap))
    if not any(_has_root(monomial) for monomial, _ in gap):
        return None

    def is_norms(side: Combination) -> bool:
        return 0 < len(side) <= _MOST_SUMMANDS and all(_has_root(monomial) for monomial, _ in side)

    small = scaled({key: c for key, c in gap.items() if c < 0 and _has_root(key[0])}, -1)
    if any(is_norms(form(side)) for side in written.sides):
        return written.sides
    return (term_of(small, REAL), form.term(written.gap + term_of(small, REAL))) if is_norms(small) else None


def squared_facts(pool: Pool) -> Iterator[Fact]:
    for fact in pool.stating("<=", "<", ">=", ">", "=="):
        if (sides_to_square, fact) not in pool.notes:
            pool.notes[sides_to_square, fact] = True
            sides = sides_to_square(fact.statement, pool.form)
            if sides and all(len(pool.form(side)) <= _MOST_SUMMANDS for side in sides):
                name = "squares-of-equals" if fact.statement.op == "==" else "squares-keep-order"
                yield from filter(None, [lemma_fact(pool, name, a=sides[0], b=sides[1])])


def by_squaring(goal: Sequent, reasoner: Reasoner, closers: Sequence[Closer] = ()) -> Theorem | None:
    """With `closers`, only they are tried on the squares, and only if no norm is left."""
    sides = sides_to_square(goal.target, form_under(goal.given))
    if sides is None or not any(node.op in _ROOTS[:2] for node in all_subterms(goal.target)):
        return None
    if any(node.op in EXTREMA for node in subterms(goal.target)):
        return None
    small, large = sides
    squared, form = goal.showing(compare(small**2, "<=", large**2)), form_under(goal.given)
    if closers and any(atom.op == "norm" for atom in atoms_of(form.term(form.term(large**2 - small**2)))):
        return None
    if closers and (theorem := closed(Pool(goal, reasoner), closers[:1])):
        return theorem
    with reasoner.at(reasoner.depth + (0 if closers else 1)):
        if not reasoner.aside(goal.showing(compare(ZERO, "<=", large))):
            return None
        if not (growing(Pool(squared, reasoner), closers) if closers else reasoner.prove(squared)):
            return None
    fact = lemma_fact(Pool(goal, reasoner), "roots-keep-order", a=small, b=large)
    return fact and with_facts(goal, reasoner, fact)


def is_vector_equation(goal: Sequent) -> bool:
    return goal.target.op == "==" and goal.target.args[0].sort.kind == "vector"


def by_distance(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    u, v = goal.target.args
    with reasoner.at(reasoner.depth + 1):
        if not reasoner.prove(goal.showing(compare(length(u - v) ** 2, "<=", ZERO))):
            return None
    fact = lemma_fact(Pool(goal, reasoner), "zero-norm-vector", u=u, v=v)
    return fact and fact.theorem
