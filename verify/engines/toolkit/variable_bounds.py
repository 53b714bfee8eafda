"""Terms that are linear in a variable or a subterm, and the bounds that such hypotheses give."""

from dataclasses import dataclass
from functools import lru_cache

from ....numerics.certified.derivative import NoDerivativeError, derivative
from ....theory.terms.relation import Relation
from ....theory.terms.term import ZERO, Term, fresh_name, replace, substitute, subterms, sym
from ...kernel.goal import RejectedError
from ...kernel.normal.context import context_for
from ...kernel.normal.signs import NEGATIVE, POSITIVE


@dataclass(frozen=True)
class Bound:
    value: Term
    way: int  # 1 for a lower bound, -1 for an upper bound, 0 for an equation.
    strict: bool
    source: Relation


@lru_cache(maxsize=8192)
def linear_root(gap: Term, name: str) -> tuple[Term, Term] | None:
    """The slope and the root of a term that is linear in `name`."""
    simplified = context_for(()).normal.simplified
    try:
        slope = simplified(derivative(gap, name))
        if name in slope.free or slope is ZERO:
            return None
        return slope, simplified(-substitute(gap, {name: 0}) / slope)
    except (NoDerivativeError, RejectedError):
        return None


@lru_cache(maxsize=4096)
def bounds_on(name: str, given: tuple[Relation, ...], integers: frozenset[str]) -> tuple[Bound, ...]:
    """From the hypotheses that are linear in `name`, with a slope of evident sign."""
    found = []
    for fact in given:
        line = linear_root(fact.gap, name) if name in fact.free and fact.op != "!=" else None
        if line is None:
            continue
        slope, root = line
        if any(node.op == "abs" for node in subterms(root)):
            others = tuple(other for other in given if name not in other.free)
            root = context_for(others, integers).normal.simplified(root)
        signs = context_for(given if slope.free else (), integers).signs(slope)
        if fact.op == "==":
            found.append(Bound(root, 0, False, fact))
        elif signs in (POSITIVE, NEGATIVE):
            found.append(Bound(root, min(signs), fact.is_strict, fact))
    return tuple(found)


def _in_place_of(part: Term, term: Term) -> tuple[Term, str]:
    name = fresh_name("z", term.free | part.free)
    return replace(term, {part: sym(name)}), name


def linear_in(part: Term, term: Term) -> tuple[Term, Term] | None:
    return linear_root(*_in_place_of(part, term))


def derivative_in(part: Term, term: Term) -> Term:
    general, name = _in_place_of(part, term)
    return substitute(derivative(general, name), {name: part})
