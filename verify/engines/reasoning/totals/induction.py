"""Induction on a horizon, with a potential added where the target alone is too weak; and the ends of sums."""

from collections.abc import Iterator
from itertools import combinations, islice

from .....theory.terms.definitions import length
from .....theory.terms.propositions import between, compare, conjuncts, for_all
from .....theory.terms.sort import INTEGER
from .....theory.terms.term import (
    ONE,
    ZERO,
    Term,
    all_subterms,
    applied_to,
    call,
    fresh_name,
    is_infinite,
    replace,
    scope_of,
    signed_terms,
    sym,
)
from ....kernel.goal import Sequent
from ....kernel.rules.sequent_logic import eliminate_fact, have, induct, substitute_equal, take_cases
from ....kernel.rules.sequent_totals import is_real_relation
from ....kernel.sequents.combination import monomial_term, summands
from ....kernel.sequents.linear_form import linear_form
from ....kernel.sequents.totals import has_two_ends
from ....kernel.theorem import Theorem
from ...toolkit.prover import attempt
from ..instantiation import meaning_of
from ..pool import Pool, closed_parts, is_arithmetic
from ..reasoner import Fact, Reasoner
from .inside import gap_of

_STEP = "n_"  # How the variable of an induction is named. There is no second induction on it.
_WRITTEN_OUT = 3  # A sum of at most this many terms.
_MOST_INVARIANTS = (3, 6, 10, 14, 18)  # By effort.


def ends_of_sums(pool: Pool) -> Iterator[Fact]:
    """What relates sums or products of one body over different ranges, and those over very short ones."""
    form = pool.form
    totals = [term for term in pool.of("Sum", "Product") if form.term(term) is term]
    for total in (total for total in pool.fresh if total in totals and has_two_ends(total)):
        count = form.term(total.args[3] - total.args[2] + 1)
        if count.value is not None and 0 < count.value <= _WRITTEN_OUT:
            yield from meaning_of(total, "last", pool)
        elif pool.reasoner.aside(pool.goal.showing(compare(total.args[3], "<", total.args[2])), 0):
            yield from meaning_of(total, "empty", pool)
    for a, b in (pair for both in combinations(totals, 2) for pair in (both, both[::-1])):
        if a.op == b.op and a.args[1] is b.args[1] and (a, b) not in pool.notes:
            pool.notes[a, b] = True
            yield from _relating(pool, a, b)


def _relating(pool: Pool, a: Term, b: Term) -> Iterator[Fact]:
    form, (body, variable, lower, upper) = pool.form, a.args
    if body is not b.args[0]:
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


def _horizons(goal: Sequent) -> list[Term]:
    """Whole symbols at the upper end of a sum, or that index a sequence with a recurrence."""
    nodes = list(all_subterms(goal.target))
    recursive = {
        node.args[0] for fact in goal.given if _is_recurrence(fact) for node in all_subterms(fact) if node.op == "index"
    }
    ends = [node.args[3] for node in nodes if node.op in ("Sum", "Product")]
    ends += (node.args[1] for node in nodes if node.op == "index" and node.args[0] in recursive)
    symbols = (symbol for end in ends for symbol in sorted(end.symbols, key=str) if symbol in goal.target.symbols)
    return [symbol for symbol in dict.fromkeys(symbols) if symbol.sort == INTEGER and symbol.name not in goal.sizes]


def _is_recurrence(fact: Term) -> bool:
    """A quantified hypothesis with two terms of one sequence."""
    terms = [node for node in all_subterms(fact) if node.op == "index"] if fact.op == "forall" else []
    return any(a.args[0] is b.args[0] for a, b in combinations(terms, 2))


def follows_a_recurrence(goal: Sequent) -> bool:
    """Whether the target is a relation that speaks of a recursive sequence up to a horizon."""
    stepped = {
        node.args[0] for fact in goal.given if _is_recurrence(fact) for node in all_subterms(fact) if node.op == "index"
    }
    if not stepped or not is_real_relation(goal.target) or any(name.startswith((_STEP, "i_")) for name in goal.names):
        return False
    indexed = (node for node in all_subterms(goal.target) if node.op == "index" and node.args[0] in stepped)
    return any(node.args[1].free - goal.target.free for node in indexed) and bool(_horizons(goal))


def _start(goal: Sequent, reasoner: Reasoner, horizon: Term, statement: Term) -> Term | None:
    """The greatest of the natural lower bounds on the horizon."""
    form = linear_form()
    limits = [
        node.args[2:]
        for node in all_subterms(statement)
        if node.op in ("Sum", "Product") and horizon.name in node.args[3].free
    ]
    gaps = [gap_of(fact) for fact in goal.given if is_arithmetic(fact) and fact.op in ("<=", ">=")]
    gaps += (upper - lower + extra for lower, upper in limits if not is_infinite(lower) for extra in (0, 1))
    for start in (form.term(horizon - gap) for gap in (*gaps, horizon - 1, horizon)):
        is_fixed = start.sort.whole and start.free <= goal.names - {horizon.name}
        if is_fixed and reasoner.aside(goal.showing(compare(start, "<=", horizon)), 0):
            return start
    return None


def _cleared(gap: Term, horizon: Term) -> Term:
    """Times the denominators that hold only the horizon, if a sum or a difference of the horizon's terms is left."""
    form = linear_form()
    bases = {
        atom
        for monomial, _ in form(gap)
        for atom, n in monomial
        if n == -1 and atom.free == {horizon.name} and atom.op in ("sym", "add")
    }
    return form.term(gap * next(iter(bases))) if len(bases) == 1 else gap


def _potentials(goal: Sequent, gap: Term, horizon: Term) -> Iterator[Term]:
    """What a telescoping sum leaves at its far end: something like the gap's terms that are outside every sum."""
    form, nodes = linear_form(), list(all_subterms(goal.target))
    firsts = [node.args[2] for node in nodes if node.op == "Sum" and horizon.name in node.args[3].free]
    lasts = [node.args[3] + 1 for node in nodes if node.op == "Sum" and horizon.name in node.args[3].free] or [horizon]
    stepped = [
        node.args[0] for fact in goal.given if _is_recurrence(fact) for node in all_subterms(fact) if node.op == "index"
    ]
    stepped += (node.args[0] for node in nodes if node.op == "index" and node.args[1].op == "add")
    sequences = [term for term in dict.fromkeys(stepped) if term.op == "sym" and term.sort.inner.is_linear]
    for part in _written_terms(goal.target):
        early = [
            node
            for node in closed_parts(part, form)
            if node.op == "index" and node.args[0] in sequences and not node.args[1].free
        ]
        if early and not any(node.op == "Sum" for node in all_subterms(part)):
            start = firsts[0] if firsts else min((node.args[1] for node in early), key=lambda index: index.value or 0)
            later = {node: applied_to(node.args[0], form.term(lasts[0] + node.args[1] - start)) for node in early}
            yield _cleared(replace(part, later), horizon)
    vectors = [symbol for symbol in sorted(goal.target.symbols, key=str) if symbol.sort.kind == "vector"]
    for monomial, _, value in summands(form(gap)):
        if value > 0 and not any(scope_of(node) for atom, _ in monomial for node in all_subterms(atom)):
            weight = monomial_term(frozenset(power for power in monomial if power[1] < 0), value)
            for sequence in sequences:
                last = applied_to(sequence, form.term(lasts[0]))
                shapes = (
                    [length(last - u) ** 2 for u in vectors if u.sort == last.sort.shape] if last.sort.size else [last]
                )
                yield from (weight * (call("mean", shape) if shape.sort.random else shape) for shape in shapes)


def _written_terms(target: Term) -> list[Term]:
    """Of the gap, with a sum in a numerator taken as a whole."""
    return [part for part in signed_terms(gap_of(target)) if part.op != "neg"]


def _invariants(goal: Sequent, horizon: Term) -> Iterator[Term]:
    target = goal.target
    yield target
    if target.op in ("<=", ">=") and is_real_relation(target):
        gap = _cleared(gap_of(target), horizon)
        if gap is not gap_of(target):
            yield compare(gap, ">=", ZERO)
        seen = set()
        for potential in _potentials(goal, gap, horizon):
            if (key := linear_form().term(potential)) not in seen:
                seen.add(key)
                yield compare(gap, ">=", potential)


def inductively(goal: Sequent, reasoner: Reasoner, statement: Term, horizon: Term, start: Term) -> Fact | None:
    """The statement, by showing it for each value from `start` to the horizon."""
    n = sym(fresh_name(_STEP, goal.names | statement.free), INTEGER)
    general = for_all(replace(statement, {horizon: n}), n, between(n, start, horizon))
    if not (step := attempt(goal.showing(general), induct, variable=n, start=start)):
        return None
    at_each, hole = step.subgoals[-1], sym(fresh_name("k", goal.names | n.free), INTEGER)
    assert isinstance(at_each, Sequent)
    before = replace(statement, {horizon: n - 1})
    ranged = Sequent(at_each.given[:-1], at_each.target)
    first = reasoner.prove(goal.showing(replace(statement, {horizon: start})))
    is_first, is_later = compare(n, "==", start), compare(start + 1, "<=", n)
    later = first and reasoner.prove(ranged.assuming(is_later, *conjuncts(before)))
    if not later:
        return None

    def from_the_last(case: Sequent) -> Theorem | None:
        earlier = reasoner.fact(case, before, eliminate_fact, fact=at_each.given[-1], values=(n - 1,))

        def with_it(now: Sequent) -> Theorem | None:
            return reasoner.by(now, have, earlier, then=reasoner.recall, fact=before)

        return reasoner.by(case, have, then=with_it, fact=is_later)

    cases = attempt(at_each, take_cases, fact=is_first)
    if not cases:
        return None
    equal, unequal = cases.subgoals[-2:]
    assert isinstance(equal, Sequent) and isinstance(unequal, Sequent)
    context = replace(statement, {horizon: hole})
    base = reasoner.by(equal, substitute_equal, then=reasoner.recall, context=context, hole=hole, old=n, new=start)
    proof = reasoner.finish(step, reasoner.finish(cases, base, from_the_last(unequal)))
    return proof and reasoner.fact(goal, statement, eliminate_fact, proof, fact=general, values=(horizon,))


def by_induction(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    for horizon in [symbol for symbol in _horizons(goal) if not symbol.name.startswith(_STEP)][:2]:
        for statement in islice(_invariants(goal, horizon), _MOST_INVARIANTS[reasoner.effort]):
            if reasoner.prover.work < 0 or not (start := _start(goal, reasoner, horizon, statement)):
                break
            if statement is not goal.target and not reasoner.aside(goal.assuming(statement), 2):
                continue
            with reasoner.at(reasoner.depth + 1):
                fact = inductively(goal, reasoner, statement, horizon, start)
            if fact and statement is goal.target:
                return fact.theorem
            if fact:
                return reasoner.by(goal, have, fact, then=reasoner.recall, fact=statement)
    return None
