"""A claim past scalars, with each of its other terms taken for one unknown number. What holds of that, holds of it."""

from dataclasses import dataclass

from ....theory.terms.claim import AnyClaim, Claim, Constant
from ....theory.terms.relation import Relation, below, nonnegative
from ....theory.terms.renaming import canonical, resorted
from ....theory.terms.sorted_operations import RELATIONS
from ....theory.terms.term import BINDERS, ONE, OPERATIONS, Term, all_subterms, fresh_name, rebuild, sym

_AT_MOST_ONE = ("probability", "indicator")
_NONNEGATIVE = (
    *_AT_MOST_ONE,
    "norm",
    "pnorm",
    "operator_norm",
    "frobenius",
    "Var",
    "card",
    "rank",
    "abs",
    "sqrt",
    "exp",
)
_KEEP_SIGNS = ("mean", "Sum", "SumOver", "Sup", "Inf", "MaxOver", "MinOver")


@dataclass(frozen=True)
class Shadow:
    claim: Claim
    terms: dict[str, Term]  # What each new variable stands for.


def is_plainly_nonnegative(term: Term) -> bool:
    if term.op == "pow" and term.args[1].value is not None and term.args[1].value % 2 == 0:
        return True
    if term.op in ("add", "mul", "div"):
        return all(map(is_plainly_nonnegative, term.args))
    if term.op in (*_KEEP_SIGNS, "pow"):
        return is_plainly_nonnegative(term.args[0])
    return term.op in _NONNEGATIVE or (term.op == "dot" and term.args[0] is term.args[1]) or (term.value or -1) > 0


def _is_plain(term: Term) -> bool:
    nodes = all_subterms(term)
    return all(node.sort.kind == "real" and (not node.args or OPERATIONS[node.op].is_scalar) for node in nodes)


def shadow_of(claim: AnyClaim) -> Shadow | None:
    """Nothing if the statement is more than relations between numbers. Other hypotheses are left out."""
    if isinstance(claim, Claim):
        return Shadow(claim, {})
    names: dict[Term, Term] = {}
    terms: dict[str, Term] = {}

    def number(term: Term) -> Term:
        if _is_plain(term):
            return resorted(term)
        if OPERATIONS[term.op].is_scalar and term.op not in BINDERS:
            return rebuild(term, map(number, term.args))
        if (key := canonical(term)) not in names:
            names[key] = sym(fresh_name("term", {"term", *claim.names, *terms}))
            terms[names[key].name] = term
        return names[key]

    def relation(part: Term) -> Relation | None:
        part = part.args[0] if part.op == "surely" else part
        if part.op not in RELATIONS or part.args[0].sort.kind != "real":
            return None
        return Relation(number(part.args[0]), part.op, number(part.args[1]))

    statement, given = [*map(relation, claim.statement)], [*filter(None, map(relation, claim.given))]
    if None in statement:
        return None
    for name, term in terms.items():
        inner = term.args[0] if term.op == "mean" else term
        given += [nonnegative(sym(name))] if is_plainly_nonnegative(term) else []
        given += [below(sym(name), ONE)] if inner.op in _AT_MOST_ONE else []
    relations = tuple(filter(None, statement))
    free = frozenset[str]().union(*(part.free for part in (*relations, *given)))
    given += [below(ONE, sym(size)) for size in sorted(claim.sizes & free)]
    whole = (claim.integers | claim.sizes | {name for name, term in terms.items() if term.sort.whole}) & free
    constants = (
        Constant(c.name, tuple(p for p in c.parameters if p in free)) for c in claim.constants if c.name in free
    )
    notes = {"name": claim.name, "location": claim.location}
    return Shadow(Claim(relations, tuple(given), whole, tuple(constants), expect=claim.expect, **notes), terms)
