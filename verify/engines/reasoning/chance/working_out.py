"""Working out expectations: by the hypotheses' equations, conditioning, independence and laws.

Each way gives an atom a value that is nearer to what the hypotheses speak of, with a proof that the two are equal.
"""

from contextlib import suppress

from .....theory.terms.propositions import compare, disjunction
from .....theory.terms.sorted_operations import zero_of
from .....theory.terms.term import ONE, Term, all_subterms, call, replace
from ....kernel.goal import require
from ....kernel.rules.sequent_chance import condition, conditioning
from ....kernel.rules.sequent_logic import take_cases
from ....kernel.sequents.combination import order, single
from ....kernel.sequents.scalarisation import Scalariser, solution
from ....kernel.sequents.totals import has_two_ends, head, is_finite_sum
from ..pool import closed_parts, is_arithmetic
from .deduction import FAILURES, Deduction, first_of, schema
from .dependence import are_independent, is_known, relabelled
from .factors import Split, factors_of, mean, outer_atoms, split_by
from .laws import moment_of_named_law
from .product_cuts import conditionings, independent_splits

_MOST_NESTED = 12
Solved = list[tuple[Term, Term]]  # Each equation with the atom that it gives.


def _equal(proof: Deduction, old: Term, new: Term, *facts: Term) -> Term:
    """From equations that add up to this one."""
    if not proof.theorem(statement := compare(old, "==", new)):
        solved = [(fact, old) for fact in facts] if old.sort.size else []
        proof.algebra(statement, *(() if solved else facts), solved=solved)
    return new


def _conditioned(proof: Deduction, atom: Term, way: str, split: Split, on: tuple[Term, ...] = ()) -> Term:
    under = atom.args[1:]
    lhs, rhs, _ = conditioning(way, *split, under, on)  # pyright: ignore[reportArgumentType]
    fact = proof.by(compare(lhs, "==", rhs), condition, way=way, under=under, on=on, **split._asdict())
    return _equal(proof, atom, rhs, fact)


def _by_hypothesis(proof: Deduction, atom: Term) -> Term | None:
    """An equation is solved for its largest expectation, or else read from left to right."""
    form = proof.form
    for equation, prove in proof.instances(["=="], atom):
        if equation.args[0].sort.shape == atom.sort.shape:
            terms = [part for m, w in form(equation.args[0] - equation.args[1]) for part, _ in (*m, *w)]
            means = [part for part in terms if part.op == "mean"]
            subject = max(means, key=_prominence) if means else form.term(equation.args[0])
            if subject is atom and (means or _is_unfolded(proof, atom, equation.args[1])):
                with suppress(*FAILURES):
                    if atom not in all_subterms(value := solution(form, equation, atom)):
                        return _equal(proof, atom, value, prove())
    return None


def _prominence(atom: Term) -> tuple[bool, int, int, tuple[int, str, int]]:
    later = [node.args[1].size for node in all_subterms(atom) if node.op == "index"]
    return atom.sort.random, atom.size - sum(later), sum(later), order(atom)


def _is_unfolded(proof: Deduction, atom: Term, value: Term) -> bool:
    """A recurrence would never end. It is followed from a term such as x[t + 1], or to one that a hypothesis has."""
    earlier = {proof.form.term(node) for node in all_subterms(value) if node.op == "index" and head(node) is head(atom)}
    if not earlier or any(weight > 0 for (monomial, _), weight in proof.form(atom.args[1]).items() if not monomial):
        return True
    plain = (fact for fact in proof.goal.given if fact.op != "forall")
    return any(not earlier.isdisjoint(closed_parts(fact, proof.form)) for fact in plain)


def _difference(x: Term, y: Term) -> tuple[Term, ...]:
    return compare(x - y, "==", zero_of(x.sort)), compare(x, "==", y)


def _by_body(proof: Deduction, atom: Term) -> Term | None:
    inner, node = proof.within(atom)
    body = node.args[0]
    if (new := simplified(inner, body)) is body:
        return None
    inner.abstractly(_difference, body, new)
    return _equal(proof, atom, Term(node.op, (new, *node.args[1:])), proof.added_up(node, body - new, "=="))


def _by_what_is_known(proof: Deduction, atom: Term) -> Term | None:
    body, conditions = atom.args[0], atom.args[1:]
    if not conditions:
        return None
    split = split_by(body, lambda part: is_known(proof, part, conditions))
    if split.factor is not ONE:
        return _conditioned(proof, atom, "known", split)
    return _conditioned(proof, atom, "independent", split) if are_independent(proof, body, *conditions) else None


def _by_independence(proof: Deduction, atom: Term) -> Term | None:
    split = None if atom.args[1:] else next(independent_splits(proof, atom.args[0]), None)
    return split and _conditioned(proof, atom, "independent", split)


def _by_tower(proof: Deduction, atom: Term) -> Term | None:
    found = next(conditionings(proof, atom.args[0], atom.args[1:]), None)
    return found and _conditioned(proof, atom, "tower", found[1], found[0])


def _by_law(proof: Deduction, atom: Term) -> Term | None:
    other = None if atom.args[1:] else next(relabelled(proof, atom.args[0]), None)
    return other and _conditioned(proof, atom, "law", Split(atom.args[0], other))


def _one_sum(proof: Deduction, body: Term) -> Term | None:
    """A product with a sum in it, as a sum of products."""
    for atom, n in (power for power in factors_of(body) if power[1] in (1, 2)):
        for place, total in enumerate(atom.args if atom.op in ("dot", "outer") else (atom,)):
            if is_finite_sum(total) and total.sort.random and not any(end.sort.random for end in total.args[1:]):
                _, node = proof.within(total, body)
                ends = [node.args[0] if i == place else arg for i, arg in enumerate(atom.args)]
                term = node.args[0] if total is atom else call(atom.op, *ends)
                others = [
                    own ** (k - (own is atom)) if not own.sort.size else own
                    for own, k in factors_of(body)
                    if own is not atom or n > 1
                ]
                return Term(node.op, (proof.form.term(call("mul", ONE, *others, term)), *node.args[1:]))
    return None


def _by_exchange(proof: Deduction, atom: Term) -> Term | None:
    node = None if atom.args[1:] else _one_sum(proof, atom.args[0])
    if node is None:
        return None
    if simplified(proof, exchanged := Term(node.op, (mean(node.args[0]), *node.args[1:]))) is exchanged:
        return None
    if node.op == "Sum":
        ends, values = "(i, m, n)", {"m": node.args[2], "n": node.args[3]}
    else:
        ends, values = "(i, S)", {"S": node.args[2].args[-1]}
    general = schema(f"E[Sum(Z[i], {ends})] == Sum(E[Z[i]], {ends})", f"sequence random {node.sort.kind} Z; set S")
    fact = proof.instance(general, values | {"Z": call("sequence", *node.args[:2])})
    return _equal(proof, atom, fact.args[1], fact)


def _apart(inner: Deduction, body: Term, index: Term, other: Term) -> Term | None:
    """The body's value where the two indices differ, which may take a look at which is the earlier."""
    if (new := simplified(inner, body)) is not body or not index.sort.whole:
        return None if new is body else new
    sides = compare(index, "<", other), compare(other, "<", index)
    new, again = (simplified(inner.assuming(side), body) for side in sides)
    if new is body or new is not again:
        return None
    inner.by(compare(body, "==", new), take_cases, fact=disjunction(*sides))
    return new


def _but_for_one_term(proof: Deduction, atom: Term) -> Term | None:
    """A sum whose terms can be worked out, except where its index meets another."""
    indices = (node.args[1] for node in all_subterms(atom.args[0]) if node.op == "index")
    for other in [index for index in dict.fromkeys(indices) if index.op == "sym" and index.name in atom.free][:1]:
        inner, node = proof.within(atom)
        body, index = node.args[:2]
        new = _apart(inner.assuming(compare(index, "!=", other)), body, index, other)
        if new is None:
            return None
        gap = Term(node.op, (body - new, *node.args[1:]))
        cut = proof.meaning(gap, "term", other)
        rest_inner, rest = proof.within(cut.args[1].args[-1])
        own = [replace(part, {index: rest.args[1]}) for part in (body, new)]
        require(_apart(rest_inner, own[0], rest.args[1], other), "the other terms are not worked out")
        rest_inner.abstractly(_difference, *own)
        others, diagonal = cut.args[1].args[-1], replace(body - new, {index: other})
        proof.restated(compare(others, "==", zero := zero_of(body.sort)), proof.added_up(rest, rest.args[0], "=="))
        joined = proof.abstractly(
            lambda a, b, c, zero=zero: (compare(a, "==", b), compare(a, "==", b + c), compare(c, "==", zero)),
            *(gap, diagonal, others),
        )
        return _equal(proof, atom, Term(node.op, (new, *node.args[1:])) + diagonal, joined)
    return None


def _by_last_term(proof: Deduction, atom: Term) -> Term | None:
    """An empty sum, or in an induction one whose earlier terms the hypotheses speak of."""
    if not has_two_ends(atom) or atom.op == "SumOver":
        return None
    lower, upper = atom.args[2:]
    count = proof.form.term(upper - lower + 1).value
    if count is None and any(fact.op == "==" and is_arithmetic(fact) for fact in proof.goal.given):
        count = next((n for n in (0, 1) if proof.holds(compare(upper - lower + 1, "==", n))), None)
    if count is not None and count <= 0:
        return _equal(proof, atom, *(fact := proof.meaning(atom, "empty")).args[1:], fact)
    shorter = proof.form.term(Term(atom.op, (*atom.args[:3], upper - 1)))
    if count == 1 or any(shorter in closed_parts(fact, proof.form) for fact in proof.goal.given if fact.op != "forall"):
        return _equal(proof, atom, *(fact := proof.meaning(atom, "last")).args[1:], fact)
    return None


def _by_equal_index(proof: Deduction, atom: Term) -> Term | None:
    for fact in (fact for fact in proof.goal.given if fact.op == "==" and is_arithmetic(fact)):
        index, value = fact.args
        if index.op == "sym" and index.sort.whole and index.name in atom.free - value.free:
            new = replace(atom, {index: value})
            return proof.algebra(compare(atom, "==", new), solved=[(fact, index)]).args[1]
    return None


def _ways(atom: Term) -> tuple:
    if atom.op == "mean":
        return (
            *(_by_hypothesis, _by_what_is_known, _by_body, moment_of_named_law, _by_independence),
            *(_by_law, _by_tower, _by_exchange),
        )
    if atom.op in ("sym", "index"):
        return (_by_equal_index, _by_hypothesis) if atom.sort.random and atom.sort.is_linear else ()
    has_chance = atom.sort.random or any(node.op == "mean" for node in all_subterms(atom))
    if is_finite_sum(atom) and has_chance:
        return (_by_last_term, _by_body) if atom.sort.random else (_by_body, _but_for_one_term)
    return (_by_last_term,) if atom.op == "Product" and atom.sort.random else ()


def value_of(proof: Deduction, atom: Term) -> Term | None:
    """Worked out as far as it goes. `atom == value` has then been shown."""
    notes = proof.reasoner.notes

    def worked_out() -> Term | None:
        proof.reasoner.prover.spend(1)
        step = first_of(*(lambda way=way: way(proof, atom) for way in _ways(atom)))
        if step is None or (final := simplified(proof, step)) is step:
            return step
        return proof.abstractly(
            lambda a, b, c: (compare(a, "==", c), compare(a, "==", b), compare(b, "==", c)), atom, step, final
        ).args[1]

    if not _ways(atom) or notes.get(value_of, 0) >= _MOST_NESTED or proof.reasoner.prover.work < 0:
        return None
    notes[value_of] = notes.get(value_of, 0) + 1
    try:
        return proof.remembered((value_of, atom), worked_out)
    finally:
        notes[value_of] -= 1


def solutions(proof: Deduction, term: Term) -> Solved:
    atoms = (atom for atom in reversed(outer_atoms(proof.form.term(term))) if atom.sort.is_linear)
    found = ((atom, value_of(proof, atom)) for atom in atoms if _ways(atom) and proof.form(atom) == single(atom))
    return [(compare(atom, "==", value), atom) for atom, value in found if value is not None]


def simplified(proof: Deduction, term: Term) -> Term:
    """The term itself, or another to which it has been shown equal."""
    with suppress(*FAILURES):
        if solved := solutions(proof, term):
            new = Scalariser(proof.form, solved).substituted(term)
            proof.algebra(compare(term, "==", new), solved=solved)
            return new
    return term
