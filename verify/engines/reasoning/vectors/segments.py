"""A source of facts about points that lie between others: a convex set holds them, and a chord lies above them."""

from collections.abc import Iterator
from itertools import combinations

from .....theory.terms.propositions import between, compare, conjuncts
from .....theory.terms.sort import REAL
from .....theory.terms.term import ONE, ZERO, Term, call
from ....kernel.goal import RejectedError
from ....kernel.sequents.combination import Combination, by_word, monomial_product, term_of
from ..closing import suggest_cases
from ..pool import Pool, is_arithmetic
from ..reasoner import Fact
from .first_order import functions_in
from .quoting import lemma_once

_MOST_MEMBERS = 5


def _quotients(top: Combination, bottom: Combination) -> Iterator[Term]:
    """Guesses at the number by which `bottom` gives `top`."""
    (word, divisor), *_ = sorted(by_word(bottom).items(), key=lambda item: len(item[1]))
    dividend, ((monomial, _), value) = by_word(top).get(word, {}), next(iter(divisor.items()))
    inverse = frozenset((atom, -n) for atom, n in monomial)
    if len(divisor) > 1:
        yield term_of(
            {(monomial_product(m, inverse), ()): c / value for (m, _), c in dividend.items() if monomial <= m}, REAL
        )
    yield term_of(dividend, REAL) / term_of(divisor, REAL)


def _share_on_the_line(point: Term, x: Term, y: Term, pool: Pool) -> Term | None:
    """If the ends may coincide, the goal is to be split on whether the point is at one."""

    def holds(a: Term, op: str, b: Term) -> bool:
        return bool(pool.reasoner.aside(pool.goal.showing(compare(a, op, b)), 0))

    for low, high in ((x, y), (y, x)):
        if holds(low, "<=", point) and holds(point, "<=", high):
            if holds(low, "<", high):
                return (point - y) / (x - y)
            case = compare(point, "==", low) if point.op == "sym" else compare(pool.form.term(point - low), "==", ZERO)
            if is_arithmetic(case) and case not in pool.goal.given:
                pool.notes.setdefault(suggest_cases, case)
    return None


def share_of(point: Term, x: Term, y: Term, pool: Pool) -> Term | None:
    """The t in [0, 1] for which the point is t*x + (1 - t)*y."""
    form = pool.form
    top, bottom = form(point - y), form(x - y)
    if not top or not bottom or by_word(top).keys() != by_word(bottom).keys():
        return None
    for t in map(form.term, _quotients(top, bottom)):
        if not form(point - y - t * (x - y)) and (point.sort.size or all(n > 0 for m, _ in form(t) for _, n in m)):
            if t.value is not None:
                return t if 0 < t.value < 1 else None
            return t if pool.may_hold(conjuncts(between(t, ZERO, ONE))) else None
    is_plain = not point.sort.size and is_arithmetic(compare(point, "==", x + y))
    return _share_on_the_line(point, x, y, pool) if is_plain else None


def _triples(points: list[Term], ends: list[Term], pool: Pool, kind: object) -> Iterator[tuple[Term, Term, Term, Term]]:
    for point in points:
        for x, y in combinations((end for end in ends if end is not point), 2):
            if (key := (kind, point, x, y)) not in pool.notes:
                pool.notes[key] = True
                try:
                    t = share_of(point, x, y, pool)
                except RejectedError:
                    continue
                yield from [(point, x, y, t)] if t else []


def _memberships(pool: Pool) -> Iterator[Fact]:
    for members in (fact.statement.args[0] for fact in pool.stating("convex_set")):
        known = [
            pool.form.term(fact.statement.args[0]) for fact in pool.stating("in") if fact.statement.args[1] is members
        ]
        arguments = (term.args[term.op != "in"] for term in pool.of("in", "apply", "grad", "proj"))
        points = dict.fromkeys(pool.form.term(x) for x in arguments if x.sort.shape == members.sort.inner.shape)
        wanted = [point for point in points if point.op == "add" and not pool.find(call("in", point, members))]
        for _, x, y, t in _triples(wanted, known[:_MOST_MEMBERS], pool, members):
            yield from lemma_once(pool, f"segment-{x.sort.kind}", C=members, x=x, y=y, t=t)


def _chords(pool: Pool) -> Iterator[Fact]:
    for own in functions_in(pool):
        for statement in own.having("convex", "concave", "strongly_convex"):
            points = [point for point in own.points if point not in own.with_gradient]
            for point, x, y, t in _triples(points, own.points, pool, statement):
                if fact := pool.find(statement):
                    yield from pool.drawn_from(fact, (x, y, t))
                mixed = t * x + (1 - t) * y
                if pool.form.term(mixed) is not point:
                    yield pool.conjecture(call("==", mixed, point))


def segment_facts(pool: Pool) -> Iterator[Fact]:
    yield from _memberships(pool)
    yield from _chords(pool)
