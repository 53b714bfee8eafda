"""The simple conditions that an author may leave unsaid."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import combinations, permutations

from ....theory.terms.claim import SortedClaim
from ....theory.terms.propositions import almost_surely, as_statement, compare, for_all, range_of
from ....theory.terms.sort import IllFormedError
from ....theory.terms.sorted_operations import zero_of
from ....theory.terms.term import ONE, OPERATIONS, ZERO, Term, call, num, scope_of, subterms

_PARTIAL = ("div", "log", "sqrt", "pow", "gamma", "digamma", "inv")
_RANGING = ("Sum", "Product", "SumOver", "ProductOver", "MaxOver", "MinOver", "Sup", "Inf", "forall")
_USUALLY_SMALL = frozenset(
    ["alpha", "beta", "gamma", "delta", "epsilon", "varepsilon", "eta", "rho", "tau", "theta", "p", "q"]
)
_USUALLY_SIGNED = frozenset(["a", "b", "f", "g", "h", "u", "v", "w", "x", "y", "z", "xi", "zeta", "sigma"])
_SMALL = 7  # Nodes in a range.
_MOST_NUMBERS = 6  # That are compared in pairs.


def stem(term: Term) -> str:
    while term.op == "index":
        term = term.args[0]
    return term.name.split("_")[0]


def _is_number(term: Term) -> bool:
    """A letter or a term of a sequence."""
    return term.op in ("sym", "index") and term.sort.kind == "real" and bool(stem(term)) and not term.sort.random


def _is_positive(term: Term) -> bool:
    """Under the usual conditions on its letters."""
    if term.op in ("add", "mul", "div", "sqrt", "pow"):
        return all(map(_is_positive, term.args[:1] if term.op == "pow" else term.args))
    return term.op in ("exp", "pi", "E") or (term.value or 0) > 0 or (term.op == "sym" and _is_number(term))


def _own_conditions(node: Term) -> Iterator[Term]:
    if _is_number(node) and node.sort.whole and node.op == "sym":
        yield compare(node, ">=", ONE)
    elif _is_number(node) and not node.sort.whole and (node.op == "sym" or stem(node) not in _USUALLY_SIGNED):
        yield compare(node, ">", ZERO)
    elif node.op in _PARTIAL and (domain := OPERATIONS[node.op].domain):
        for need in next(iter(domain(*node.args)), ()):
            need = need if isinstance(need, Term) else as_statement(need)
            is_nonzero = need.op == "!=" and need.args[1] is ZERO and node.op != "inv"
            is_implied = need.args[1] is ZERO and need.args[0].op != "sym" and _is_positive(need.args[0])
            if need.free and not is_implied and not (node.op == "pow" and need.op == "=="):
                yield compare(need.args[0], ">", ZERO) if is_nonzero else need


def _within(term: Term) -> Iterator[Term]:
    for node in subterms(term):
        yield from _own_conditions(node)
        if scope_of(node):
            variable = node.args[1]
            for need in _within(node.args[0]):
                if variable.name not in need.free:
                    yield need
                elif node.op in _RANGING and need.args[0] is not variable:
                    yield for_all(need, variable, range_of(node))


def usual_conditions(claim: SortedClaim, statements: tuple[Term, ...]) -> list[Term]:
    """That parameters, counts and denominators are positive, and that roots and logarithms exist."""
    found: list[Term] = []
    for statement in statements:
        with suppress(IllFormedError):
            found += map(almost_surely, _within(statement))
    fixed = claim.sizes | claim.constant_names
    return [
        need
        for need in dict.fromkeys(found)
        if not (need.args[0].name in fixed or need.free & claim.constant_names or need in claim.given)
    ]


def weaker_forms(condition: Term) -> list[Term]:
    """The weakest first."""
    if condition.op == "forall":
        return [for_all(form, *condition.args[1:]) for form in weaker_forms(condition.args[0])]
    subject, bound = (*condition.args, ZERO, ZERO)[:2]
    if condition.op == ">" and subject.sort.kind == "real":
        return [compare(subject, ">=", bound), compare(subject, "!=", bound)]
    return [compare(subject, ">=", ZERO)] if condition.op == ">=" and bound is ONE else []


def further_conditions(claim: SortedClaim) -> Iterator[tuple[list[Term], bool]]:
    """Ladders of conditions, the weakest first, each with whether authors often take one of them for granted."""
    nodes = [node for node in subterms(*claim.statement) if node.free.isdisjoint(claim.constant_names)]
    letters = (symbol for _, symbol in sorted(SortedClaim(claim.statement).symbols.items()))
    numbers = list(dict.fromkeys(x for x in (*nodes, *letters) if _is_number(x) and not x.free & claim.constant_names))
    for x in numbers:
        is_small = stem(x) in _USUALLY_SMALL and not x.sort.whole
        yield [compare(x, ">=", ZERO)], True
        yield [compare(x, ">=", n) for n in (1, 2, 3, 4, 8)], x.sort.whole or stem(x) in ("n", "m", "d", "T", "N")
        if not x.sort.whole:
            ends = (2, 1, Fraction(1, 2), Fraction(1, 3), Fraction(1, 4), Fraction(1, 8))
            yield [compare(x, op, num(end)) for end in ends for op in ("<=", "<")], is_small
    for x, y in permutations(numbers[:_MOST_NUMBERS], 2):
        yield [compare(x, "<=", y)], x.sort.whole and y.sort.whole
    for pair in combinations(sorted(numbers[:_MOST_NUMBERS], key=lambda x: stem(x) not in ("eta", "gamma")), 2):
        x, y = pair
        if not x.sort.whole and not y.sort.whole:
            bounds = (2 / y, 1 / y, 1 / (2 * y), 1 / (4 * y))
            yield [compare(x, "<=", bound) for bound in bounds], stem(x) in ("eta", "gamma", "alpha")
    for node in nodes:
        if node.op in ("apply", "index", "mean") and node.sort.kind == "real" and not node.sort.random:
            yield [compare(node, ">=", ZERO)], True
    for symbol in claim.symbols.values():
        if symbol.sort.is_square and not symbol.sort.random:
            zero = zero_of(symbol.sort)
            yield [call("symmetric", symbol), compare(symbol, ">=", zero), compare(symbol, ">", zero)], True


def is_simple(fact: Term) -> bool:
    """Whether it only says where a number or a point lies."""
    if fact.op == "forall":
        return is_simple(fact.args[0])
    is_range = fact.op in ("<", "<=", ">", ">=", "!=") and any(map(_is_number, fact.args)) and fact.size <= _SMALL
    return is_range or (fact.op in ("in", "convex") and fact.args[-1].sort.kind == "set")
