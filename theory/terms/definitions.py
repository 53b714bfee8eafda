"""What each property and derived operation means, in terms of the others."""

from collections.abc import Callable

from .propositions import TRUE, between, compare, conjunction, for_all
from .sort import INTEGER, REAL, Sort
from .sorted_operations import zero_of
from .term import ONE, ZERO, Term, applied_to, call, fresh_name, sym


def fresh_symbols(stems: str, sort: Sort, *avoid: Term) -> list[Term]:
    names = {name for term in avoid for name in term.free} | sort.sizes
    found = []
    for stem in stems.split():
        found.append(sym(fresh_name(stem, names), sort))
        names.add(found[-1].name)
    return found


def inner_product(a: Term, b: Term) -> Term:
    """Of numbers, vectors or matrices."""
    if a.sort.kind == "matrix":
        return call("trace", call("transpose", a) * b)
    return call("dot", a, b) if a.sort.size else a * b


def length(a: Term) -> Term:
    """The norm that goes with `inner_product`."""
    return call({"real": "abs", "vector": "norm", "matrix": "frobenius"}[a.sort.kind], a)


def general_entry(table: Term) -> tuple[Term, list[Term], list[Term]]:
    """Of a `Vector` or a `Matrix`: the entry at fresh indices, those indices, and the range of each."""
    *sizes, formula = table.args
    indices = fresh_symbols("i j", INTEGER, table)[: len(sizes)]
    ranges = [between(index, ONE, size) for index, size in zip(indices, sizes, strict=True)]
    return applied_to(formula, *indices), indices, ranges


def _on_segments(sort: Sort, members: tuple[Term, ...], body: Callable[[Term, Term, Term], Term], *avoid: Term) -> Term:
    """`body(x, y, t)` for all x and y in the set, if one is given, which must then hold the segment between them."""
    x, y = fresh_symbols("x y", sort, *members, *avoid)
    (t,) = fresh_symbols("t", REAL, *members, *avoid)

    def inside(point: Term) -> Term:
        return call("in", point, *members) if members else TRUE

    along = for_all(conjunction(inside(t * x + (1 - t) * y), body(x, y, t)), t, between(t, ZERO, ONE))
    return for_all(for_all(along, y, inside(y)), x, inside(x))


def _below_chords(f: Term, members: tuple[Term, ...], op: str = "<=", modulus: Term | None = None) -> Term:
    def body(x: Term, y: Term, t: Term) -> Term:
        chord = t * applied_to(f, x) + (1 - t) * applied_to(f, y)
        bound = chord - modulus / 2 * t * (1 - t) * length(x - y) ** 2 if modulus else chord
        return compare(applied_to(f, t * x + (1 - t) * y), op, bound)

    return _on_segments(f.sort.domain, members, body, f, modulus or ZERO)


def _subgradient(g: Term, f: Term, x: Term) -> Term:
    (y,) = fresh_symbols("y", f.sort.domain, g, f, x)
    return for_all(compare(applied_to(f, y), ">=", applied_to(f, x) + inner_product(g, y - x)), y)


def _lipschitz(value: Callable[[Term], Term], f: Term, constant: Term) -> Term:
    x, y = fresh_symbols("x y", f.sort.domain, f, constant)
    bounded = compare(length(value(x) - value(y)), "<=", constant * length(x - y))
    return conjunction(compare(constant, ">=", ZERO), for_all(for_all(bounded, y), x))


def _continuous(f: Term) -> Term:
    here, near = list[Term](), list[Term]()
    while (sort := applied_to(f, *here).sort).kind == "function":
        x, y = fresh_symbols("x y", sort.domain, f, *here, *near)
        here, near = [*here, x], [*near, y]
    epsilon, delta = fresh_symbols("epsilon delta", REAL, f)
    fact = compare(length(applied_to(f, *near) - applied_to(f, *here)), "<=", epsilon)
    for x, y in zip(here[::-1], near[::-1], strict=True):
        fact = for_all(fact, y, compare(length(y - x), "<=", delta))
    fact = for_all(call("exists", fact, delta, compare(delta, ">", ZERO)), epsilon, compare(epsilon, ">", ZERO))
    for x in reversed(here):
        fact = for_all(fact, x)
    return fact


def _monotone(f: Term, op: str) -> Term:
    s, t = fresh_symbols("s t", f.sort.domain, f)
    return for_all(for_all(compare(applied_to(f, s), op, applied_to(f, t)), t, compare(s, "<=", t)), s)


def _of_each_term(op: str, x: Term, *parameters: Term) -> Term:
    (i,) = fresh_symbols("i", x.sort.domain, x, *parameters)
    return for_all(call(op, applied_to(x, i), *parameters), i)


def _two_valued(x: Term, low: int, chance_of_one: Term) -> Term:
    one = compare(x, "==", ONE)
    return conjunction(
        call("surely", call("or", compare(x, "==", low), one)), compare(call("probability", one), "==", chance_of_one)
    )


def _subgaussian(x: Term, sigma: Term) -> Term:
    (rate,) = fresh_symbols("l", REAL, x, sigma)
    generating = call("mean", call("exp", rate * (x - call("mean", x))))
    return for_all(compare(generating, "<=", call("exp", rate**2 * sigma**2 / 2)), rate)


def _iid(x: Term) -> Term:
    indices, terms, avoid = [], [x, x], [x]
    while terms[0].sort.kind == "sequence":
        pair = fresh_symbols("i j", terms[0].sort.domain, *avoid, *indices)
        indices, terms = indices + pair, list(map(applied_to, terms, pair))
    alike = call("same_law", *terms)
    for index in reversed(indices):
        alike = for_all(alike, index)
    return conjunction(call("independent", x), alike)


def _covariance(x: Term, y: Term, *conditions: Term) -> Term:
    a, b = (term - call("mean", term, *conditions) for term in (x, y))
    return call("mean", a**2 if x is y else a * b, *conditions)


def _mean_on_event(x: Term, *conditions: Term) -> Term | None:
    events = [term for term in conditions if term.sort.kind == "truth"]
    if not events:
        return None
    event, others = conjunction(*events), [term for term in conditions if term not in events]
    restricted = call("Piecewise", x, event, zero_of(x.sort))
    return call("mean", restricted, *others) / call("mean", call("indicator", event), *others)


_LAWS = ("rademacher", "bernoulli", "normal", "subgaussian")
_DEFINITIONS: dict[str, Callable[..., Term | None]] = {
    "convex": lambda f, *members: _below_chords(f, members),
    "concave": lambda f, *members: _below_chords(f, members, ">="),
    "strongly_convex": lambda f, modulus, *members: _below_chords(f, members, modulus=modulus),
    "subgradient": _subgradient,
    "lipschitz": lambda f, constant: _lipschitz(lambda x: applied_to(f, x), f, constant),
    "continuous": _continuous,
    "smooth": lambda f, constant: _lipschitz(lambda x: call("grad", f, x), f, constant),
    "increasing": lambda f: _monotone(f, "<="),
    "decreasing": lambda f: _monotone(f, ">="),
    "symmetric": lambda a: compare(a, "==", call("transpose", a)),
    "rademacher": lambda x: _two_valued(x, -1, ONE / 2),
    "bernoulli": lambda x, p: _two_valued(x, 0, p),
    "subgaussian": _subgaussian,
    "iid": _iid,
    "Var": lambda x, *conditions: _covariance(x, x, *conditions),
    "Cov": _covariance,
    "probability": lambda event, *conditions: call("mean", call("indicator", event), *conditions),
    "mean": _mean_on_event,
    "frobenius": lambda a: call("sqrt", inner_product(a, a)),
    "xlogy": lambda a, b: call("Piecewise", ZERO, compare(a, "==", ZERO), a * call("log", b)),
    "sign": lambda x: call("indicator", compare(x, ">", ZERO)) - call("indicator", compare(x, "<", ZERO)),
    "iff": lambda p, q: conjunction(call("implies", p, q), call("implies", q, p)),
}


def definition(node: Term) -> Term | None:
    """A term with the same value, which is defined in the same places; None if the operation at the top is basic."""
    if node.op in _LAWS and node.args[0].sort.kind == "sequence":
        return _of_each_term(node.op, *node.args)
    return _DEFINITIONS[node.op](*node.args) if node.op in _DEFINITIONS else None
