"""A source of facts about points that lie between others: a convex set holds them, and a chord lies above them."""

from collections.abc import Iterator
from itertools import combinations

from .....theory.terms.propositions import between, compare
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


def _quotients(top: Combination, bottom: Combination, pool: Pool) -> Iterator[Term]:
    """Guesses at the number by which `bottom` gives `top`."""
    (word, divisor), *_ = sorted(by_word(bottom).items(), key=lambda item: len(item[1]))
    dividend, ((monomial, _), value) = by_word(top).get(word, {}), next(iter(divisor.items()))
    inverse = frozenset((atom, -n) for atom, n in monomial)
    if len(divisor) > 1:
        yield term_of(
            {(monomial_product(m, inverse), ()): c / value for (m, _), c in dividend.items() if monomial <= m}, REAL
        )
    yield term_of(dividend, REAL) / term_of(divisor, REAL)


def share_of(point: Term, x: Term, y: Term, pool: Pool) -> Term | None:
    """The t in [0, 1] for which the point is t*x + (1 - t)*y."""
    form, reasoner = pool.form, pool.reasoner
    top, bottom = form(point - y), form(x - y)
    if not top or not bottom or by_word(top).keys() != by_word(bottom).keys():
        return None
    for t in map(form.term, _quotients(top, bottom, pool)):
        is_exact = not form(point - y - t * (x - y))
        if t.value is not None:
            if is_exact:
                return t if 0 < t.value < 1 else None
        elif is_exact or not point.sort.size:
            if reasoner.aside(in_range := pool.goal.showing(between(t, ZERO, ONE)), 0):
                return t
            apart = compare(x, "!=", y)
            if is_arithmetic(apart) and suggest_cases not in pool.notes and reasoner.aside(in_range.assuming(apart), 0):
                pool.notes[suggest_cases] = compare(form.term(x - y), "==", ZERO)
    return None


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
