"""Inner products and norms as sums over coordinates, where a goal has entries or a norm that is not Euclid's."""

from collections.abc import Iterator
from functools import partial

from .....theory.terms.propositions import compare
from .....theory.terms.term import OO, ZERO, Term, all_subterms, replace
from ....kernel.goal import Sequent
from ....kernel.rules.sequent_logic import have
from ....kernel.rules.sequent_totals import is_real_relation
from ....kernel.theorem import Theorem
from ..lowering import Lowering, atoms_of
from ..pool import Pool
from ..reasoner import Fact, Reasoner
from ..totals.extrema import bounded_atoms
from ..totals.termwise import with_facts
from .quoting import lemma_once, of_norm


def _with_entries(*statements: Term) -> set[Term]:
    """The vectors."""
    entries = (node for node in all_subterms(*statements) if node.op == "entry" and len(node.args) == 2)
    return {part for entry in entries for part in all_subterms(entry.args[0]) if part.sort.kind == "vector"}


def _written_out(pool: Pool, atom: Term) -> list[Fact]:
    if atom.op == "pnorm":
        return of_norm(pool, "coordinates", atom, u=atom.args[0])
    return lemma_once(pool, "dot-in-coordinates", u=atom.args[0], v=atom.args[1])


def _heads(vector: Term) -> set[Term]:
    return {part for part in all_subterms(vector) if part.op == "sym" and part.sort.sizes}


def coordinate_facts(pool: Pool) -> Iterator[Fact]:
    if not pool.of("dot", "norm", "pnorm"):
        return
    named = _with_entries(pool.goal.target, *pool.goal.given, *pool.of("entry"))
    known = set[Term]().union(*map(_heads, named))
    indices = [entry.args[1] for entry in pool.of("entry") if len(entry.args) == 2]
    norms = (*(term for term in pool.of("pnorm") if term.args[1] is OO), *(pool.of("norm") if indices else ()))
    for atom in (norm for norm in norms if _heads(norm) & known and pool.terms[norm] < 2):
        name = "entries-below-norm" if atom.op == "norm" else "entries-below-max"
        for bound in lemma_once(pool, name, u=pool.form.term(atom.args[0])):
            yield bound
            yield from (fact for index in dict.fromkeys(indices) for fact in pool.drawn_from(bound, (index,)))
    for atom in (term for term in pool.fresh if term.op in ("dot", "pnorm") and pool.form.term(term) is term):
        if _heads(atom) & known and (atom.args[1] is not OO or atom in pool.wanted):
            yield from _written_out(pool, atom)


def has_coordinates(goal: Sequent) -> bool:
    if not is_real_relation(goal.target) or goal.target.op == "!=":
        return False
    own = {node.op for node in all_subterms(goal.target)}
    return bool(
        own & {"pnorm", "entrywise", "diag", "list"}
        or (own & {"dot", "norm"} and _with_entries(goal.target, *goal.given))
    )


def by_coordinates(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    """The greatest entry stays as it is, unless the target bounds it from above."""
    pool = Pool(goal, reasoner)
    gap = pool.form.term(Lowering(pool).gap(goal.target))
    above = {atom for atom, way, _ in bounded_atoms(goal) if way == 1} if goal.target.op != "==" else set(atoms_of(gap))
    atoms = (
        atom for atom in atoms_of(gap) if atom.op in ("dot", "pnorm") and (atom.args[1] is not OO or atom in above)
    )
    equations = {atom: fact for atom in atoms for fact in _written_out(pool, atom)}
    if not equations:
        return None
    for kept in (atom for atom in atoms_of(gap) if atom.op == "pnorm" and atom not in equations):
        for bound in lemma_once(pool, "entries-below-max", u=kept.args[0]):
            if bound.statement not in goal.given:
                then = partial(by_coordinates, reasoner=reasoner)
                return reasoner.by(goal, have, bound, then=then, fact=bound.statement)
    images = {atom: fact.statement.args[1] for atom, fact in equations.items()}
    statement = compare(replace(gap, images), {"<=": ">=", "<": ">"}.get(goal.target.op, goal.target.op), ZERO)
    with reasoner.at(reasoner.depth + 1):
        proof = reasoner.prove(goal.showing(statement))
    return proof and with_facts(goal, reasoner, Fact(statement, lambda: proof), *equations.values())
