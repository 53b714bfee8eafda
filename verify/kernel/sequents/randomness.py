"""Where a term's randomness comes from, as far as its form shows."""

from collections.abc import Iterator, Sequence
from itertools import combinations, product
from typing import NamedTuple

from ....theory.terms.propositions import compare, disjunction, for_all, range_of
from ....theory.terms.sorted_operations import AGGREGATES, QUANTIFIERS
from ....theory.terms.term import OPERATIONS, Term, all_subterms, applied_to, call, fresh_name, operands, scope_of, sym
from ..goal import RejectedError, Sequent, require
from .domain_conditions import defined, evident, is_countable
from .linear_form import linear_form

_DISCRETE = ("Sum", "Product", *AGGREGATES, *QUANTIFIERS)


class Origin(NamedTuple):
    """A random term, for each value of the variables of the binders around it."""

    term: Term
    binders: tuple[Term, ...] = ()


def for_each(binders: Sequence[Term], statement: Term) -> Term:
    for binder in reversed(binders):
        if binder.args[1].name in statement.free:
            condition = () if range_of(binder).sort.random else (range_of(binder),)
            statement = for_all(statement, binder.args[1], *condition)
    return statement


def indices_in(term: Term, whole: Term) -> tuple[Term, ...] | None:
    """The indices, none of them random, at which the term is a term of the other; none if the two are one."""
    if linear_form().term(term) is linear_form().term(whole):
        return ()
    outer = indices_in(term.args[0], whole) if term.op == "index" and not term.args[1].sort.random else None
    return None if outer is None else (*outer, term.args[1])


def _is_named(term: Term) -> bool:
    return term.op == "sym" or (term.op == "index" and not term.args[1].sort.random and _is_named(term.args[0]))


def origins(term: Term, stops: Sequence[Term], goal: Sequent, taken: frozenset[str] = frozenset()) -> Iterator[Origin]:
    """The term is a measurable function of these. It is not taken apart at the stops, or at their terms."""
    if not term.sort.random:
        return
    if _is_named(term) or any(indices_in(term, stop) is not None for stop in stops):
        yield Origin(term)
    elif OPERATIONS[term.op].averages:
        conditions = term.args[2 if term.op == "Cov" else 1 :]
        yield from (origin for part in conditions for origin in origins(part, stops, goal, taken))
    elif term.op == "index" and term.args[1].sort.random and not (term.args[1].sort.whole and term.sort.is_linear):
        yield Origin(term)  # Its terms, each up to a null set, do not determine a sequence at a random real index.
    elif term.op != "index" and any(arg.sort.kind == "sequence" for arg in operands(term)):
        yield Origin(term)
    elif scope_of(term):
        node = linear_form().opened(term, goal.names.union(taken, *(stop.free for stop in stops)))
        name, inside = node.args[1].name, node.args[: scope_of(node)]
        inner = [origin for part in inside for origin in origins(part, stops, goal, taken | {name})]
        versions = (part for part in all_subterms(*inside) if part.sort.random and part.args)
        varying = [*(origin.term for origin in inner), *(part for part in versions if OPERATIONS[part.op].averages)]
        if node.op in _DISCRETE and is_countable(node, evident(goal.given)):
            yield from (Origin(origin.term, (node, *origin.binders)) for origin in inner)
        elif any(name in part.free for part in (*varying, *(binder for origin in inner for binder in origin.binders))):
            yield Origin(term)  # Over uncountably many values, null sets add up.
        else:
            yield from inner
        yield from (origin for end in operands(node) for origin in origins(end, stops, goal, taken))
    else:
        yield from (origin for arg in term.args for origin in origins(arg, stops, goal, taken))


def surely_defined(term: Term) -> Term:
    return call("surely", defined(term)) if term.sort.random else defined(term)


def measurability(term: Term, conditions: Sequence[Term], parts: Sequence[Term], goal: Sequent) -> Iterator[Term]:
    """What makes the term a function of the conditions. Each of `parts` is taken whole."""
    for origin, binders in origins(term, (*conditions, *parts), goal):
        if all(indices_in(origin, condition) is None for condition in conditions):
            is_algebra = origin.sort.kind == "algebra" and origin.op == "index" and _is_named(origin)
            later = (c for c in conditions if is_algebra and c.op == "index" and c.args[0] is origin.args[0])
            time = next((condition.args[1] for condition in later if _is_named(condition)), None)
            need = compare(origin.args[1], "<=", time) if time else call("known", origin, *conditions)
            yield for_each(binders, need)


def _generic(member: Term, taken: frozenset[str]) -> tuple[Term, tuple[Term, ...]]:
    """Any one of the things that an argument of `independent` stands for, with its indices."""
    if member.sort.kind != "sequence":
        return member, ()
    index = sym(fresh_name("j", taken | member.free), member.sort.domain)
    term, indices = _generic(applied_to(member, index), taken | index.free)
    return term, (index, *indices)


def separation(members: Sequence[Term], fact: Term, rest: int | None, goal: Sequent) -> Iterator[Term]:
    """What makes the members functions of disjoint groups of the fact's, which are independent.

    An origin that is none of the fact's must be known from the one at the place `rest`."""

    def located(origin: Origin) -> tuple[int, tuple[Term, ...]]:
        for place, whole in enumerate(fact.args):
            if (indices := indices_in(origin.term, whole)) is not None:
                return place, indices
        if rest is None or not 0 <= rest < len(fact.args) or fact.args[rest].sort.kind in ("sequence", "truth"):
            raise RejectedError(f"nothing says what {origin.term} is independent of")
        needs.append(for_each(origin.binders, call("known", origin.term, fact.args[rest])))
        return rest, ()

    require(fact.op == "independent", "this needs a statement of independence")
    pairs = [(a, b, False) for a, b in combinations(members, 2)]
    pairs += ((member, member, True) for member in members if member.sort.kind == "sequence")
    for first, second, is_one_sequence in pairs:
        taken, needs, sides = goal.names | fact.free, list[Term](), []
        for member in (first, second):
            term, indices = _generic(member, taken)
            taken = taken.union(*(index.free for index in indices))
            found = list(origins(term, fact.args, goal, taken))
            taken = taken.union(*(binder.args[1].free for origin in found for binder in origin.binders))
            sides.append((indices, [(origin, *located(origin)) for origin in found]))
        (ours, left), (theirs, right) = sides
        apart = []
        for (a, place, at), (b, other, other_at) in product(left, right):
            if place == other:
                differs = disjunction(*(compare(i, "!=", j) for i, j in zip(at, other_at, strict=False)))
                apart.append(for_each((*a.binders, *b.binders), differs))
        if is_one_sequence:
            distinct = disjunction(*(compare(i, "!=", j) for i, j in zip(ours, theirs, strict=True)))
            apart = [call("implies", distinct, need) for need in apart if need is not distinct]
        for need in (*needs, *apart):
            for index in reversed((*ours, *theirs)):
                need = for_all(need, index) if index.name in need.free else need
            yield need
