"""What to prove by induction, where the target alone is too weak: it with a potential added, or a fact on the side."""

from collections.abc import Iterator
from itertools import combinations, product

from .....theory.terms.definitions import length
from .....theory.terms.propositions import compare
from .....theory.terms.sorted_operations import zero_of
from .....theory.terms.term import (
    ZERO,
    Term,
    all_subterms,
    applied_to,
    call,
    num,
    replace,
    scope_of,
    signed_terms,
    subterms,
)
from ....kernel.goal import Sequent
from ....kernel.rules.sequent_totals import is_real_relation
from ....kernel.sequents.combination import monomial_term, summands
from ....kernel.sequents.linear_form import linear_form
from ..matching import ARITHMETIC
from ..pool import closed_parts, is_arithmetic
from .inside import gap_of


def _recurring(fact: Term) -> list[Term]:
    """The sequences of which a quantified hypothesis has two terms. Those of an orthogonal system have no relation."""
    nodes = list(all_subterms(fact)) if fact.op == "forall" else []
    has_integrals = any(node.op == "Integral" for node in nodes)
    pairs = combinations((node for node in nodes if node.op == "index"), 2)
    return [a.args[0] for a, b in pairs if a.args[0] is b.args[0] and (not has_integrals or _is_step(a, b))]


def _is_step(a: Term, b: Term) -> bool:
    return linear_form().term(a.args[1] - b.args[1]).value is not None


def is_recurrence(fact: Term) -> bool:
    return bool(_recurring(fact))


def recursive_sequences(goal: Sequent) -> list[Term]:
    return list(dict.fromkeys(sequence for fact in goal.given for sequence in _recurring(fact)))


def _cleared(gap: Term, horizon: Term) -> Term:
    """Times the denominator that holds only the horizon."""
    form = linear_form()
    bases = {
        atom
        for monomial, _ in form(gap)
        for atom, n in monomial
        if n == -1 and atom.free == {horizon.name} and atom.op in ("sym", "add")
    }
    return form.term(gap * next(iter(bases))) if len(bases) == 1 else gap


def _from_the_recurrence(goal: Sequent, gap: Term, sums: list[Term]) -> Iterator[Term]:
    """A hypothesis that bounds the summand leaves its terms of the next index."""
    form = linear_form()
    for fact in (fact for fact in goal.given if is_recurrence(fact) and is_real_relation(fact.args[0])):
        t, written = fact.args[1], gap_of(fact.args[0])
        parts = subterms(written, children=lambda node: node.args if node.op in ARITHMETIC else ())
        ahead, own = [part for part in parts if part.op not in ARITHMETIC and _is_ahead(part, t)], form(written)
        for total in sums if ahead else ():
            body = form(replace(total.args[0], {total.args[1]: t}))
            for key in (key for key in body if key in own):
                piece = form.term(Term("Sum", (replace(monomial_term(key[0]), {t: total.args[1]}), *total.args[1:])))
                weight = form.term(replace(gap, {piece: piece + 1}) - gap) / num(own[key])
                left = written - replace(written, {part: zero_of(part.sort) for part in ahead})
                potential = -weight * replace(left, {t: total.args[3]})
                yield potential if any(node.op == "norm" for node in all_subterms(left)) else form.term(potential)
                break


def _is_ahead(term: Term, t: Term) -> bool:
    steps = (linear_form().term(node.args[1] - t).value for node in all_subterms(term) if node.op == "index")
    return any(step and step > 0 for step in steps)


def _potentials(goal: Sequent, gap: Term, horizon: Term) -> Iterator[Term]:
    """What a telescoping sum leaves at its far end: something like the gap's terms that are outside every sum."""
    form, nodes = linear_form(), list(all_subterms(goal.target))
    sums = [node for node in nodes if node.op == "Sum" and horizon.name in node.args[3].free]
    last = form.term(sums[0].args[3] + 1) if sums else horizon
    stepped = [*recursive_sequences(goal), *(n.args[0] for n in nodes if n.op == "index" and n.args[1].op == "add")]
    sequences = [term for term in dict.fromkeys(stepped) if term.op == "sym" and term.sort.inner.is_linear]
    yield from _from_the_recurrence(goal, form.term(gap), sums)
    for part in (part for part in signed_terms(gap_of(goal.target)) if part.op != "neg" and sums):
        early = [node for node in closed_parts(part, form) if node.op == "index" and node.args[0] in sequences]
        early = [node for node in early if horizon.name not in node.free]
        if early and not any(node.op == "Sum" for node in all_subterms(part)):
            shift = last - sums[0].args[2]
            later = {node: applied_to(node.args[0], form.term(node.args[1] + shift)) for node in early}
            yield _cleared(replace(part, later), horizon)
    vectors = [symbol for symbol in sorted(goal.target.symbols, key=str) if symbol.sort.kind == "vector"]
    for monomial, _, value in summands(form(gap)):
        if value > 0 and not any(scope_of(node) for atom, _ in monomial for node in all_subterms(atom)):
            weight = monomial_term(frozenset(power for power in monomial if power[1] < 0), value)
            for end in (applied_to(own, last) for own in sequences if own.name not in weight.free):
                shapes = [length(end - u) ** 2 for u in vectors if u.sort == end.sort.shape] if end.sort.size else [end]
                yield from (weight * (call("mean", shape) if shape.sort.random else shape) for shape in shapes)


def invariants(goal: Sequent, horizon: Term) -> Iterator[Term]:
    """Each is likely to give the target. A sum along a recurrence nearly always needs a potential."""
    target, form = goal.target, linear_form()
    if target.op not in ("<=", ">=") or not is_real_relation(target):
        yield target
        return
    has_sum = any(node.op == "Sum" for node in all_subterms(target))
    gap = _cleared(gap_of(target), horizon) if has_sum else gap_of(target)
    plain = target if gap is gap_of(target) else compare(gap, ">=", ZERO)
    potentials = {form.term(potential): potential for potential in _potentials(goal, gap, horizon) if has_sum}
    stronger = [compare(gap, ">=", potential) for key, potential in potentials.items() if key is not ZERO]
    ends = {node.args[0] for node in closed_parts(target, form) if node.op == "index" and horizon.name in node.free}
    summed = {node.args[0] for node in all_subterms(target) if node.op == "index"} - ends
    is_needed = not summed.isdisjoint(recursive_sequences(goal))
    yield from (*stronger[:1], plain, *stronger[1:]) if is_needed else (plain, *stronger)


def side_invariants(goal: Sequent, n: Term) -> Iterator[tuple[Term, Term]]:
    """Facts at the index n, each with its first index: what is known of the first term, and steady growth."""
    form, sequences = linear_form(), recursive_sequences(goal)
    bounded = [fact for fact in goal.given if fact.op == "forall" and not is_recurrence(fact)]
    known = {node.args[0] for fact in bounded for node in all_subterms(fact) if node.op == "index"}
    for fact in (fact for fact in goal.given if fact.op == "in" or (is_real_relation(fact) and fact.op != "!=")):
        starts = [node for node in fact.args if node.op == "index" and node.args[0] in set(sequences) - known]
        if len(starts) == 1:
            (start,), is_left = starts, starts[0] is fact.args[0]
            now, other = applied_to(start.args[0], n), fact.args[is_left]
            if fact.op == "in" or (fact.op != "==" and other.value is not None):
                yield replace(fact, {start: now}), start.args[1]
            elif other.value is not None and other.value >= 0:
                yield compare(now, ">" if other.value else ">=", ZERO), start.args[1]
    recurrences = (fact for fact in goal.given if is_recurrence(fact) and is_real_relation(fact.args[0]))
    for fact in recurrences if is_arithmetic(goal.target) else ():
        t, gap = fact.args[1], gap_of(fact.args[0])
        for sequence, way in product((own for own in sequences if own.sort.inner.kind == "real"), (1, -1)):
            rest = form.term(gap - way * (applied_to(sequence, t + 1) - applied_to(sequence, t)))
            firsts = (node.args[1] for part in goal.given for node in part.args if node.op == "index")
            for first in dict.fromkeys(firsts) if t.name not in rest.free else ():
                change = way * (applied_to(sequence, n) - applied_to(sequence, first))
                yield compare(change + (n - first) * rest, "==" if fact.args[0].op == "==" else ">=", ZERO), first
