"""Steps between orders of matrices, their terms, their quadratic forms and their extreme eigenvalues."""

from .....theory.terms.propositions import compare, conjunction
from .....theory.terms.sort import SHARED_SIZE
from .....theory.terms.sorted_operations import size_term
from .....theory.terms.term import ONE, Term, add, call, fresh_name, sym
from ....kernel.goal import Sequent
from ....kernel.rules.sequent_logic import have, introduce, lemma_instance
from ....kernel.rules.sequent_matrices import add_congruences, gap_of
from ....kernel.rules.sequent_totals import aggregate
from ....kernel.sequents.combination import monomial_term, single, summands, term_of
from ....kernel.theorem import Theorem
from ..instantiation import hypothesis_instances, lemma_fact
from ..lowering import atoms_of
from ..pool import Pool
from ..reasoner import Reasoner
from ..stored_proofs import lemma_sequent
from ..structure import is_named, obtain
from ..totals.extrema import bounded_atoms
from ..totals.inside import insides
from ..totals.termwise import with_facts
from .positive_order import Square, from_square, orders, positive
from .words import algebra, identity, is_symmetric

# By the operation, and whether it is bounded from above.
_ORDERS = {
    ("eigmax", 1): "largest-eigenvalue-from-order",
    ("eigmin", -1): "least-eigenvalue-from-order",
    ("operator_norm", 1): "norm-from-order",
}


def by_ordered_terms(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    """What stands outside the totals is spread evenly over their range."""
    pool, gap = Pool(goal, reasoner), gap_of(goal.target)
    for inside in insides(pool, pool.wanted) if goal.target.op in ("<=", ">=") else ():
        bodies, rest = [], {}
        for monomial, word, value in summands(pool.form(gap)):
            if len(word) == 1 and not word[0].transposed and word[0].atom in inside.bodies:
                bodies.append(monomial_term(monomial, value, inside.bodies[word[0].atom]))
            else:
                rest[monomial, word] = value
        count = pool.form.term(inside.total(ONE))
        if bodies:
            length = count.args[0] + count.args[1] if count.op == "max" else count  # The other argument is 0.
            fact = inside.lifted(
                add(*bodies, *([term_of(rest, gap.sort) / length] if rest else [])), ">=", reasoner.prove
            )
            whole = ((ONE, fact.statement, identity(gap.sort)),)
            if fact.theorem and (
                theorem := reasoner.by(goal, add_congruences, fact, then=reasoner.prove, squares=whole)
            ):
                return theorem
    return None


def by_symmetric_totals(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    """State that a total of symmetric terms is symmetric, for the normal form to know."""
    pool = Pool(goal, reasoner)
    for total in (term for term in pool.of("Sum", "SumOver", "mean") if term in pool.wanted and term.sort.is_square):
        if pool.form.term(total) is total and not total.sort.random and not is_symmetric(total, pool.form):
            body = total.args[0]
            skew = pool.derived(
                positive(Term(total.op, (body - call("transpose", body), *total.args[1:])), "=="), aggregate
            )
            hole, flipped = (
                sym(fresh_name("hole", goal.names), total.sort),
                goal.showing(compare(total, "==", call("transpose", total))),
            )
            if skew.theorem and reasoner.by(
                flipped, add_congruences, skew, then=algebra(reasoner), zeros=((skew.statement, hole, hole),)
            ):
                stated = reasoner.by(goal.showing(call("symmetric", total)), introduce)
                return stated and (reasoner.recall(goal) or reasoner.each(goal, have, fact=call("symmetric", total)))
    return None


def by_order(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    pool = Pool(goal, reasoner)
    for atom, way, bound in bounded_atoms(goal):
        name = _ORDERS.get((atom.op, way))
        if name and is_symmetric(atom.args[0], pool.form):
            with reasoner.at(reasoner.depth + 1):
                fact = lemma_fact(pool, name, A=atom.args[0], c=bound)
            if fact and fact.theorem and (theorem := with_facts(goal, reasoner, fact)):
                return theorem
    return None


def by_quadratic_forms(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    """By the definition of the order."""
    pool, gap = Pool(goal, reasoner), gap_of(goal.target)
    name = "definite-form" if goal.target.op in ("<", ">") else "semidefinite-form"
    values = (("A", gap), (SHARED_SIZE, size_term(gap.sort.size[0])))
    if not all(reasoner.prove(goal.showing(need)) for need in lemma_instance(lemma_sequent(name), values)[1]):
        return None
    return from_square(pool, goal.target, Square(lemma_fact(pool, name, A=gap), identity(gap.sort))).theorem


def by_symmetric_terms(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    """State an order of a term of a sequence, from which the normal form learns that it is symmetric."""
    pool = Pool(goal, reasoner)
    unknown = [
        term
        for term in pool.of("index", "apply", "hessian")
        if term in pool.wanted
        and term.sort.is_square
        and not term.sort.random
        and pool.form.transpose(single(term)) != single(term)
        and pool.form.term(term) is term
    ]
    if not (unknown and pool.grow([hypothesis_instances])):
        return None
    facts = [fact for fact in (*orders(pool), *pool.stating("symmetric")) if fact.generation]
    stated = [
        fact.statement
        for fact in facts
        if set(map(pool.form.term, fact.statement.args)) & set(unknown) and fact.theorem
    ]
    return reasoner.each(goal, have, fact=conjunction(*stated)) if stated else None


_ATTAINED = {"operator_norm": "norm-is-attained", "eigmax": "largest-eigenvector", "eigmin": "least-eigenvector"}


def extremes_to_bound(goal: Sequent, pool: Pool) -> list[Term]:
    """The norms and extreme eigenvalues that make the target harder the more extreme they are."""
    found = []
    for monomial, _, value in summands(pool.form(gap_of(goal.target))):
        for atom, n in monomial:
            is_falling = (value * n < 0) != (atom.op == "eigmin")
            found += [atom] if atom.op in _ATTAINED and is_falling else []
            found += [part for part in atoms_of(atom) if part.op in _ATTAINED and part is not atom]
    return list(dict.fromkeys(sorted(found, key=hash)))


def by_extreme_vector(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    """Name a unit vector at which a norm or an extreme eigenvalue is attained."""
    pool = Pool(goal, reasoner)
    for atom in extremes_to_bound(goal, pool):
        fact = lemma_fact(pool, _ATTAINED[atom.op], A=atom.args[0])
        if fact and not is_named(fact.statement, pool):
            with reasoner.at(reasoner.depth + 1):
                return obtain(goal, reasoner, fact)
    return None
