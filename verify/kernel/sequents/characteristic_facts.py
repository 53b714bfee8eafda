"""What is true of a sum, an integral, an extremum or a term with cases, by its very meaning, wherever it is defined."""

from collections.abc import Iterator

from ....theory.terms.definitions import fresh_symbols
from ....theory.terms.printer import split_range
from ....theory.terms.propositions import between, compare, conjunction, for_all, range_of
from ....theory.terms.sort import INTEGER, REAL
from ....theory.terms.sorted_operations import AGGREGATES, zero_of
from ....theory.terms.term import MINUS_OO, ONE, OO, Operand, Term, add, call, is_infinite, mul, replace
from .domain_conditions import defined, is_countable, throughout
from .linear_form import linear_form
from .totals import EXTREMA, has_two_ends, is_finite_sum, range_set


def _given(condition: Term, fact: Term) -> Term:
    return call("implies", condition, fact)


def _equal(a: Operand, b: Operand) -> Term:
    return compare(a, "==", b)


def facts_about(term: Term, known: frozenset[Term]) -> dict[str, Term]:
    """By name. `known` holds evident statements, such as that a set is finite."""
    node = linear_form().opened(term)
    found: dict[str, Term] = {}
    if term.op in ("Sum", "Product", *AGGREGATES):
        found["terms"] = throughout(node, defined(node.args[0]))
    if term.op in EXTREMA:
        found |= _of_extremum(term, node, known)
    elif term.op in ("Sum", "Product"):
        found |= _of_range(term, node)
    elif term.op == "Integral":
        found |= _of_integral(term, node)
        found |= _exchanged(term, node)
    elif term.op == "SumOver":
        found |= _of_conditional_sum(term, node)
    elif term.op in ("indicator", "Piecewise"):
        found |= _of_cases(term)
    if is_finite_sum(term):
        found |= _exchanged(term, node)
        found["term"] = _one_term(term, node)
    return found


def _of_cases(term: Term) -> Iterator[tuple[str, Term]]:
    value, test, *rest = (ONE, *term.args, 0) if term.op == "indicator" else term.args
    assert isinstance(test, Term)
    yield "true", _given(test, _equal(term, value))
    yield from (("false", _given(call("not", test), _equal(term, other))) for other in rest)


def _of_extremum(term: Term, node: Term, known: frozenset[Term]) -> Iterator[tuple[str, Term]]:
    (body, variable, condition), op = node.args, "<=" if term.op in ("Sup", "MaxOver") else ">="
    (bound,) = fresh_symbols("c", REAL, term, variable, body, condition)
    yield "bounds", for_all(compare(body, op, term), variable, condition)
    every = for_all(compare(body, op, bound), variable, condition)
    yield "least", for_all(_given(every, compare(term, op, bound)), bound)
    is_finite = has_two_ends(node) or (not variable.sort.whole and is_countable(node, known))
    if term.op.endswith("Over") or is_finite:
        yield "attained", call("exists", _equal(body, term), variable, condition)


def _of_range(term: Term, node: Term) -> Iterator[tuple[str, Term]]:
    body, variable, lower, upper = node.args
    if not all(end.sort.whole or is_infinite(end) for end in (lower, upper)):
        return
    join, nothing = (add, zero_of(term.sort)) if term.op == "Sum" else (mul, ONE)
    (m,) = fresh_symbols("m", INTEGER, term, variable, body)

    def over(a: Term, b: Term, index: Term = variable) -> Term:
        return call(term.op, replace(body, {variable: index}), variable, a, b)

    def at(index: Term) -> Term:
        return replace(body, {variable: index})

    def moved(end: Term, by: Term) -> Term:
        return end if is_infinite(end) else end + by

    if has_two_ends(node):
        yield "empty", _given(compare(upper, "<", lower), _equal(term, nothing))
        yield "last", _given(compare(lower, "<=", upper), _equal(term, join(over(lower, upper - 1), at(upper))))
        yield "first", _given(compare(lower, "<=", upper), _equal(term, join(at(lower), over(lower + 1, upper))))
        yield "reverse", _equal(term, over(lower, upper, lower + upper - variable))
    # A series that converges absolutely may be cut and shifted; nothing is said of an infinite product.
    if term.op == "Sum" or has_two_ends(node):
        halves = join(over(lower, m), over(m + 1, upper))
        yield "split", for_all(_equal(term, halves), m, between(m, moved(lower, -ONE), upper))
        yield "shift", for_all(_equal(term, over(moved(lower, -m), moved(upper, -m), variable + m)), m)


def _of_integral(term: Term, node: Term) -> Iterator[tuple[str, Term]]:
    body, x, a, b = node.args
    (m,), (c,) = (fresh_symbols(name, REAL, term, x, body) for name in "mc")

    def over(lower: Term, upper: Term, integrand: Term = body) -> Term:
        return call("Integral", integrand, x, lower, upper)

    if a is OO or b is MINUS_OO:
        return
    yield "split", for_all(_equal(term, over(a, m) + over(m, b)), m, between(m, a, b))
    if not is_infinite(a) and not is_infinite(b):
        yield "reverse", _equal(term, -over(b, a))
        yield "empty", _given(_equal(a, b), _equal(term, zero_of(term.sort)))
    # With c*x + m for x. The new body may have pieces that the old one had not.
    for name, way in (("stretch", 1), ("mirror", -1)):
        lower, upper = [(end if way == 1 else -end) if is_infinite(end) else (end - m) / c for end in (a, b)][::way]
        changed = way * c * over(lower, upper, replace(body, {x: c * x + m}))
        fact = for_all(_given(defined(changed), _equal(term, changed)), m)
        yield name, for_all(fact, c, compare(way * c, ">", 0))


def _of_conditional_sum(term: Term, node: Term) -> Iterator[tuple[str, Term]]:
    body, variable, condition = node.args
    limits, rest = split_range(variable, condition)
    if rest and is_finite_sum(node):
        masked = call("Piecewise", body, conjunction(*rest), zero_of(body.sort))
        members = range_set(node)
        whole = (
            call("SumOver", masked, variable, call("in", variable, members))
            if members
            else call("Sum", masked, variable, *limits)
        )
        yield "mask", _given(defined(whole), _equal(term, whole))


def _exchanged(term: Term, node: Term) -> Iterator[tuple[str, Term]]:
    inner = linear_form().opened(node.args[0], node.args[1].free | term.free)
    if is_finite_sum(inner) and all(node.args[1].name not in part.free for part in inner.args[2:]):
        swapped = Term(inner.op, (Term(node.op, (inner.args[0], *node.args[1:])), *inner.args[1:]))
        yield "exchange", _given(defined(swapped), _equal(term, swapped))


def _one_term(term: Term, node: Term) -> Term:
    """A finite sum is any one of its terms, and the others."""
    (body, variable), condition = node.args[:2], range_of(node)
    (chosen,) = fresh_symbols("j", variable.sort, term, variable, body, condition)
    own, its_condition = (replace(part, {variable: chosen}) for part in (body, condition))
    others = call("SumOver", body, variable, conjunction(condition, compare(variable, "!=", chosen)))
    return for_all(_equal(term, own + others), chosen, its_condition)
