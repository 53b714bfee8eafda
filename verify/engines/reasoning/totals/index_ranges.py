"""A source of facts about the ranges of sums and products: their ends and their parts."""

from collections.abc import Iterator
from itertools import combinations

from .....theory.terms.propositions import compare
from .....theory.terms.term import ONE, ZERO, Term, is_infinite, replace
from ....kernel.sequents.totals import has_two_ends, is_concrete
from ..instantiation import meaning_of
from ..pool import Pool
from ..reasoner import Fact


def ends_of_sums(pool: Pool) -> Iterator[Fact]:
    """What relates sums or products of one body over different ranges."""
    form = pool.form
    totals = [term for term in pool.of("Sum", "Product") if form.term(term) is term and not is_concrete(term)]
    for total in (total for total in pool.fresh if total in totals and has_two_ends(total)):
        if pool.reasoner.aside(pool.goal.showing(compare(total.args[3], "<", total.args[2])), 0):
            yield from meaning_of(total, "empty", pool)
    for a, b in (pair for both in combinations(totals, 2) for pair in (both, both[::-1])):
        if a.op == b.op and a.args[1] is b.args[1] and (a, b) not in pool.notes:
            pool.notes[a, b] = True
            yield from _relating(pool, a, b)


def _relating(pool: Pool, a: Term, b: Term) -> Iterator[Fact]:
    form, (body, variable, lower, upper) = pool.form, a.args
    if body is not b.args[0]:
        if has_two_ends(a) and has_two_ends(b) and lower is b.args[2] and form.term(upper - b.args[3]) is ONE:
            yield from meaning_of(a, "last", pool) if body.free == b.args[0].free and body.free & upper.free else ()
        for shift in (ONE, -ONE):
            if form.term(replace(body, {variable: variable + shift})) is form.term(b.args[0]):
                yield from (
                    fact for every in meaning_of(a, "shift", pool) for fact in pool.drawn_from(every, (-shift,))
                )
        return
    cuts = [b.args[3]] if lower is b.args[2] else [b.args[2] - 1] if upper is b.args[3] else []
    for cut in (cut for cut in cuts if not is_infinite(cut)):
        if not is_infinite(upper) and lower is b.args[2] and form.term(upper - cut) is ONE:
            yield from meaning_of(a, "last", pool)
        elif not is_infinite(lower) and form.term(cut - lower) is ZERO and has_two_ends(a):
            yield from meaning_of(a, "first", pool)
        else:
            yield from (fact for every in meaning_of(a, "split", pool) for fact in pool.drawn_from(every, (cut,)))
