"""What a step's facts say of the terms in it: a few of their instances, with no quantifier."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice, permutations

from ....theory.terms.claim import SortedClaim
from ....theory.terms.definitions import inner_product, length
from ....theory.terms.propositions import FALSE, TRUE, between, compare, conjunction, conjuncts, for_all
from ....theory.terms.renaming import with_variable
from ....theory.terms.sort import IllFormedError
from ....theory.terms.symbol_roles import is_unbounded
from ....theory.terms.term import (
    ONE,
    ZERO,
    Term,
    add,
    all_subterms,
    applied_to,
    call,
    fresh_name,
    num,
    rebuild,
    replace,
    scope_of,
    sym,
)
from ...engines.reasoning.matching import matches
from ...kernel.goal import RejectedError
from .grounding import Grounding, is_opaque, parts_of

_SHAPES = ("convex", "concave", "strongly_convex", "smooth", "lipschitz", "increasing", "decreasing")
_MOST_POINTS, _MOST_VALUES, _MOST_OF_A_FACT = 4, 5, 40
_MOST_INSTANCES, _MOST_NEW, _ROUNDS = 26, 14, 2
_LAST_TIME = 3  # For a step that names no count.
_MOST_STRANGE = 4  # Terms of an instance that the step and the earlier instances lack.


@lru_cache(maxsize=20_000)
def atoms(term: Term) -> frozenset[Term]:
    """The terms that become letters, and the letters outside them."""
    if term.op == "sym" or is_opaque(term):
        return frozenset({term})
    found = frozenset[Term]().union(*map(atoms, term.args))
    if not scope_of(term):
        return found
    loose = {atom for atom in found if term.args[1].name in atom.free}
    return (found - loose).union(*(atom.symbols for atom in loose)) - {term.args[1]}


def _points(function: Term, terms: Sequence[Term]) -> list[Term]:
    uses = (term for term in terms if term.op in ("apply", "grad", "hessian") and term.args[0] is function)
    return list(dict.fromkeys(term.args[1] for term in uses))


def _between_two_points(shape: Term, x: Term, y: Term) -> Iterator[Term]:
    f, constant = shape.args[0], shape.args[-1]
    rise = applied_to(f, y) - applied_to(f, x)
    if shape.op in ("increasing", "decreasing"):
        yield compare(rise * (y - x), ">=" if shape.op == "increasing" else "<=", 0)
    elif shape.op == "lipschitz":
        yield compare(rise, "<=", constant * length(y - x)) if not rise.sort.size else TRUE
    else:
        excess, square = rise - inner_product(call("grad", f, x), y - x), length(y - x) ** 2
        if shape.op == "smooth":
            yield compare(call("abs", excess), "<=", constant / 2 * square)
            yield compare(length(call("grad", f, x) - call("grad", f, y)), "<=", constant * length(y - x))
        else:
            least = shape.args[1] / 2 * square if shape.op == "strongly_convex" else 0
            yield compare(excess, "<=" if shape.op == "concave" else ">=", least)


def _of_a_shape(shape: Term, terms: Sequence[Term]) -> Iterator[Term]:
    points = _points(shape.args[0], terms)[:_MOST_POINTS]
    for x, y in permutations(points, 2):
        yield from _between_two_points(shape, x, y)
    for x in points if shape.op == "lipschitz" else ():
        if (slope := call("grad", shape.args[0], x)) in terms:
            yield compare(length(slope), "<=", shape.args[1])


def _values(general: Term, terms: Sequence[Term]) -> list[Term]:
    """For its variable: those at which one of its terms is one at hand; failing that, the letters of its sort."""
    body, variable = general.args[:2]
    inner = {node.args[1] for node in all_subterms(body) if node.op == "forall"}
    unknowns = {x: sym(f"?{x.name}", x.sort) for x in (variable, *inner)}
    patterns = [node for node in all_subterms(body) if is_opaque(node) and variable.name in node.free]
    bindings = (
        binding
        for pattern in patterns
        for term in terms
        if term.op == pattern.op
        for binding in matches(replace(pattern, unknowns), term, {})
    )
    found = [value for binding in bindings if isinstance(value := binding.get(f"?{variable.name}"), Term)]
    alike = [term for term in terms if term.sort.shape == variable.sort and (term.op == "sym" or is_opaque(term))]
    found += alike if variable.sort.size and not patterns else [term for term in alike if term is variable]
    return list(dict.fromkeys(found))[:_MOST_VALUES]


def _without_sets(condition: Term) -> Term:
    """Points are taken to lie where they should."""
    return conjunction(*(part for part in conjuncts(condition) if part.op != "in"))


def _instances(fact: Term, terms: Sequence[Term], grounding: Grounding) -> Iterator[Term]:
    for part in parts_of(fact):
        with suppress(IllFormedError):
            if part.op == "forall" and not part.args[1].sort.whole:
                general = call("implies", _without_sets(part.args[2]), part.args[0])
                for value in _values(part, terms):
                    yield from _instances(
                        grounding.simplified(replace(general, {part.args[1]: value})), terms, grounding
                    )
            elif part.op == "implies" and part.args[1].op in ("forall", "and"):
                yield from (call("implies", part.args[0], x) for x in _instances(part.args[1], terms, grounding))
            elif part.op == "subgradient":
                g, f, x = part.args
                tangents = ((y, applied_to(f, x) + inner_product(g, y - x)) for y in _points(f, terms) if y is not x)
                yield from (compare(applied_to(f, y), ">=", tangent) for y, tangent in tangents)
            elif part.op != "in" or part.args[1].op != "sym" or part.args[0].sort.whole:
                yield from _of_a_shape(part, terms) if part.op in _SHAPES and part.args[0].sort.argument else ()
                yield part


def _closed_terms(statements: Sequence[Term]) -> list[Term]:
    free = frozenset[str]().union(*(statement.free for statement in statements))
    return [term for term in all_subterms(*statements) if term.free <= free]


def instances(statement: Term, facts: Sequence[Term], grounding: Grounding) -> dict[Term, list[Term]]:
    """By fact, those that are nearest to the step. The statement and the instances are written out."""
    known, chosen, written = set(atoms(statement)), dict[Term, Term](), dict[Term, Term]()
    most_known, offered = len(known) + _MOST_NEW, dict[Term, tuple[Term, int]]()
    for fact in facts:
        with suppress(IllFormedError, RejectedError):
            written[fact] = grounding.written_out(fact)

    def strangeness(instance: Term) -> float:
        own, rank = atoms(instance), offered[instance][1]
        return len(own - known) - len(own & atoms(statement)) / 2 + rank / 6 - (instance.op == "==") / 2

    for _ in range(_ROUNDS):
        terms = _closed_terms([statement, *(x for x in chosen if x.op == "==")])
        for rank, (fact, general) in enumerate(written.items()):
            for instance in islice(_instances(general, terms, grounding), _MOST_OF_A_FACT):
                offered.setdefault(instance, (fact, rank))
        waiting = [x for x in offered if x not in chosen and x is not TRUE]
        while near := [x for x in waiting if _is_near(x, known)]:
            waiting.remove(best := min(near, key=strangeness))
            is_range = len(atoms(best)) < 2
            has_room = sum(len(atoms(x)) > 1 for x in chosen) < _MOST_INSTANCES
            if is_range or (has_room and len(known | atoms(best)) <= most_known):
                chosen[best] = offered[best][0]
                known.update(atoms(best))
    found: dict[Term, list[Term]] = {}
    for instance, fact in chosen.items():
        found.setdefault(fact, []).append(instance)
    return found


def _is_near(instance: Term, known: set[Term]) -> bool:
    own = atoms(instance)
    if instance.op in _SHAPES:  # It is of use only where the function has not become letters.
        return atoms(instance.args[0]) <= known
    return instance is FALSE or (not own.isdisjoint(known) and len(own - known) <= _MOST_STRANGE)


def up_to_a_horizon(fact: Term, step: SortedClaim) -> Term:
    """A rule for all times is taken from 0 to just past the step's, as no run of a method goes back for ever."""
    if fact.op in ("and", "implies"):
        first = fact.op == "implies"
        return rebuild(fact, (*fact.args[:first], *(up_to_a_horizon(part, step) for part in fact.args[first:])))
    if fact.op != "forall":
        return fact
    counts = [step.symbols[name] for name in sorted(step.integers)]
    if fact.args[1].name in step.symbols:
        fact = with_variable(
            fact, sym(fresh_name("s", step.names | fact.args[0].free | fact.args[2].free), fact.args[1].sort)
        )
    body, variable, condition = fact.args
    if variable.sort.whole and is_unbounded(variable, condition):
        last = add(call("max", *counts) if len(counts) > 1 else counts[0], ONE) if counts else num(_LAST_TIME)
        condition = conjunction(between(variable, ZERO, last), condition)
    return for_all(up_to_a_horizon(body, step), variable, condition)
