"""What holds where a formula is least, and the subgradients of convex functions that need not be differentiable."""

from collections.abc import Iterator
from functools import lru_cache

from .....theory.terms.propositions import as_relation
from .....theory.terms.sort import REAL
from .....theory.terms.term import ZERO, Term, add, all_subterms, call, replace
from ....kernel.goal import Sequent
from ....kernel.rules.sequent_totals import is_real_relation
from ....kernel.sequents.combination import monomial_term, summands, term_of
from ....kernel.sequents.domain_conditions import evident, is_evident
from ....kernel.sequents.linear_form import LinearForm
from ....kernel.theorem import Theorem
from ..instantiation import lemma_fact
from ..pool import Pool
from ..reasoner import Fact, Reasoner
from ..structure import is_named, obtain
from ..totals.extrema import bounded_atoms
from .first_order import functions_in, values_of
from .quoting import new_lemma

_MOST_COMPARED = 4
_NOT_SMOOTH = ("norm", "pnorm", "abs", "max", "min")
_SUPPORTS = {"convex": "plane", "strongly_convex": "paraboloid", "concave": "plane-above"}


def _is_differentiable(function: Term, pool: Pool) -> bool:
    return is_evident(call("differentiable", function, 1), evident(pool.goal.given))


def _points(pool: Pool, like: Term) -> list[Term]:
    """The variables, terms of sequences and arguments of that sort. The target's come first."""
    arguments = (term.args[1] for term in pool.of("apply") if not pool.terms[term])
    terms = (*pool.of("sym", "index"), *map(pool.form.term, arguments))
    suited = dict.fromkeys(term for term in terms if term.sort.shape == like.sort.shape)
    return sorted(suited, key=lambda term: term not in pool.wanted)


@lru_cache(maxsize=1024)
def _least_point(statement: Term, form: LinearForm) -> tuple[Term, Term] | None:
    """For `F(p) <= F(z) for all z`: F as a term in z, and p."""
    body, z, _ = statement.args
    if body.op not in ("<=", ">=") or not is_real_relation(body) or not z.sort.is_linear or z.sort.whole:
        return None
    gap = as_relation(body).gap
    inside = (part for part in all_subterms(body) if z.name not in part.free and part.sort.shape == z.sort)
    for point in inside if z.name in gap.free else ():
        if point.free and not form(replace(gap, {z: point})):
            varying = {key: c for key, c in form(gap).items() if z.name in monomial_term(key[0]).free}
            return term_of(varying, REAL), point
    return None


def _split(objective: Term, z: Term, pool: Pool) -> tuple[Term, Term, Term]:
    """The differentiable part, the rest, and how strongly convex the hypotheses say that the rest is."""
    smooth, rest, moduli = [], [], []
    for monomial, _, value in summands(pool.form(objective)):
        term = monomial_term(monomial, value)
        nodes = [node for node in all_subterms(term) if z.name in node.free]
        applied = [node for node in nodes if node.op == "apply" and not _is_differentiable(node.args[0], pool)]
        (rest if applied or any(node.op in _NOT_SMOOTH for node in nodes) else smooth).append(term)
        strong = (fact.statement.args for fact in pool.stating("strongly_convex"))
        moduli += (replace(term, {applied[0]: mu}) for f, mu, *_ in strong if applied and applied[0].args == (f, z))
    return add(*smooth), add(*rest), add(*moduli)


def _as_function(body: Term, z: Term) -> Term:
    return body.args[0] if body.op == "apply" and body.args[1] is z else call("function", body, z)


def optimality_facts(pool: Pool) -> Iterator[Fact]:
    for fact in pool.stating("forall"):
        statement = pool.form.opened(fact.statement, pool.goal.names)
        z, condition = statement.args[1:]
        is_on_set = condition.op == "in" and condition.args[0] is z and z.name not in condition.args[1].free
        if not (is_on_set or condition.op == "true"):
            continue
        if z.sort.kind in ("real", "vector") and (found := _least_point(statement, pool.form)):
            smooth, rest, modulus = _split(found[0], z, pool)
            values = {"f": _as_function(smooth, z), "h": _as_function(rest, z), "mu": modulus, "x": found[1]}
            others = _points(pool, z)
            if is_on_set:
                values["C"] = condition.args[1]
                others = [own.statement.args[0] for own in pool.stating("in") if own.statement.args[1] is values["C"]]
            elif rest is ZERO:
                yield from new_lemma(pool, f"fermat-{z.sort.kind}", f=values["f"], x=found[1])
                continue
            name = f"optimality{'-on-a-set' if is_on_set else ''}-{z.sort.kind}"
            for y in [y for y in others if y is not found[1]][:_MOST_COMPARED]:
                yield from new_lemma(pool, name, y=y, **values)


def has_values(goal: Sequent) -> bool:
    is_shaped = goal.target.op in ("<=", "<", ">=", ">") and is_real_relation(goal.target)
    return is_shaped and any(fact.op in _SUPPORTS for fact in goal.given)


def by_subgradient(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    """Name one at each point where the target needs a convex function to be small, or a concave one large."""
    pool = Pool(goal, reasoner)
    functions = {own.term: own for own in functions_in(pool)}
    for atom, way, _ in bounded_atoms(goal) if not reasoner.is_aside else ():
        own = functions.get(atom.args[0]) if atom.op == "apply" and not atom.sort.random else None
        if own and len(own.points) > 2 and atom.args[1] not in own.with_gradient:
            for statement in own.having("convex", "strongly_convex") if way == 1 else own.having("concave"):
                values = {name: value for name, value in values_of(statement).items() if name != "C"}
                name = f"supporting-{_SUPPORTS[statement.op]}-{atom.args[1].sort.kind}"
                plane = lemma_fact(pool, name, x=atom.args[1], **values)
                if plane and not is_named(plane.statement, pool) and plane.theorem:
                    with reasoner.at(reasoner.depth + 1):
                        return obtain(goal, reasoner, plane)
    return None
