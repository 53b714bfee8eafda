"""The means of functions of one variable with a named law."""

from .....theory.terms.propositions import compare
from .....theory.terms.sorted_operations import zero_of
from .....theory.terms.term import ONE, ZERO, Term, call, replace
from ....kernel.rules.sequent_logic import take_cases
from ....kernel.sequents.scalarisation import Scalariser, solution
from .deduction import Deduction
from .dependence import plain_origins, with_holes
from .factors import coefficient, factors_of, mean, outer_atoms
from .value_bounds import two_values

_NORMAL_MOMENTS = {1: "mean", 2: "variance", 3: "third-moment", 4: "fourth-moment"}


def _decided(proof: Deduction, term: Term) -> list[tuple[Term, Term]]:
    """An equation for each indicator whose statement the hypotheses decide."""
    found = []
    for atom in (atom for atom in outer_atoms(proof.form.term(term)) if atom.op == "indicator"):
        for name, statement in (("true", atom.args[0]), ("false", call("not", atom.args[0]))):
            if proof.holds(statement):
                found.append((proof.meaning(atom, name), atom))
                break
    return found


def _as_line(proof: Deduction, body: Term, variable: Term, law: Term, low: Term) -> tuple[Term, Term, Term]:
    """The body has been shown to be linear in the indicator that the variable is 1. With its two values."""
    is_one, (context, (hole,)) = compare(variable, "==", ONE), with_holes(proof, body, [variable])
    at_low, at_one = (replace(context, {hole: value}) for value in (low, ONE))
    line = at_low + call("indicator", is_one) * (at_one - at_low)
    gap = compare(body - line, "==", zero_of(body.sort))
    cases = proof.restated(call("or", compare(variable, "==", low), is_one), law)
    for case, name in zip(cases.args, ("false", "true"), strict=True):
        inner, flag = proof.assuming(case), call("indicator", is_one)
        inner.algebra(gap, solved=[(inner.meaning(flag, name), proof.form.term(flag)), (case, variable)])
    proof.by(gap, take_cases, fact=cases)
    return line, at_low, at_one


def _line_in_one_origin(proof: Deduction, atom: Term) -> Term | None:
    """Where a factor mixes a two-valued variable with others, so that independence alone cannot split it."""
    body = atom.args[0]
    mixed = (own for part, _ in factors_of(body) if len(own := plain_origins(proof, part)) > 1)
    for variable in (variable for own in mixed for variable in own):
        if found := two_values(proof, variable):
            line = _as_line(proof, body, variable, *found)[0]
            fact = proof.added_up(atom, body - line, "==")
            return proof.algebra(compare(atom, "==", mean(line)), solved=[(fact, atom)]).args[1]
    return None


def _two_valued(proof: Deduction, atom: Term, variable: Term, law: Term, low: Term) -> Term | None:
    body, chance = atom.args[0], law.args[1] if law.op == "bernoulli" else ONE / 2
    known = proof.restated(compare(call("probability", compare(variable, "==", ONE)), "==", chance), law)
    line, at_low, at_one = _as_line(proof, body, variable, law, low)
    value = at_low + chance * (at_one - at_low)
    solved = [(known, proof.form.term(known.args[0]))]
    if atom is not solved[0][1]:
        solved.insert(0, (proof.added_up(atom, body - line, "=="), atom))
    proof.algebra(compare(atom, "==", value), solved=solved)
    decided = _decided(proof, value)
    return proof.algebra(
        compare(atom, "==", Scalariser(proof.form, decided).substituted(value)), solved=solved + decided
    ).args[1]


def _normal(proof: Deduction, atom: Term, law: Term) -> Term | None:
    (variable, centre, variance), body = law.args, atom.args[0]
    values = {"X": variable, "m": centre, "v": variance}
    factors = factors_of(body)
    if all(own.op == "exp" for own, _ in factors):
        rate = coefficient(sum((n * own.args[0] for own, n in factors), ZERO), variable)
        fact = rate and proof.lemma("normal-generating-function", l=rate, **values)
    else:
        (own, n), *others = factors
        name = _NORMAL_MOMENTS.get(int(n)) if own is variable and not others else None
        fact = name and proof.lemma(f"normal-{name}", **values)
    if not fact:
        return None
    equation = proof.restated(fact.args[-1], fact) if fact.op == "and" else fact
    value = solution(proof.form, equation, atom)
    return proof.algebra(compare(atom, "==", value), equation).args[1]


def moment_of_named_law(proof: Deduction, atom: Term) -> Term | None:
    if atom.args[1:] or not proof.has("rademacher", "bernoulli", "normal"):
        return None
    variable, *others = plain_origins(proof, atom.args[0]) or [None]
    if variable is None or others:
        return _line_in_one_origin(proof, atom) if others else None
    if found := two_values(proof, variable):
        return _two_valued(proof, atom, variable, *found)
    law = next((prove() for law, prove in proof.instances(["normal"], variable) if law.args[0] is variable), None)
    return law and _normal(proof, atom, law)
