"""A source of bounds on the norms that a goal needs to be small."""

from collections.abc import Iterator
from contextlib import suppress

from .....theory.terms.propositions import as_relation
from .....theory.terms.sort import IllFormedError
from .....theory.terms.term import Term, call, subterms
from ....kernel.goal import RejectedError
from ....kernel.rules.sequent_totals import is_real_relation
from ..instantiation import lemma_fact
from ..pool import Pool
from ..reasoner import Fact
from ..totals.extrema import bounded_atoms, is_inequality
from .identities import completion_for
from .norm_bounds import SIZES, NormBounds
from .positive_order import orders
from .words import has_matrix, identity

_THROUGH_GRAM = ("norm-of-gram-matrix", "norm-of-outer-gram-matrix")


def _to_bound(pool: Pool) -> set[Term]:
    """The norms that the target needs to be small, or that a hypothesis says to be large."""
    facts = (fact.statement for fact in pool.facts if is_real_relation(fact.statement) and fact.generation <= 1)
    found: set[Term] = set()
    for relation in (pool.goal.target, *facts) if is_real_relation(pool.goal.target) else ():
        small, large = as_relation(relation).sides
        is_target = relation is pool.goal.target
        for side in (
            (small, large)
            if relation.op == "==" or (is_target and large.op == "add")
            else [small if is_target else large]
        ):
            found.update(pool.form.term(node) for node in subterms(side) if node.op in SIZES)
    return found


def _of_inverses(pool: Pool) -> Iterator[Fact | None]:
    """By how far what is inverted lies from another matrix, or from Id."""
    sizes = {pool.form.term(size) for size in pool.of("operator_norm")}
    matrices = [term.args[0] for term in pool.of("inv") if pool.form.term(term) is term]
    for size, way, bound in bounded_atoms(pool.goal) if is_inequality(pool.goal) else ():
        if size.op == "operator_norm" and size.args[0].op == "inv" and way == 1:
            yield lemma_fact(pool, "norm-of-inverse", A=size.args[0].args[0], c=bound)
    for b in matrices:
        if pool.form.term(call("operator_norm", identity(b.sort) - b)) in sizes:
            yield lemma_fact(pool, "neumann", A=b)
        for a in (a for a in matrices if a.sort == b.sort and call("operator_norm", call("inv", a)) in sizes):
            if pool.form.term(call("operator_norm", a - b)) in sizes:
                yield lemma_fact(pool, "perturbed-inverse", A=a, B=b)


def bounds_on_norms(pool: Pool) -> Iterator[Fact]:
    if pool.generation > 2 or not pool.of(*SIZES) or not has_matrix(*pool.terms):
        return
    is_worthwhile = pool.goal.target.op != "==" and (pool.of("inv") or orders(pool))
    if not is_worthwhile and not pool.of("operator_norm", "frobenius"):
        return
    yield from filter(None, _of_inverses(pool)) if pool.generation == 1 else ()
    for size in (size for size in pool.fresh if size.op == "operator_norm" and size in pool.wanted):
        if pool.goal.target.op == "==" and completion_for(pool):  # An isometry cancels in one of these.
            yield from filter(None, (lemma_fact(pool, name, A=size.args[0]) for name in _THROUGH_GRAM))
    bounds, small = NormBounds(pool), _to_bound(pool)
    for size in (size for size in pool.fresh if size in small and size in pool.wanted):
        yield from bounds.as_product(size)
    for term in pool.fresh if pool.generation == 1 else [term for term in pool.fresh if term.op == "operator_norm"]:
        with suppress(RejectedError, IllFormedError):
            if term.op in SIZES and has_matrix(term) and (pool.generation > 1 or pool.form.term(term) in small):
                for bound in bounds.of(term):
                    yield from bound.facts
            elif term.op in ("dot", "trace") and term in pool.wanted and pool.of("operator_norm", "frobenius"):
                yield from bounds.of_inner_product(term)
