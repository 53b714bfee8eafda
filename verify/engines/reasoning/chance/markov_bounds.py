"""Bounds on the chance that a number passes a threshold: from a hypothesis, or by Markov's inequality for a power or
an exponential of it."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from .....theory.terms.propositions import compare, conjunction, for_all
from .....theory.terms.term import ONE, ZERO, Term, all_subterms, call, replace
from ....kernel.rules.sequent_logic import introduce
from ....kernel.rules.sequent_totals import is_real_relation
from ....kernel.sequents.consequences import restated
from ..matching import filled
from ..totals.inside import gap_of
from .constant_calculus import Formulas
from .cumulants import SHAPES, constant_ratio, for_all_rates, generating
from .deduction import FAILURES, Deduction
from .events import averaged, chance, indicator
from .factors import as_mean, coefficient, mean, outer_atoms, random_part, written_sign
from .value_bounds import bounding, end
from .working_out import simplified

_INEQUALITIES = ("<=", "<", ">=", ">")
_MOMENTS = ("mean", "Var", "Cov", "bernoulli", "rademacher", "normal")


class Bound(NamedTuple):
    """`prove` shows that a probability is at most the value, or raises."""

    value: Term
    prove: Callable[[], Term]


def _rare(proof: Deduction, statement: Term) -> tuple[Term, Term] | None:
    """The event whose probability a relation bounds from above, and the bound."""
    nodes = [node for node in outer_atoms(statement) if node.op == "probability" and not node.args[1:]]
    if len(nodes) != 1 or statement.op not in (*_INEQUALITIES, "==") or nodes[0] not in statement.args:
        return None
    is_left = statement.args[0] is nodes[0]
    event, other = nodes[0].args[0], statement.args[is_left]
    is_upper = statement.op == "==" or is_left == ("<" in statement.op)
    return (event, other) if is_upper else (call("not", event), proof.form.term(1 - other))


def rare_event(proof: Deduction, statement: Term, prove: Callable[[], Term] | None = None) -> tuple[Term, Bound] | None:
    if not (found := _rare(proof, statement)):
        return None
    event, value = found
    return event, Bound(
        value, lambda: proof.algebra(bounding(chance(event), 1, value), prove() if prove else statement)
    )


def _plain(event: Term) -> Term:
    return _plain(meaning) if event.op == "not" and (meaning := restated(event)) else event


def stated_chances(proof: Deduction, event: Term) -> Iterator[tuple[Term, Bound]]:
    """Rare events with the same random part. A level or a threshold that is quantified is solved for."""
    form, event = proof.form, _plain(event)
    for fact, clause, binding in proof.patterns((*_INEQUALITIES, "=="), event):
        missing = [own for own in clause.variables if own.name not in binding]
        if len(missing) > 1 or not _rare(proof, clause.conclusion):
            continue
        with suppress(*FAILURES):
            level = proof.fresh("level", ONE / 2, event, fact)
            trial = filled(clause.conclusion, {**binding, **{own.name: level for own in missing}})
            theirs = _plain((_rare(proof, trial) or (trial,))[0])
            if form.term(indicator(theirs)) is form.term(indicator(event)):
                values = [level]
            elif all(own.op in _INEQUALITIES and is_real_relation(own) for own in (event, theirs)):
                (ours, a), (own, b) = (random_part(gap_of(part)) for part in (event, theirs))
                if not (ratio := constant_ratio(ours, own)) or written_sign(ratio) < 0:
                    continue
                values = list(Formulas(proof).zeros(a - ratio * b, level)) if missing else [level]
            else:
                continue
            for value in values:
                whole = {**binding, **{own.name: value for own in missing}}
                found = rare_event(
                    proof, filled(clause.conclusion, whole), lambda own=(fact, clause, whole): proof.at(*own)
                )
                yield from filter(None, [found])


def markov(proof: Deduction, event: Term, body: Term, level: Term) -> Term:
    """P[event] <= E[body]/level. The body has been shown to reach the level on the event."""

    def pointwise(a: Term, y: Term, c: Term) -> tuple[Term, ...]:
        signs = compare(y, ">=", ZERO), compare(c, ">", ZERO)
        return bounding(indicator(a), 1, y / c), call("implies", a, compare(y, ">=", c)), *signs

    proof.by(call("implies", event, compare(body, ">=", level)), introduce)
    proof.show(compare(body, ">=", ZERO))
    proof.show(compare(level, ">", ZERO))
    fact = proof.abstractly(pointwise, event, body, level)
    return proof.restated(bounding(chance(event), 1, mean(body) / level), averaged(proof, fact))


def _rates(proof: Deduction, exponent: Term, rate: Term, constraints: list[Term]) -> Iterator[Term]:
    """Where the exponent is likely to be least. Its series is matched to that of -s*l + v*l^2/(2*(1 - k*l))."""
    formulas = Formulas(proof)
    slope, variance, skew = formulas.taylor(exponent, rate, 3)
    if variance is ZERO:
        return
    simple = formulas.simplified(-slope / variance)
    if skew is not ZERO:
        yield from formulas.zeros(exponent, rate, 1) if len(constraints) == 1 else ()
        yield formulas.simplified(-slope / (variance - slope * skew / (3 * variance)))
    yield simple
    for constraint in (own for own in constraints[1:] if own.op == "<="):
        for limit in formulas.zeros(gap_of(replace(constraint, {call("abs", rate): rate})), rate):
            yield call("min", simple, limit)


def chernoff_bounds(proof: Deduction, event: Term, target: Term) -> Iterator[Bound]:
    excess, seen = proof.form.term(gap_of(event)), set()
    rate = proof.fresh("l", ONE / 2, event, target)
    for shape in SHAPES:
        found = proof.remembered(
            (for_all_rates, excess, shape), lambda shape=shape: for_all_rates(proof, excess, shape, rate)
        )
        if not found or found[0] in seen:
            continue
        psi, constraints = found
        seen.add(psi)
        plain = simplified(proof, psi)
        for best in dict.fromkeys(_rates(proof, plain, rate, constraints)):
            least, formulas = replace(plain, {rate: best}), Formulas(proof)
            options = formulas.simplified(call("exp", least)), call("exp", formulas.simplified(least))
            value = min(options, key=lambda option: option.size)

            def prove(
                psi: Term = psi,
                constraints: list[Term] = constraints,
                best: Term = best,
                value: Term = value,
                plain: Term = plain,
            ) -> Term:
                inner = proof.assuming(*constraints)
                growth = call("exp", rate * excess)
                inner.assuming(event).abstractly(
                    lambda x, y: (compare(call("exp", x * y), ">=", 1), compare(x, ">=", ZERO), compare(y, ">=", ZERO)),
                    rate,
                    excess,
                )
                facts = markov(inner, event, growth, ONE), generating(excess, rate, psi)
                each = inner.algebra(bounding(chance(event), 1, call("exp", psi)), *facts)
                if plain is not psi:
                    each = inner.algebra(
                        bounding(chance(event), 1, call("exp", plain)), each, compare(psi, "==", plain)
                    )
                every = proof.by(for_all(each, rate, conjunction(*constraints)), introduce, value=rate)
                for constraint in constraints:
                    proof.show(replace(constraint, {rate: best}))
                at_best = proof.restated(replace(each, {rate: best}), every, best)
                proof.show(bounding(at_best.args[1], 1, value))
                return proof.abstractly(
                    lambda a, b, c: (bounding(a, 1, c), bounding(a, 1, b), bounding(b, 1, c)), *at_best.args, value
                )

            yield Bound(value, prove)


def _on_boundary(proof: Deduction, event: Term, body: Term) -> Term | None:
    """The value of the body where the event is only just true, if that is a constant."""
    side, other = sorted(event.args, key=lambda own: not own.sort.random)
    kept = {node: node for node in outer_atoms(body) if as_mean(node)}
    if not (level := replace(body, kept | {side: other})).sort.random:
        return level
    gap = proof.form.term((side.args[0] if side.op == "abs" else side) - other)
    for atom in (atom for atom in outer_atoms(gap) if atom.sort.random):
        if (weight := coefficient(gap, atom)) and not weight.sort.random:
            value = proof.form.term(atom - gap / weight)
            for form in (body, proof.form.term(body)):
                kept = {node: node for node in outer_atoms(form) if as_mean(node)}
                if not (level := replace(form, kept | {atom: value})).sort.random:
                    return Formulas(proof).simplified(level)
    return None


def _bodies(proof: Deduction, event: Term, target: Term) -> Iterator[Term]:
    """Functions that may grow with the excess: those whose means the claim speaks of, and then the usual ones."""
    stated = (fact for fact, _ in proof.instances((*_INEQUALITIES, "=="), event))
    nodes = (as_mean(node) for fact in (target, *stated) for node in outer_atoms(fact) if node.op != "probability")
    yield from (node.args[0] for node in nodes if node and not node.args[1:] and not node.sort.size)
    if not any(node.op in _MOMENTS for node in all_subterms(target, *proof.goal.given)):
        return
    side = max(event.args, key=lambda own: own.sort.random)
    variable, constant = random_part(gap_of(event))
    averages = (node for node in all_subterms(target, *proof.goal.given) if node.op in ("mean", "Var"))
    if not any(node.op in ("Var", "pow") for node in all_subterms(*averages)):
        yield side
        yield from (variable - low for low in [end(proof, variable, -1)] if low)
    yield side**2
    if side.op in ("abs", "norm"):
        return
    centre = simplified(proof, mean(variable))
    centred, margin = variable - centre, proof.form.term(-constant - centre)
    yield centred**2
    if any(node.op == "div" and node.args[1].op == "add" for node in outer_atoms(target)):
        yield (margin * centred + call("Var", variable)) ** 2  # Cantelli's choice.


def moment_bounds(proof: Deduction, event: Term, target: Term) -> Iterator[Bound]:
    for body in dict.fromkeys(_bodies(proof, event, target)):
        with suppress(*FAILURES):
            if level := _on_boundary(proof, event, body):

                def prove(body: Term = body, level: Term = level) -> Term:
                    proof.assuming(event).show(compare(body, ">=", level))
                    return markov(proof, event, body, level)

                if proof.form(level) and proof.holds(compare(level, ">", ZERO), 2):
                    yield Bound(mean(body) / level, prove)
