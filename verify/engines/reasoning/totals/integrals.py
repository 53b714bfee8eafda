"""Facts about integrals of unknown functions, and bounds from the sign of a derivative."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import permutations, product

from .....theory.terms.definitions import fresh_symbols, inner_product
from .....theory.terms.propositions import compare
from .....theory.terms.sort import REAL, IllFormedError
from .....theory.terms.term import ONE, ZERO, Term, all_subterms, call, is_infinite, replace
from ....kernel.goal import RejectedError, Sequent
from ....kernel.rules.gradients import derivative_of
from ....kernel.sequents.domain_conditions import ORDERS
from ....kernel.sequents.linear_form import linear_form
from ....kernel.sequents.totals import is_concrete
from ....kernel.theorem import Theorem
from ..instantiation import lemma_fact, meaning_of
from ..pool import Pool, closed_parts
from ..reasoner import Fact, Reasoner
from .inside import gap_of
from .termwise import with_facts

_DEPTH_FOR_CALCULUS = 4
_MOST_STARTS = 2
_PARTS = 2  # How many times in turn to integrate by parts.


def _slope(term: Term, x: Term) -> Term:
    return linear_form().term(derivative_of(call("function", term, x), 1, x, ONE)[0])


def _quoted(pool: Pool, name: str, **values: Term) -> Iterator[Fact]:
    with pool.reasoner.at(max(pool.reasoner.depth, _DEPTH_FOR_CALCULUS)):
        fact = lemma_fact(pool, name, **values)
    yield from filter(None, [fact])


def _antiderivatives(body: Term, x: Term) -> Iterator[Term]:
    """Real formulas whose derivatives have a part in the body."""
    for node in (node for node in all_subterms(body) if node.op in ORDERS and x.name in node.args[1].free):
        lower = call("apply" if node.op == "grad" else "grad", *node.args)
        yield inner_product(lower, _direction(node.args[1], x)) if lower.sort.size else lower
        if not node.sort.size and not body.sort.size:
            powers = (n for monomial, _ in linear_form()(body) for atom, n in monomial if atom is node)
            yield from [replace(body, {node: lower})] if list(powers) == [1] else ()


def _direction(point: Term, x: Term) -> Term:
    return linear_form().term(replace(point, {x: x + 1}) - point)


def _fundamental(pool: Pool, total: Term) -> Iterator[Fact]:
    body, x, a, b = pool.form.opened(total).args
    for primitive in dict.fromkeys(_antiderivatives(body, x)) if not is_infinite(a) and not is_infinite(b) else ():
        with suppress(RejectedError, IllFormedError):
            f, g = (call("function", formula, x) for formula in (primitive, _slope(primitive, x)))
            yield from _quoted(pool, "fundamental-theorem", f=f, g=g, a=a, b=b)


def _may_be_singular(formula: Term, x: Term) -> bool:
    return any(node.op in ("log", "sqrt", "div") and x.name in node.args[-1].free for node in all_subterms(formula))


def _substitutions(pool: Pool, plain: Term, changed: Term) -> Iterator[Fact]:
    """Where an unknown function has the variable for its argument in one integral, and a formula in the other."""
    form = pool.form
    (outer, u, *_), (inner, x, a, b) = form.opened(plain).args, form.opened(changed).args
    unknown = {node.args[0] for node in all_subterms(outer) if node.op == "apply" and node.args[1] is u}
    applied = (node for node in all_subterms(inner) if node.op == "apply" and node.args[0] in unknown)
    for formula in dict.fromkeys(node.args[1] for node in applied if x.name in node.args[1].free):
        if x.name not in (scale := _direction(formula, x)).free and (formula is not x):
            values = (scale, form.term(replace(formula, {x: ZERO})))
            for meaning in (fact for name in ("stretch", "mirror") for fact in meaning_of(plain, name, pool)):
                yield from pool.drawn_from(meaning, values)
        elif formula is not x and not is_infinite(a) and not is_infinite(b) and not _may_be_singular(formula, x):
            with suppress(RejectedError, IllFormedError):
                f, g = call("function", outer, u), call("function", formula, x)
                h = call("function", replace(outer, {u: formula}) * _slope(formula, x), x)
                yield from _quoted(pool, "change-of-variable", f=f, g=g, h=h, a=a, b=b)


def facts_about_integrals(pool: Pool) -> Iterator[Fact]:
    form = pool.form
    totals = [term for term in pool.of("Integral") if form.term(term) is term and not is_concrete(term)]
    own = [total for total in totals if not pool.terms[total]]
    for total in (total for total in pool.fresh if total in totals and pool.generation <= _PARTS):
        yield from () if pool.reasoner.is_aside else _fundamental(pool, total)
        yield from meaning_of(total, "empty", pool) if form.term(total.args[2]) is form.term(total.args[3]) else ()
    for a, b in (pair for pair in permutations(totals, 2) if pair not in pool.notes):
        pool.notes[a, b] = True
        if a.args[:2] != b.args[:2]:
            yield from _substitutions(pool, a, b) if a in own and b in own else ()
        elif a.args[2:] == b.args[:1:-1]:
            yield from meaning_of(a, "reverse", pool)
        elif not set(a.args[2:]).isdisjoint(b.args[2:]):
            cuts = (end for end in b.args[2:] if end not in a.args[2:] and not is_infinite(end))
            for cut, every in product(cuts, meaning_of(a, "split", pool)):
                yield from pool.drawn_from(every, (cut,))


def _differentiated(goal: Sequent) -> list[Term]:
    """The functions of a number whose derivative a hypothesis speaks of throughout a range."""
    nodes = all_subterms(*(fact for fact in goal.given if fact.op == "forall"))
    return [node.args[0] for node in nodes if node.op in ORDERS and node.args[1].op == "sym" and not node.sort.size]


def has_a_derivative_bound(goal: Sequent) -> bool:
    functions = _differentiated(goal) if goal.target.op in ("<=", ">=") and not goal.target.args[0].sort.size else []
    nodes = list(all_subterms(goal.target)) if functions else []
    is_smooth = all(node.op not in ("abs", "max", "min") for node in nodes)
    return is_smooth and any(node.op in ("apply", "grad") and node.args[0] in functions for node in nodes)


def _factors(goal: Sequent, x: Term) -> Iterator[Term]:
    """1, and the integrating factor of each linear differential inequality."""
    form = linear_form()
    for fact in (fact for fact in goal.given if fact.op == "forall" and fact.args[0].op in ("<=", ">=", "==")):
        gap = form.term(gap_of(fact.args[0])) if not fact.args[0].args[0].sort.size else ZERO
        for slope in (node for node in all_subterms(gap) if node.op == "grad" and node.args[1] is fact.args[1]):
            own, value = (form.term(replace(gap, {n: n + 1}) - gap) for n in (slope, call("apply", *slope.args)))
            if own is not ZERO and value is not ZERO and fact.args[1].name not in (value / own).free:
                yield call("exp", value / own * x)
    yield ONE


def by_derivative_sign(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    """The gap is not negative at some point, and moves the right way from there."""
    gap, functions, pool = gap_of(goal.target), _differentiated(goal), Pool(goal, reasoner)
    parts = closed_parts(goal.target, pool.form)
    places = [node.args[1] for node in parts if node.op in ("apply", "grad") and node.args[0] in functions]
    others = [node.args[1] for node in pool.of("apply", "grad") if node.args[0] in functions]
    (x,) = fresh_symbols("s", REAL, goal.target, *goal.given)
    for end in (place for place in dict.fromkeys(places) if place.op == "sym" and not place.sort.whole):
        starts = [place for place in dict.fromkeys((*places, *others, ZERO)) if end.name not in place.free]
        for start, factor in ((start, factor) for start in starts[:_MOST_STARTS] for factor in _factors(goal, x)):
            formula = factor * replace(gap, {end: x})
            for a, b, way in ((start, end, 1), (end, start, -1)):
                for fact in _quoted(pool, "increasing-by-derivative", f=call("function", way * formula, x), a=a, b=b):
                    at_start = pool.conjecture(compare(replace(formula, {x: start}), ">=", ZERO))
                    if at_start.theorem and fact.theorem and (found := with_facts(goal, reasoner, fact, at_start)):
                        return found
    return None
